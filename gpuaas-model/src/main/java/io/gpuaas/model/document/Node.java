package io.gpuaas.model.document;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A value in a file, with its position. Scalars stay as the text that was typed, so that no price passes through a
 * double and no model name becomes a number.
 *
 * @param key the name that it has in its mapping, or ""
 * @param children in the order of the file, repeated keys included
 */
record Node(Kind kind, String key, @Nullable String exact, List<Node> children, int line, int column) {
    /** Without outer spaces, and empty for a null. */
    String text() {
        return exact == null ? "" : exact.strip();
    }

    enum Kind {
        MAPPING("a mapping"),
        LIST("a list"),
        SCALAR("a single value"),
        ALIAS("a YAML alias"),
        EMPTY("empty");

        final String description;

        Kind(String description) {
            this.description = description;
        }
    }
}
