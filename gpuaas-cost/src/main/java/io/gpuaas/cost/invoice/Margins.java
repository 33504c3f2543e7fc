package io.gpuaas.cost.invoice;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.output.Rows;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Currency;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The platform's view of a period: revenue against cost, and unused commitments. */
public final class Margins implements JsonResult {
    private final Invoices invoices;
    private final String level;
    private final List<MarginLine> lines = new ArrayList<>();
    private final MarginLine total;
    private final Money kept;

    /** With no level there is a line for each invoice. */
    Margins(Invoices invoices, Optional<String> level) {
        this.invoices = invoices;
        this.level = level.orElse(invoices.level());
        level.ifPresentOrElse(
                it -> invoices.by(it).forEach((name, own) -> lines.add(lineOf(name, own))),
                () -> invoices.all().forEach(it -> lines.add(lineOf(invoices.nameOf(it), List.of(it)))));
        if (level.isPresent() && lines.size() == 1 && lines.get(0).name().isEmpty()) {
            throw new BadInputException("No payer has a " + Texts.excerpt(this.level)
                    + ". Check the name, or give the ownership map that has it (Ledger.withOwners).");
        }
        MarginLine ofPayers = lineOf("", invoices.all());
        this.kept = invoices.ledger.isNarrowed()
                ? Money.zero(invoices.currency())
                : invoices.chargeback().total().minus(ofPayers.cost());
        this.total = ImmutableMarginLine.builder()
                .from(ofPayers)
                .cost(ofPayers.cost().plus(kept))
                .build();
    }

    private MarginLine lineOf(String name, List<Invoice> all) {
        Currency currency = invoices.currency();
        List<CommitmentUse> commitments =
                all.stream().flatMap(it -> it.commitments().stream()).toList();
        return ImmutableMarginLine.builder()
                .name(name)
                .invoiced(Sums.of(currency, all, Invoice::total))
                .revenue(Sums.of(currency, all, Invoice::subtotal))
                .cost(Sums.of(currency, all, it -> invoices.costOf(it)))
                .unusedGpuHours(Sums.total(commitments, CommitmentUse::unusedGpuHours))
                .unusedRevenue(Sums.of(currency, commitments, CommitmentUse::unusedCost))
                .build();
    }

    /** One for each payer or parent. */
    public List<MarginLine> lines() {
        return Collections.unmodifiableList(lines);
    }

    /** The line of this name. */
    public Optional<MarginLine> findLine(String name) {
        return lines.stream().filter(it -> it.name().equals(name)).findFirst();
    }

    /** The cost that is on no line, such as that of unallocated time. It is zero if the ledger is narrowed. */
    public Money platformCost() {
        return kept;
    }

    /** All lines and the platform's own cost. Where the source knows no capacity, that lacks the unallocated time. */
    public MarginLine total() {
        return total;
    }

    private static Object[] cells(MarginLine it) {
        return new Object[] {
            it.invoiced(), it.revenue(), it.cost(), it.margin(), it.unusedGpuHours(), it.unusedRevenue()
        };
    }

    private Rows rows() {
        Rows rows =
                new Rows(List.of(level), "invoiced", "revenue", "cost", "margin", "unusedGpuHours", "unusedRevenue");
        lines.forEach(it -> rows.add(it.name().isEmpty() ? Map.of() : Map.of(level, it.name()), cells(it)));
        if (!invoices.ledger.isNarrowed()) {
            rows.addTotal(
                    "Platform",
                    cells(ImmutableMarginLine.builder()
                            .from(lineOf("", List.of()))
                            .cost(kept)
                            .build()));
        }
        return rows.addTotal("Total", cells(total));
    }

    ObjectNode putIn(ObjectNode tree) {
        return rows().putIn(tree, "lines");
    }

    /** Returns the lines, the platform's own cost and the total, aligned for a terminal. */
    public String toTable() {
        return "Revenue against cost for " + invoices.window() + ", in " + invoices.currency() + "\n" + rows().table()
                + (invoices.invoicing.chargeback.statement().assetCost().isEmpty()
                        ? "The source knows no capacity, so the cost lacks that of unallocated time.\n"
                        : "");
    }

    /** Returns the lines, the platform's own cost and the total. */
    @Override
    public String toJson() {
        return Json.print(putIn(Json.of(invoices.window(), invoices.currency())));
    }

    /** Returns the lines, with no row for the total. */
    public String toCsv() {
        return rows().csv(invoices.currency());
    }

    @Override
    public String toString() {
        return toTable();
    }
}
