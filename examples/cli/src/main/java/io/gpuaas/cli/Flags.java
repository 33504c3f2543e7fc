package io.gpuaas.cli;

import io.gpuaas.adapter.jdbc.JdbcStore;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.policy.CostPolicy;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.store.FolderStore;
import io.gpuaas.model.store.Store;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** Reads the values of flags. */
final class Flags {
    private static final Pattern DURATION = Pattern.compile(
            "(?:(\\d{1,6})d)?(?:(\\d{1,6})h)?(?:(\\d{1,6})m)?(?:(\\d{1,9})s)?(?:(\\d{1,9})ms)?",
            Pattern.CASE_INSENSITIVE);

    private static final Pattern DECIMAL =
            Pattern.compile("\\+?(\\d{1,20}(\\.\\d{0,20})?|\\.\\d{1,20})([eE][-+]?[01]?\\d)?");

    /** A dot or a comma parts thousands only if the other one follows as the decimal mark. */
    private static final Pattern THOUSANDS_MARK =
            Pattern.compile("(?<=\\d)([\\h_'](?=\\d{3})|,(?=\\d{3}\\.\\d)|\\.(?=\\d{3},\\d))");

    private static final int MAX_EXCERPT = 200;
    static final String PRICES = "The rate card, in YAML or JSON, or a price sheet in CSV.";
    static final String POLICY = "Who pays for unallocated time and shared costs, in YAML or JSON.";

    private Flags() {}

    static CostPolicy policy(@Nullable Path file) {
        return file == null ? CostPolicy.standard() : CostPolicy.read(file);
    }

    /** As a path, a URL would be made into folders, and its password printed as their name. */
    static Path path(String text) {
        if (text.matches("(?s)\\s*\\w{2,}://.*") || isJdbc(text)) {
            throw new BadInputException("it takes a file or a folder, not a URL");
        }
        return Path.of(text);
    }

    private static boolean isJdbc(String text) {
        return text.matches("(?is)\\s*jdbc:.*");
    }

    static Store store(String text) {
        if (text.matches("(?is)\\s*postgres(ql)?:.*")) {
            throw new BadInputException("it takes a folder, or a URL that begins with jdbc:postgresql://");
        }
        return isJdbc(text) ? JdbcStore.at(text) : FolderStore.at(path(text));
    }

    static String[] names(List<String> typed) {
        return typed.stream().map(String::strip).toArray(String[]::new);
    }

    /** The values of --where, by name. */
    static Map<String, String[]> conditions(List<String> typed) {
        return typed.stream()
                .map(condition -> pair(condition, '=', "Write --where as team=search."))
                .collect(Collectors.groupingBy(
                        Map.Entry::getKey,
                        LinkedHashMap::new,
                        Collectors.mapping(
                                Map.Entry::getValue, Collectors.collectingAndThen(Collectors.toList(), Flags::names))));
    }

    /** Takes 0.25 or 25%, and refuses a bare 25. */
    static double share(String text) {
        boolean isPercent = text.strip().endsWith("%");
        return decimal(text.replaceFirst("%\\s*$", ""))
                .filter(it -> isPercent || it.compareTo(BigDecimal.ONE) < 0)
                .orElseThrow(() -> refusal(
                        text, "is no share; write it as " + (text.matches("\\d{1,2}") ? text + "%" : "25% or 0.25")))
                .movePointLeft(isPercent ? 2 : 0)
                .doubleValue();
    }

    /** Takes a number of zero or more, in the spellings that files take, such as 1.5, 1,5, 1e3 and 1_000. */
    static double number(String text) {
        // 1,500 and 1.000 could each mean either of two numbers.
        return decimal(text)
                .filter(it -> !text.matches("\\+?[1-9]\\d{0,2}(,\\d{3}|\\.000)"))
                .orElseThrow(() -> refusal(text, "is no plain number of zero or more; write it as 1500 or 1.5"))
                .doubleValue();
    }

    private static Optional<BigDecimal> decimal(String text) {
        String digits = THOUSANDS_MARK.matcher(text.strip()).replaceAll("").replace(',', '.');
        return Optional.of(digits).filter(DECIMAL.asMatchPredicate()).map(BigDecimal::new);
    }

    /** Quotes only the start of a value, on one line, as it may be a whole file that the shell put there. */
    static BadInputException refusal(String text, String problem) {
        String line = text.strip().replaceAll("\\s+", " ");
        String excerpt = line.length() > MAX_EXCERPT ? line.substring(0, MAX_EXCERPT) + "..." : line;
        return new BadInputException("'" + SafeText.printable(excerpt) + "' " + problem);
    }

    /** Takes a constant's name in any letter case, with or without dashes and underscores. */
    static <E extends Enum<E>> E choice(Class<E> type, String text) {
        Map<String, E> byName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (E constant : type.getEnumConstants()) {
            String lower = constant.name().toLowerCase(Locale.ROOT);
            byName.put(
                    Pattern.compile("_(.)")
                            .matcher(lower)
                            .replaceAll(it -> it.group(1).toUpperCase(Locale.ROOT)),
                    constant);
        }
        return Optional.ofNullable(byName.get(text.replaceAll("[-_\\h]", "")))
                .orElseThrow(() -> refusal(text, "is none of " + String.join(", ", byName.keySet())));
    }

    static byte[] smallFile(Path file, int maxMebibytes) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes((maxMebibytes << 20) + 1);
            if (bytes.length > maxMebibytes << 20) {
                throw new BadInputException(file + ": it is over the limit of " + maxMebibytes + " MiB");
            }
            return bytes;
        } catch (IOException e) {
            throw new BadInputException(file + ": it cannot be read: " + e, e);
        }
    }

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
            throw refusal(text, "is no duration; write it as 500ms, 90s, 5m, 1h30m or 2d");
        }
        Duration duration = Duration.ZERO;
        int group = 1;
        for (ChronoUnit unit :
                List.of(ChronoUnit.DAYS, ChronoUnit.HOURS, ChronoUnit.MINUTES, ChronoUnit.SECONDS, ChronoUnit.MILLIS)) {
            duration = duration.plus(Long.parseLong(Objects.requireNonNullElse(fields.group(group++), "0")), unit);
        }
        return duration;
    }

    /** Splits at the first separator. The message does not repeat the text, which may be a secret. */
    static Map.Entry<String, String> pair(String text, char separator, String advice) {
        int at = text.indexOf(separator);
        if (at < 1) {
            throw new BadInputException(advice);
        }
        return Map.entry(text.substring(0, at).strip(), text.substring(at + 1));
    }

    /** Applies the values of --where. */
    static Ledger narrowed(Ledger ledger, List<String> where) {
        Ledger narrowed = where(ledger, where);
        requireMatch(List.of(narrowed.findings()));
        return narrowed;
    }

    /** As {@link #narrowed}, and the result may be empty. */
    static Ledger where(Ledger ledger, List<String> where) {
        Ledger narrowed = ledger;
        for (Map.Entry<String, String[]> condition : conditions(where).entrySet()) {
            narrowed = narrowed.where(condition.getKey(), condition.getValue());
        }
        return narrowed;
    }

    /** Refuses if each result has a value that matched nothing. A mistyped one would otherwise give a plausible bill of nothing. */
    static void requireMatch(List<List<Finding>> results) {
        List<Finding> misses = results.stream()
                .flatMap(it -> it.stream()
                        .filter(finding -> finding.code() == Finding.Code.NO_MATCH)
                        .limit(1))
                .toList();
        if (misses.size() == results.size()) {
            throw new BadInputException(
                    misses.get(0).message() + " " + misses.get(0).advice());
        }
    }
}
