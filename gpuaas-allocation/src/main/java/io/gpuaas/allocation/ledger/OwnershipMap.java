package io.gpuaas.allocation.ledger;

import io.gpuaas.allocation.sheet.Sheet;
import io.gpuaas.allocation.sheet.TimeColumns;
import io.gpuaas.allocation.store.Books;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.internal.Texts;
import io.gpuaas.model.label.Labels;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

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
 * empty cell there picks any. {@code from} and {@code to} are optional. Every other column is a label to give. Immutable.
 */
public final class OwnershipMap {
    /** The narrowest first, which is how rows that pick the same holder rank. */
    private static final List<String> KEYS = List.of("user", "queue", "account", "namespace", "cluster");

    private static final List<String> NOT_LABELS =
            Stream.concat(KEYS.stream(), Stream.of("from", "to")).toList();
    private static final Sheet.Form FORM = new Sheet.Form(
            header -> header.stream().noneMatch(KEYS::contains)
                    ? Optional.of("any of " + String.join(", ", KEYS))
                    : Optional.of("a label")
                            .filter(it ->
                                    header.stream().allMatch(name -> name.isEmpty() || NOT_LABELS.contains(name))),
            true,
            "An ownership map is CSV with columns such as namespace, team, from and to.");

    private final String name;
    private final List<Ownership.Entry> entries = new ArrayList<>();

    private OwnershipMap(Sheet sheet) {
        this.name = sheet.name();
        for (String column : List.of("start", "end", "since", "until")) {
            if (sheet.columns().contains(column)) {
                throw new BadInputException(name + ": the columns of dates are from and to, not " + column);
            }
        }
        TimeColumns times = new TimeColumns(sheet, "from", "to");
        sheet.forEachRow(row -> {
            row.requireAligned();
            entries.add(new Ownership.Entry(
                    row.line(),
                    KEYS.stream().map(row::get).toList(),
                    row.get("from").isEmpty() ? null : row.get("from", times::parse),
                    row.get("to").isEmpty() ? null : row.get("to", times::parse),
                    Labels.of(row.others(NOT_LABELS))));
        });
    }

    /** Reads a file. A wrong row is a {@link BadInputException} that names its line. */
    public static OwnershipMap read(Path file) {
        return new OwnershipMap(Sheet.read(file, FORM));
    }

    public static OwnershipMap parse(String csv) {
        return new OwnershipMap(Sheet.parse("ownership map", csv, FORM));
    }

    Books applyTo(Books books, ZoneId zone) {
        return new Ownership(name, KEYS, entries, zone).applyTo(books);
    }

    @Override
    public String toString() {
        return "OwnershipMap of " + Texts.count(entries.size(), "row");
    }
}
