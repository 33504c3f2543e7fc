package io.gpuaas.cli;

import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.internal.Texts;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;

/** Reads the values of flags. */
final class Flags {
    private static final Pattern DURATION = Pattern.compile(
            "(?:(\\d{1,6})d)?(?:(\\d{1,6})h)?(?:(\\d{1,6})m)?(?:(\\d{1,9})s)?(?:(\\d{1,9})ms)?",
            Pattern.CASE_INSENSITIVE);

    private Flags() {}

    static <T> CommandLine.ITypeConverter<T> converter(Function<String, T> parser) {
        return text -> {
            try {
                return parser.apply(text);
            } catch (BadInputException e) {
                throw new CommandLine.TypeConversionException(String.valueOf(e.getMessage()));
            }
        };
    }

    /** Takes a duration as Prometheus spells one. */
    static Duration duration(String text) {
        Matcher fields = DURATION.matcher(text.replace(" ", ""));
        if (text.isBlank() || !fields.matches()) {
            throw new BadInputException(
                    "'" + Texts.excerpt(text) + "' is no duration; write it as 500ms, 90s, 5m, 1h30m or 2d");
        }
        Duration duration = Duration.ZERO;
        int group = 1;
        for (ChronoUnit unit :
                List.of(ChronoUnit.DAYS, ChronoUnit.HOURS, ChronoUnit.MINUTES, ChronoUnit.SECONDS, ChronoUnit.MILLIS)) {
            duration = duration.plus(Long.parseLong(Objects.requireNonNullElse(fields.group(group++), "0")), unit);
        }
        return duration;
    }

    static ZoneId zone(String text) {
        if (text.strip().equalsIgnoreCase("UTC")) {
            return ZoneOffset.UTC;
        }
        try {
            return ZoneId.of(ZoneId.getAvailableZoneIds().stream()
                    .filter(text.strip()::equalsIgnoreCase)
                    .findFirst()
                    .orElse(text.strip()));
        } catch (DateTimeException e) {
            throw new BadInputException(
                    "'" + Texts.excerpt(text) + "' is no time zone; write it as Europe/Berlin, UTC or +02:00", e);
        }
    }

    /** Splits at the first separator. The message does not repeat the text, which may be a secret. */
    static Map.Entry<String, String> pair(String text, char separator, String advice) {
        int at = text.indexOf(separator);
        if (at < 1) {
            throw new BadInputException(advice);
        }
        return Map.entry(text.substring(0, at).strip(), text.substring(at + 1));
    }
}
