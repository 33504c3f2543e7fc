package io.gpuaas.cost.statement;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.allocation.ledger.Usage;
import io.gpuaas.cost.output.Keys;
import io.gpuaas.cost.output.Rows;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Money;
import java.math.BigDecimal;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Writes a statement as JSON or CSV. Unknown figures are null or empty. */
final class StatementFormats {
    private static final List<String> COLUMNS =
            List.of("gpuHours", "estimatedGpuHours", "utilization", "cost", "idleCost");

    private StatementFormats() {}

    /** In the order of {@link #COLUMNS}. */
    private static List<Optional<BigDecimal>> figures(Line line) {
        return List.of(
                Optional.of(line.gpuTime().hours()),
                Optional.of(line.usage().estimated().hours()),
                Optional.ofNullable(Json.decimal(line.usage().utilization())),
                Optional.of(line.cost().amount()),
                line.idleCost().map(Money::amount));
    }

    /** There is no row of totals, so that the cost column sums to the billed cost. */
    static String csv(Statement statement) {
        Rows rows = new Rows(statement.dimensions(), COLUMNS.toArray(String[]::new));
        statement
                .lines()
                .forEach(line -> rows.add(Keys.of(line.key()), figures(line).toArray()));
        return rows.csv(statement.currency());
    }

    static String json(Statement statement) {
        Usage usage = statement.usage();
        ObjectNode tree = Json.of(statement.window(), statement.currency());
        tree.putObject("totals")
                .put("capacityGpuHours", hours(usage.capacity()))
                .put("allocatedGpuHours", usage.allocated().hours())
                .put("unallocatedGpuHours", hours(usage.unallocated()))
                .put("unobservedGpuHours", hours(usage.unobserved()))
                .put("allocation", Json.decimal(usage.allocation()))
                .put("utilization", Json.decimal(usage.utilization()))
                .put("effective", Json.decimal(usage.effective()))
                .put("activityMetric", usage.activityMetric().orElse(null))
                .put("assetCost", amount(statement.assetCost()))
                .put("billedCost", statement.billedCost().amount())
                .put("priceVariance", statement.priceVariance().amount())
                .put("unallocatedCost", amount(statement.unallocatedCost()))
                .put("unobservedCost", amount(statement.unobservedCost()));
        ArrayNode lines = tree.putArray("lines");
        statement.lines().forEach(line -> put(line, lines.addObject()));
        return Json.print(Json.withFindings(tree, statement.findings()));
    }

    /** Unlike {@link Rows}, this writes a key even if the statement has no dimensions. */
    static ObjectNode put(Line line, ObjectNode fields) {
        ObjectNode key = fields.putObject("key");
        line.key()
                .dimensions()
                .forEach(name -> key.put(name, line.key().get(name).orElse(null)));
        Iterator<Optional<BigDecimal>> figures = figures(line).iterator();
        COLUMNS.forEach(name -> fields.put(name, figures.next().orElse(null)));
        return fields;
    }

    private static @Nullable BigDecimal hours(Optional<GpuTime> time) {
        return time.map(GpuTime::hours).orElse(null);
    }

    private static @Nullable BigDecimal amount(Optional<Money> money) {
        return money.map(Money::amount).orElse(null);
    }
}
