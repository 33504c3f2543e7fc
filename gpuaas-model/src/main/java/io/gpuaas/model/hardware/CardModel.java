package io.gpuaas.model.hardware;

import com.fasterxml.jackson.annotation.JsonValue;
import io.gpuaas.model.finding.BadInputException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A kind of card. Spellings that differ only in case, spaces, dashes or underscores are one model, since DCGM writes
 * {@code NVIDIA H100 80GB HBM3} where a node label has {@code NVIDIA-H100-80GB-HBM3}.
 */
public final class CardModel {
    private final String name;
    private final String key;

    private CardModel(String name) {
        StringBuilder letters = new StringBuilder(name.length());
        for (int i = 0; i < name.length(); i++) {
            char c = name.charAt(i);
            boolean separator = c == '_'
                    || Character.isSpaceChar(c)
                    || Character.isWhitespace(c)
                    || Character.getType(c) == Character.FORMAT
                    || Character.getType(c) == Character.DASH_PUNCTUATION;
            if (!separator) {
                letters.append(Character.toLowerCase(c));
            }
        }
        this.name = name.strip();
        this.key = letters.toString();
    }

    /** Takes any name, known to gpuaas or not, and refuses a blank one. */
    public static CardModel of(String name) {
        CardModel model = new CardModel(name);
        if (model.key.isEmpty()) {
            throw new BadInputException("A card model needs a name, such as NVIDIA H100 80GB HBM3");
        }
        return model;
    }

    /** The name as it was given. */
    public String name() {
        return name;
    }

    /** How MIG divides this model; empty if it has no MIG, or gpuaas does not know it. */
    public Optional<MigGeometry> migGeometry() {
        return MigCatalog.geometryOf(key);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof CardModel that && key.equals(that.key);
    }

    @Override
    public int hashCode() {
        return key.hashCode();
    }

    @Override
    @JsonValue
    public String toString() {
        return name;
    }
}
