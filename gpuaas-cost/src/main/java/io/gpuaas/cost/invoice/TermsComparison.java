package io.gpuaas.cost.invoice;

import io.gpuaas.allocation.io.FindingTable;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.cost.output.Rows;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.Money;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** One period's use under two sets of contracts. It compares totals, which come before any prepaid money. */
public final class TermsComparison implements JsonResult {
    private final Invoices first;
    private final Invoices second;

    TermsComparison(Invoices first, Invoices second) {
        this.first = first;
        this.second = second;
    }

    /** The invoices under the present contracts. */
    public Invoices first() {
        return first;
    }

    /** The invoices under the other contracts, with their grants unspent. */
    public Invoices second() {
        return second;
    }

    /** How much more a payer would be charged under the other contracts. It is negative if less. */
    public Money difference(String payer) {
        Payer id = new Payer(
                first.level(),
                first.find(payer).orElseGet(() -> second.of(payer)).payer());
        return totalOf(second, id).minus(totalOf(first, id));
    }

    private static Money totalOf(Invoices all, Payer payer) {
        return all.find(payer.level(), payer.name()).map(Invoice::total).orElse(Money.zero(all.currency()));
    }

    /** The findings of both, without duplicates. */
    public List<Finding> findings() {
        return Stream.concat(first.findings().stream(), second.findings().stream())
                .filter(it -> it.code() != Finding.Code.UNKNOWN_BALANCE)
                .distinct()
                .toList();
    }

    private Rows rows() {
        Rows rows = new Rows(List.of("payer", "level"), "first", "second", "difference");
        Stream.concat(first.all().stream(), second.all().stream())
                .map(Invoice::id)
                .distinct()
                .forEach(it -> rows.add(
                        it.name().isEmpty()
                                ? Map.of("level", it.level())
                                : Map.of("payer", it.name(), "level", it.level()),
                        totalOf(first, it),
                        totalOf(second, it),
                        totalOf(second, it).minus(totalOf(first, it))));
        return rows.addTotal(
                "Total", first.total(), second.total(), second.total().minus(first.total()));
    }

    private static Rows rowsOf(List<CheapestCommitment> cheapest) {
        Rows rows = new Rows(List.of("payer", "model"), "gpus", "perHour", "saving");
        cheapest.forEach(it -> rows.add(
                Map.of("payer", it.payer(), "model", it.model().name()), it.gpus(), it.perHour(), it.saving()));
        return rows;
    }

    /** Returns each payer's totals, and the {@linkplain Invoices#cheapestCommitments cheapest commitments} under the other contracts. */
    public String toTable() {
        List<CheapestCommitment> cheapest = second.cheapestCommitments();
        return "Two sets of contracts for " + first.window() + ", in " + first.currency() + "\n\n" + rows().table()
                + (cheapest.isEmpty()
                        ? ""
                        : "\nThe cheapest commitments under the second, and what they would save before tax\n\n"
                                + rowsOf(cheapest).table())
                + FindingTable.format(findings());
    }

    /** Returns the same as the table, and the findings. */
    @Override
    public String toJson() {
        return Json.print(Json.withFindings(
                rowsOf(second.cheapestCommitments())
                        .putIn(rows().putIn(Json.of(first.window(), first.currency()), "lines"), "cheapestCommitments"),
                findings()));
    }

    /** Returns each payer's totals. */
    public String toCsv() {
        return rows().csv(first.currency());
    }

    @Override
    public String toString() {
        return "TermsComparison for " + first.window() + ": " + first.total() + " against " + second.total();
    }
}
