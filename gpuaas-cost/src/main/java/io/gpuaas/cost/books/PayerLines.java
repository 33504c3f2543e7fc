package io.gpuaas.cost.books;

import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.output.Keys;
import io.gpuaas.cost.output.Rows;
import io.gpuaas.model.document.Choices;
import io.gpuaas.model.quantity.Money;
import java.util.ArrayList;
import java.util.Currency;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The payers' lines and the platform's, which together hold every cost once. */
record PayerLines(List<String> dimensions, List<PayerLine> lines, PayerLine platform) {
    Currency currency() {
        return platform.currency();
    }

    Money total() {
        return Sums.of(currency(), lines, PayerLine::cost).plus(platform.cost());
    }

    PayerLine line(String... values) {
        return find(values).orElseThrow(() -> Keys.noLine(dimensions, values));
    }

    Optional<PayerLine> find(String... values) {
        return Keys.find(lines, PayerLine::labels, dimensions, values);
    }

    PayerLines minus(PayerLines other) {
        return new LineBuilder(dimensions, currency())
                .add(this, false)
                .add(other, true)
                .lines();
    }

    /** The lines that meet some conditions, by fewer dimensions. The platform's own line is left out. */
    PayerLines keeping(List<Map.Entry<String, Set<@Nullable String>>> conditions, List<String> by) {
        List<PayerLine> kept = lines.stream()
                .filter(line -> conditions.stream()
                        .allMatch(it -> it.getValue().contains(line.labels().get(it.getKey()))))
                .toList();
        LineBuilder regrouped = new LineBuilder(by, currency());
        return regrouped
                .add(new PayerLines(dimensions, kept, regrouped.lines().platform), false)
                .lines();
    }

    boolean isEmpty() {
        return lines.isEmpty()
                && platform.entries().isEmpty()
                && platform.gpuHours().signum() == 0;
    }

    /** It leaves out the kinds of entry that no line has. */
    String table() {
        List<Entry.Kind> kinds = Stream.of(Entry.Kind.values())
                .filter(kind -> all().flatMap(line -> line.entries().stream()).anyMatch(it -> it.kind() == kind))
                .toList();
        Rows rows = rows(kinds, List.of());
        lines.forEach(line -> rows.add(line.labels(), cells(List.of(), List.of(line), kinds)));
        return rows.addTotal("Platform", cells(List.of(), List.of(platform), kinds))
                .addTotal("Total", cells(List.of(), all().toList(), kinds))
                .table();
    }

    /** The platform has a row too, so that the costs sum to the total. */
    String csv() {
        List<Entry.Kind> kinds = List.of(Entry.Kind.values());
        Rows rows = rows(kinds, List.of("bearer"));
        lines.forEach(line -> rows.add(line.labels(), cells(List.of("payer"), List.of(line), kinds)));
        return rows.add(Map.of(), cells(List.of("platform"), List.of(platform), kinds))
                .csv(currency());
    }

    private Rows rows(List<Entry.Kind> kinds, List<String> first) {
        List<String> columns = new ArrayList<>(first);
        columns.add("gpuHours");
        kinds.forEach(kind -> columns.add(Choices.nameOf(kind)));
        columns.add("cost");
        return new Rows(dimensions, columns.toArray(String[]::new));
    }

    private Object[] cells(List<String> first, List<PayerLine> summed, List<Entry.Kind> kinds) {
        List<Object> cells = new ArrayList<>(first);
        cells.add(Sums.total(summed, PayerLine::gpuHours));
        kinds.forEach(kind -> cells.add(Sums.of(currency(), summed, line -> line.cost(kind))));
        cells.add(Sums.of(currency(), summed, PayerLine::cost));
        return cells.toArray();
    }

    private Stream<PayerLine> all() {
        return Stream.concat(lines.stream(), Stream.of(platform));
    }

    String explain() {
        return all().filter(line -> !line.entries().isEmpty())
                .map(line -> Stream.concat(
                                Stream.of(line == platform ? "Platform: " + line.cost() : line),
                                line.entries().stream())
                        .map(Object::toString)
                        .collect(Collectors.joining("\n  ", "", "\n")))
                .collect(Collectors.joining("\n"));
    }
}
