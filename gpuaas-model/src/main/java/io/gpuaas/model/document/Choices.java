package io.gpuaas.model.document;

import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.text.Texts;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads and writes the names of enum constants as files spell them. */
public final class Choices {
    private Choices() {}

    /** Takes a constant's name in any case, with or without spaces, dashes and underscores. */
    public static <E extends Enum<E>> Function<String, E> parser(Class<E> type) {
        return text -> Stream.of(type.getEnumConstants())
                .filter(it -> nameOf(it).equalsIgnoreCase(text.replaceAll("[-_\\h]", "")))
                .findFirst()
                .orElseThrow(() -> new BadInputException("'" + Texts.excerpt(text) + "' is none of "
                        + Stream.of(type.getEnumConstants())
                                .map(Choices::nameOf)
                                .collect(Collectors.joining(", "))));
    }

    /** Returns a constant's name as files spell it, such as {@code onDemand}. */
    public static String nameOf(Enum<?> constant) {
        return Pattern.compile("_(.)")
                .matcher(constant.name().toLowerCase(Locale.ROOT))
                .replaceAll(it -> it.group(1).toUpperCase(Locale.ROOT));
    }
}
