package io.gpuaas.cost.books;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.cost.output.Keys;
import io.gpuaas.cost.output.Rows;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.Money;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Two policies on one ledger: who pays more under the second, and who less. */
public final class PolicyComparison implements JsonResult {
    private final Chargeback first;
    private final Chargeback second;
    private final SortedMap<Map<String, String>, List<Money>> costs;

    PolicyComparison(Chargeback first, Chargeback second) {
        this.first = first;
        this.second = second;
        this.costs = new TreeMap<>(Keys.order(first.sheet.dimensions()));
        Money zero = Money.zero(first.sheet.currency());
        first.lines().forEach(line -> costs.put(line.labels(), List.of(line.cost(), zero)));
        second.lines()
                .forEach(line -> costs.merge(
                        line.labels(), List.of(zero, line.cost()), (one, other) -> List.of(one.get(0), other.get(1))));
    }

    /** The chargeback on which {@link Chargeback#versus} was called. */
    public Chargeback first() {
        return first;
    }

    /** The same ledger and rates under the other policy. */
    public Chargeback second() {
        return second;
    }

    /** How much more the line with these values pays under the second policy. It is negative if it pays less. */
    public Money difference(String... values) {
        List<Money> both = Keys.find(List.copyOf(costs.entrySet()), Map.Entry::getKey, first.sheet.dimensions(), values)
                .orElseThrow(() -> Keys.noLine(first.sheet.dimensions(), values))
                .getValue();
        return both.get(1).minus(both.get(0));
    }

    /** The findings under both policies, without repeats. */
    public List<Finding> findings() {
        return Stream.of(first, second)
                .flatMap(it -> it.findings().stream())
                .distinct()
                .toList();
    }

    private static Object[] cells(Money one, Money other) {
        return new Object[] {one, other, other.minus(one)};
    }

    private Rows rows() {
        Rows rows = new Rows(first.sheet.dimensions(), "first", "second", "difference");
        costs.forEach((key, both) -> rows.add(key, cells(both.get(0), both.get(1))));
        return rows.addTotal(
                "Platform", cells(first.platform().cost(), second.platform().cost()));
    }

    /** Returns each line under both policies with the difference, aligned for a terminal. */
    public String toTable() {
        return "Two policies for " + first.statement().window() + ", in " + first.sheet.currency() + "\n\n"
                + rows().addTotal("Total", cells(first.total(), second.total())).table();
    }

    /** Returns the payers' lines, the platform's and the findings. */
    @Override
    public String toJson() {
        ObjectNode tree = Json.of(first.statement().window(), first.sheet.currency());
        return Json.print(Json.withFindings(rows().putIn(tree, "lines"), findings()));
    }

    /** Returns the payers' lines. */
    public String toCsv() {
        return rows().csv(first.sheet.currency());
    }

    @Override
    public String toString() {
        return toTable();
    }
}
