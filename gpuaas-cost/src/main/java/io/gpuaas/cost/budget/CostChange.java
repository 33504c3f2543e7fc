package io.gpuaas.cost.budget;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuaas.allocation.io.FindingTable;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.allocation.ledger.Key;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.output.Keys;
import io.gpuaas.cost.output.Rows;
import io.gpuaas.cost.statement.Charge;
import io.gpuaas.cost.statement.Line;
import io.gpuaas.cost.statement.Statement;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.Money;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Compares the statements of two periods, and splits each change in cost into volume and price. */
public final class CostChange implements JsonResult {
    private record Bought(BigDecimal time, Money cost) {
        Bought plus(Bought other) {
            return new Bought(time.add(other.time), cost.plus(other.cost));
        }
    }

    private final Statement before;
    private final Statement after;
    private final List<ChangeLine> lines;

    private CostChange(Statement before, Statement after) {
        this.before = before;
        this.after = after;
        Map<Key, Line> earlier = byKey(before);
        Map<Key, Line> later = byKey(after);
        this.lines = Stream.concat(earlier.keySet().stream(), later.keySet().stream())
                .distinct()
                .sorted()
                .map(key -> lineOf(key, Optional.ofNullable(earlier.get(key)), Optional.ofNullable(later.get(key))))
                .toList();
    }

    /** Refuses statements that differ in currency or grouping, or that are ungrouped or grouped by time. */
    public static CostChange between(Statement before, Statement after) {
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
        return new CostChange(before, after);
    }

    private static Map<Key, Line> byKey(Statement statement) {
        return statement.lines().stream().collect(Collectors.toMap(Line::key, line -> line));
    }

    private ChangeLine lineOf(Key key, Optional<Line> earlier, Optional<Line> later) {
        Money zero = Money.zero(after.currency());
        Map<List<?>, Bought> then = bought(earlier);
        Money price = Sums.of(
                after.currency(),
                bought(later).entrySet(),
                now -> Optional.ofNullable(then.get(now.getKey()))
                        .map(old -> now.getValue()
                                .cost()
                                .minus(Sums.divided(
                                        old.cost().times(now.getValue().time()), old.time(), 12)))
                        .orElse(zero));
        return ImmutableChangeLine.builder()
                .key(key)
                .before(earlier.map(Line::cost).orElse(zero))
                .after(later.map(Line::cost).orElse(zero))
                .price(price.rounded())
                .build();
    }

    private static Map<List<?>, Bought> bought(Optional<Line> line) {
        return line.stream()
                .flatMap(it -> it.charges().stream())
                .filter(charge -> charge.hours().signum() > 0)
                .collect(Collectors.toMap(
                        charge -> List.of(charge.model(), charge.profile()), CostChange::bought, Bought::plus));
    }

    /** Uses the rounded hours, so that an unchanged rate gives no price effect, however few the hours. */
    private static Bought bought(Charge charge) {
        BigDecimal time = charge.rate().profile().isPresent() ? charge.gpuTime().hours() : charge.hours();
        return new Bought(
                time.max(BigDecimal.ONE.movePointLeft(9)),
                charge.rate().perHour().times(charge.hours()));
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
                .before(before.billedCost())
                .after(after.billedCost())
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

    private static Object[] cells(ChangeLine line) {
        return new Object[] {line.before(), line.after(), line.after().minus(line.before()), line.volume(), line.price()
        };
    }

    private Rows rows() {
        Rows rows = new Rows(after.dimensions(), "before", "after", "change", "volume", "price");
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
