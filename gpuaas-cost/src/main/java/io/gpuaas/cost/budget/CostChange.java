package io.gpuaas.cost.budget;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuaas.allocation.io.FindingTable;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.allocation.ledger.Key;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.books.Chargeback;
import io.gpuaas.cost.invoice.Invoices;
import io.gpuaas.cost.output.Keys;
import io.gpuaas.cost.output.Rows;
import io.gpuaas.cost.statement.Statement;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.LabelNames;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Compares the statements of two periods, and splits each change in cost into volume and price. */
public final class CostChange implements JsonResult {
    private final PeriodCosts before;
    private final PeriodCosts after;
    private final boolean hasOther;
    private final List<ChangeLine> lines;

    private CostChange(PeriodCosts before, PeriodCosts after, boolean hasOther) {
        if (!before.currency().equals(after.currency())) {
            throw new BadInputException("Currencies do not mix: " + before.currency() + " and " + after.currency());
        }
        if (!before.dimensions().equals(after.dimensions())) {
            throw new BadInputException(
                    "One statement is by " + before.dimensions() + ", and the other by " + after.dimensions());
        }
        if (after.dimensions().isEmpty() || after.dimensions().stream().anyMatch(Keys::isTime)) {
            throw new BadInputException(
                    "To compare two periods, group by what both have, such as team, and not by time");
        }
        this.before = before;
        this.after = after;
        this.hasOther = hasOther;
        this.lines = Stream.of(before, after)
                .flatMap(it -> it.lines().keySet().stream())
                .distinct()
                .sorted()
                .map(key -> lineOf(key, before.of(key), after.of(key)))
                .toList();
    }

    /** Refuses statements that differ in currency or grouping, or that are ungrouped or grouped by time. */
    public static CostChange between(Statement before, Statement after) {
        return new CostChange(PeriodCosts.of(before), PeriodCosts.of(after), false);
    }

    /** The same for what payers owe under a policy. */
    public static CostChange between(Chargeback before, Chargeback after) {
        return new CostChange(PeriodCosts.of(before), PeriodCosts.of(after), true);
    }

    /** The same for the totals of invoices. Committed hours count as bought, used or not. */
    public static CostChange between(Invoices before, Invoices after) {
        return new CostChange(PeriodCosts.of(before, Optional.empty()), PeriodCosts.of(after, Optional.empty()), true);
    }

    /** The same at a level above the payers, such as {@code department}. */
    public static CostChange between(Invoices before, Invoices after, String level) {
        Optional<String> above = Optional.of(level).filter(it -> !LabelNames.areAlike(it, after.level()));
        return new CostChange(PeriodCosts.of(before, above), PeriodCosts.of(after, above), true);
    }

    private ChangeLine lineOf(Key key, PeriodCosts.Costs then, PeriodCosts.Costs now) {
        Money price = Sums.of(
                after.currency(),
                now.bought().entrySet(),
                item -> Optional.ofNullable(then.bought().get(item.getKey()))
                        .map(old -> item.getValue()
                                .cost()
                                .minus(Sums.divided(
                                        old.cost().times(item.getValue().time()), old.time(), 12)))
                        .orElse(Money.zero(after.currency())));
        return ImmutableChangeLine.builder()
                .key(key)
                .before(then.cost())
                .after(now.cost())
                .price(price.rounded())
                .other(now.other().minus(then.other()))
                .build();
    }

    /** Every line of either statement, in the order of their keys. */
    public List<ChangeLine> lines() {
        return lines;
    }

    /** Returns the line with these values, one for each dimension. The empty string stands for a missing label. */
    public ChangeLine line(String... values) {
        return findLine(values).orElseThrow(() -> Keys.noLine(after.dimensions(), values));
    }

    /** As {@link #line}, and empty if there is no such line. */
    public Optional<ChangeLine> findLine(String... values) {
        return Keys.find(lines, line -> Keys.of(line.key()), after.dimensions(), values);
    }

    /** The change in the whole billed cost. The lines sum to it. */
    public ChangeLine total() {
        return ImmutableChangeLine.builder()
                .key(Keys.from(after.dimensions(), Map.of()))
                .before(Sums.of(after.currency(), lines, ChangeLine::before))
                .other(Sums.of(after.currency(), lines, ChangeLine::other))
                .after(Sums.of(after.currency(), lines, ChangeLine::after))
                .price(Sums.of(after.currency(), lines, ChangeLine::price))
                .build();
    }

    /** The findings of both statements, without duplicates, costliest first. */
    public List<Finding> findings() {
        return FindingTable.largestFirst(Stream.of(before, after)
                .flatMap(it -> it.findings().stream())
                .distinct()
                .toList());
    }

    private Object[] cells(ChangeLine line) {
        return Stream.of(
                        line.before(),
                        line.after(),
                        line.after().minus(line.before()),
                        line.volume(),
                        line.price(),
                        line.other())
                .limit(columns())
                .toArray();
    }

    private int columns() {
        return hasOther ? 6 : 5;
    }

    private Rows rows() {
        Rows rows = new Rows(
                after.dimensions(),
                Stream.of("before", "after", "change", "volume", "price", "other")
                        .limit(columns())
                        .toArray(String[]::new));
        lines.forEach(line -> rows.add(Keys.of(line.key()), cells(line)));
        return rows.addTotal("Total", cells(total()));
    }

    /** Returns the lines and the total aligned for a terminal, followed by the amounts that findings affect. */
    public String toTable() {
        return after.window() + " against " + before.window() + ", in " + after.currency() + "\n\n" + rows().table()
                + FindingTable.format(findings());
    }

    /** Returns both windows, the lines, the total and the findings. */
    @Override
    public String toJson() {
        ObjectNode tree = Json.of(after.window(), after.currency());
        tree.putObject("against")
                .put("from", before.window().start().toString())
                .put("to", before.window().end().toString());
        return Json.print(Json.withFindings(rows().putIn(tree, "lines"), findings()));
    }

    /** Returns the lines, with no row for the total. */
    public String toCsv() {
        return rows().csv(after.currency());
    }

    @Override
    public String toString() {
        return toTable();
    }
}
