package io.gpuaas.model.text;

import io.gpuaas.model.finding.SafeText;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.Collection;
import java.util.Locale;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The wording that messages and tables share. */
public final class Texts {
    private static final int MAX_LISTED = 8;
    private static final int MAX_EXCERPT = 200;

    private Texts() {}

    /** Returns "1 card" or "3 cards". */
    public static String count(long count, String noun) {
        return grouped(BigDecimal.valueOf(count)) + " " + noun + (count == 1 ? "" : "s");
    }

    /** Returns the number with commas between thousands, and all its decimals. */
    public static String grouped(BigDecimal number) {
        StringBuilder text = new StringBuilder(number.toPlainString());
        int point = text.indexOf(".");
        int firstDigit = number.signum() < 0 ? 1 : 0;
        for (int at = (point < 0 ? text.length() : point) - 3; at > firstDigit; at -= 3) {
            text.insert(at, ',');
        }
        return text.toString();
    }

    /** Returns the number with no trailing zeros and no exponent. */
    public static BigDecimal trimmed(BigDecimal number) {
        BigDecimal stripped = number.stripTrailingZeros();
        return stripped.scale() < 0 ? stripped.setScale(0) : stripped;
    }

    /** Rounds half-even to at most so many decimals. */
    public static BigDecimal rounded(BigDecimal number, int decimals) {
        return trimmed(number.setScale(decimals, RoundingMode.HALF_EVEN));
    }

    /** As {@link #grouped}, rounded half-even to exactly so many decimals. */
    public static String fixed(BigDecimal number, int decimals) {
        return grouped(number.setScale(decimals, RoundingMode.HALF_EVEN));
    }

    /** Returns "41.2%", or "unknown". */
    public static String percent(OptionalDouble ratio) {
        return ratio.isEmpty()
                ? "unknown"
                : BigDecimal.valueOf(ratio.getAsDouble()).movePointRight(2).setScale(1, RoundingMode.HALF_EVEN) + "%";
    }

    /** As {@link #percent}, but "6.25%" where a second decimal makes it exact, as for one card in sixteen. */
    public static String finePercent(OptionalDouble ratio) {
        BigDecimal exact = trimmed(BigDecimal.valueOf(ratio.orElse(0)).movePointRight(2));
        return exact.scale() == 2 ? exact + "%" : percent(ratio);
    }

    /** Returns the first few items, and how many more there are. */
    public static String some(Collection<?> items) {
        return some(items, String::valueOf);
    }

    public static <T> String some(Collection<T> items, Function<T, String> name) {
        String first = items.stream().limit(MAX_LISTED).map(name).collect(Collectors.joining(", "));
        return items.size() > MAX_LISTED ? first + " and " + (items.size() - MAX_LISTED) + " more" : first;
    }

    /** Returns "5m" or "1h30m". */
    public static String duration(Duration duration) {
        return duration.toString().substring(2).toLowerCase(Locale.ROOT);
    }

    /** Returns the start of someone else's text, on one line. */
    public static String excerpt(String text) {
        String line = text.strip().replaceAll("\\s+", " ");
        return SafeText.printable(line.length() > MAX_EXCERPT ? line.substring(0, MAX_EXCERPT) + "..." : line);
    }

    /** Returns a string literal of PromQL, on one line. */
    public static String quoted(String text) {
        String escaped = text.replace("\\", "\\\\").replace("\"", "\\\"");
        return '"' + SafeText.printable(escaped.replace("\n", "\\n").replace("\t", "\\t")) + '"';
    }
}
