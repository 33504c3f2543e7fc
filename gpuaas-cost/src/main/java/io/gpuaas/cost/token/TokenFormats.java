package io.gpuaas.cost.token;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuaas.allocation.io.Csv;
import io.gpuaas.allocation.io.FindingTable;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.allocation.io.TextTable;
import io.gpuaas.cost.output.Rows;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.quantity.Tokens;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.value.Lists;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Writes a token statement as tables, JSON or CSV. */
final class TokenFormats {
    private static final List<String> FIGURES =
            List.of("inputTokens", "cachedTokens", "outputTokens", "cost", "charge", "margin");
    private static final List<String> HEADINGS = List.of("Input", "Cached", "Output", "Cost", "Charge", "Margin");

    private TokenFormats() {}

    /** In the order of {@link #FIGURES}. */
    private static List<Optional<BigDecimal>> figures(
            Tokens tokens, Optional<Money> cost, Optional<Money> charge, Optional<Money> margin) {
        return Stream.concat(
                        LongStream.of(tokens.input(), tokens.cached(), tokens.output())
                                .mapToObj(count -> Optional.of(BigDecimal.valueOf(count))),
                        Stream.of(cost, charge, margin).map(money -> money.map(Money::amount)))
                .toList();
    }

    private static List<Optional<BigDecimal>> figures(ModelLine line) {
        return figures(line.tokens(), line.cost(), line.charge(), line.margin());
    }

    private static List<Optional<BigDecimal>> figures(TenantLine line) {
        return figures(line.tokens(), line.cost(), line.charge(), line.margin());
    }

    static String table(TokenStatement bill) {
        int shown = bill.policy().prices().isPresent() ? FIGURES.size() : FIGURES.indexOf("charge");
        List<String> headings = HEADINGS.subList(0, shown);
        TextTable models = TextTable.headed(1, row(headings, "model", "GPU-hours", "Per million out"));
        for (ModelLine line : bill.models()) {
            String hours = Texts.fixed(line.gpuTime().hours(), 2);
            String perMillion = line.costPerMillionOutput()
                    .map(it -> Texts.fixed(it.amount(), 4))
                    .orElse("-");
            models.addRow(row(cells(figures(line), shown), line.model(), hours, perMillion));
        }
        TextTable tenants = TextTable.headed(2, row(headings, "model", "tenant"));
        for (TenantLine line : bill.tenants()) {
            tenants.addRow(
                    row(cells(figures(line), shown), line.model(), line.tenant().orElse("(unattributed)")));
        }
        return "Token statement for " + bill.window() + ", in " + bill.currency() + ", " + bill.policy() + "\n\n"
                + models + "\n" + tenants + FindingTable.format(bill.findings());
    }

    private static List<String> row(List<String> figures, String... first) {
        return Lists.concat(List.of(first), figures);
    }

    private static List<String> cells(List<Optional<BigDecimal>> figures, int shown) {
        return figures.stream()
                .limit(shown)
                .map(it -> it.map(Texts::grouped).orElse("-"))
                .toList();
    }

    static String json(TokenStatement bill) {
        ObjectNode tree = models(bill.models()).putIn(Json.of(bill.window(), bill.currency()), "models");
        return Json.print(Json.withFindings(tenants(bill.tenants()).putIn(tree, "tenants"), bill.findings()));
    }

    static Rows models(List<ModelLine> lines) {
        Rows rows = rows("model", "gpuHours", "costPerMillionOutput");
        lines.forEach(it -> add(rows, figures(it), it.model(), it.gpuTime().hours(), it.costPerMillionOutput()));
        return rows;
    }

    static Rows tenants(List<TenantLine> lines) {
        Rows rows = rows("tenant", "model");
        lines.forEach(it -> add(rows, figures(it), it.tenant(), it.model()));
        return rows;
    }

    private static Rows rows(String... first) {
        return new Rows(List.of(), row(FIGURES, first).toArray(String[]::new));
    }

    private static void add(Rows rows, List<?> figures, Object... first) {
        rows.add(Map.of(), Lists.concat(List.of(first), figures).toArray());
    }

    static String csv(TokenStatement bill) {
        List<List<String>> rows = new ArrayList<>(List.of(row(FIGURES, "tenant", "model", "currency")));
        for (TenantLine line : bill.tenants()) {
            List<String> cells = figures(line).stream().map(Csv::number).toList();
            rows.add(row(
                    cells,
                    Csv.text(line.tenant().orElse("")),
                    Csv.text(line.model()),
                    bill.currency().toString()));
        }
        return Csv.of(rows);
    }
}
