package io.gpuaas.cost.file;

import java.util.List;

/**
 * A value in a file that a person wrote, with its place. Scalars stay the text that was typed, so that no price passes
 * through a double and no model name becomes a number.
 *
 * @param key the name that it has in its mapping, or ""
 * @param children in the order of the file, repeated keys included
 */
record Node(Kind kind, String key, String exact, List<Node> children, int line, int column) {
    String text() {
        return exact.strip();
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
