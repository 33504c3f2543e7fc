package io.gpuaas.allocation.ledger;

import io.gpuaas.allocation.io.Sheet;
import io.gpuaas.allocation.io.TimeColumns;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Window;
import io.gpuaas.model.value.Lists;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * Says who owns a namespace or an account, and from when, for holders whose own labels do not. It is a CSV file:
 *
 * <pre>
 * namespace,team,from
 * search,discovery,
 * search,ranking,2026-09-15
 * </pre>
 *
 * <p>The columns {@code cluster}, {@code namespace}, {@code queue}, {@code account} and {@code user} pick holders, and an
 * empty cell there picks any. {@code from} and {@code to} are optional. Every other column is a label to give. A map with none of them, such as {@code team,department,organisation}, picks by team. Immutable.
 */
public final class OwnershipMap {
    /** The key columns, the most specific first. This order ranks the rows that match the same holder. */
    private static final List<String> KEYS = List.of("user", "queue", "account", "namespace", "cluster");

    /** In a map with none of those, the leftmost of these picks holders, department last, and the other columns are the levels above. */
    private static final List<String> LEVELS = List.of("team", "project", "department");

    private static final List<String> DATES = List.of("from", "to");

    /** Columns that look like keys or dates are rejected. Read as labels, they would make a row apply too widely. */
    private static final Set<String> OTHER_KEYS =
            Set.of("pod", "container", "job", "hpc_job", "partition", "node", "card", "model", "profile", "ns");

    private static final Pattern OTHER_DATES = Pattern.compile("(.*_)?(start|end|since|until|from|to)(_date|_time)?");
    private static final Pattern DATE =
            Pattern.compile("\\d{4}[-/.]\\d\\d?[-/.]\\d\\d?\\b|\\d\\d?[-/.]\\d\\d?[-/.]\\d{4}\\b");
    private static final Sheet.Form FORM = new Sheet.Form(
            header -> keysOf(header).isEmpty()
                    ? Optional.of("any of " + String.join(", ", KEYS) + " or team")
                    : Optional.of("a label")
                            .filter(it -> header.stream()
                                    .allMatch(name -> name.isEmpty()
                                            || DATES.contains(name)
                                            || keysOf(header).contains(name))),
            true,
            "An ownership map is CSV with columns such as namespace, team, from and to.");

    private final String name;
    private final List<String> keys;
    private final List<Ownership.Entry> entries = new ArrayList<>();

    private OwnershipMap(Sheet sheet) {
        this.name = sheet.name();
        this.keys = keysOf(sheet.columns());
        List<String> notLabels = Lists.concat(keys, DATES);
        for (String column : sheet.columns()) {
            if (OTHER_DATES.matcher(column).matches() && !notLabels.contains(column)) {
                throw new BadInputException(
                        name + ": the columns of dates are from and to, not " + Texts.excerpt(column));
            }
            if (OTHER_KEYS.contains(column)) {
                throw new BadInputException(
                        name + ": holders cannot be picked by " + column + ", only by " + String.join(", ", KEYS));
            }
        }
        TimeColumns times = new TimeColumns(sheet, "from", "to");
        sheet.forEachRow(row -> {
            row.requireAligned();
            row.others(notLabels).forEach((column, value) -> {
                if (DATE.matcher(value).lookingAt()) {
                    throw new BadInputException("the columns of dates are from and to, not " + Texts.excerpt(column));
                }
            });
            entries.add(new Ownership.Entry(
                    row.line(),
                    keys.stream().map(row::get).map(OwnershipMap::folded).toList(),
                    row.get("from").isEmpty() ? null : row.get("from", times::parse),
                    row.get("to").isEmpty() ? null : row.get("to", times::parse),
                    Labels.of(row.others(notLabels))));
        });
    }

    private static List<String> keysOf(List<String> header) {
        if (header.stream().anyMatch(KEYS::contains)) {
            return KEYS;
        }
        // A column such as namespace_name is a misspelt key, and not a level above the team.
        return header.stream()
                        .anyMatch(name ->
                                OTHER_KEYS.contains(name) || KEYS.stream().anyMatch(name::contains))
                ? List.of()
                : header.stream().filter(LEVELS::contains).min(Comparator.comparing("department"::equals)).stream()
                        .toList();
    }

    /** Reads a file. An invalid row is a {@link BadInputException} that gives its line. */
    public static OwnershipMap read(Path file) {
        return new OwnershipMap(Sheet.read(file, FORM));
    }

    /** Reads the text of a CSV file, as {@link #read} does. */
    public static OwnershipMap parse(String csv) {
        return new OwnershipMap(Sheet.parse("ownership map", csv, FORM));
    }

    /** Keys ignore case, because spreadsheets capitalise the start of a cell. */
    static String folded(String name) {
        return name.toLowerCase(Locale.ROOT);
    }

    /** The labels on which the latest rows that name this value agree. */
    Labels labelsOf(String label, String value, Window window) {
        int key = keys.indexOf(label);
        Instant last = window.end().minusMillis(1);
        TreeMap<Instant, List<Labels>> byStart = new TreeMap<>();
        for (Ownership.Entry entry : entries) {
            Instant start = entry.from() == null ? Instant.MIN : entry.from().in(window.zone());
            if ((key < 0
                            ? value.equals(entry.labels().get(label))
                            : folded(value).equals(entry.keyValues().get(key)))
                    && !start.isAfter(last)
                    && (entry.to() == null || entry.to().in(window.zone()).isAfter(window.start()))) {
                byStart.computeIfAbsent(start, it -> new ArrayList<>()).add(entry.labels());
            }
        }
        List<Labels> latest =
                byStart.isEmpty() ? List.of(Labels.of()) : byStart.lastEntry().getValue();
        Map<String, String> agreed = new TreeMap<>(latest.get(0).asMap());
        latest.forEach(other -> agreed.entrySet().retainAll(other.asMap().entrySet()));
        return Labels.of(agreed);
    }

    HoldingTable applyTo(HoldingTable table, ZoneId zone) {
        return new Ownership(name, keys, entries, zone).applyTo(table);
    }

    @Override
    public String toString() {
        return "OwnershipMap of " + Texts.count(entries.size(), "row");
    }
}
