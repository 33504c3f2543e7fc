package io.gpuaas.cost.budget;

import io.gpuaas.allocation.ledger.Key;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.books.Chargeback;
import io.gpuaas.cost.books.Entry;
import io.gpuaas.cost.books.PayerLine;
import io.gpuaas.cost.invoice.GpuUse;
import io.gpuaas.cost.invoice.Invoice;
import io.gpuaas.cost.invoice.InvoiceLine;
import io.gpuaas.cost.invoice.Invoices;
import io.gpuaas.cost.output.Keys;
import io.gpuaas.cost.statement.Charge;
import io.gpuaas.cost.statement.Line;
import io.gpuaas.cost.statement.Statement;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.time.Window;
import java.math.BigDecimal;
import java.util.Currency;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** One side of a {@link CostChange}: a statement, a chargeback or invoices, as what each line bought. */
record PeriodCosts(
        Window window, Currency currency, List<String> dimensions, Map<Key, Costs> lines, List<Finding> findings) {
    /** The time is never zero, as prices are worked out from it. */
    record Bought(BigDecimal time, Money cost) {
        Bought {
            time = time.max(BigDecimal.ONE.movePointLeft(9));
        }

        Bought plus(Bought other) {
            return new Bought(time.add(other.time), cost.plus(other.cost));
        }
    }

    /** @param other the part of the cost that is not for GPU time */
    record Costs(Money cost, Money other, Map<List<?>, Bought> bought) {}

    static PeriodCosts of(Statement statement) {
        return new PeriodCosts(
                statement.window(),
                statement.currency(),
                statement.dimensions(),
                statement.lines().stream()
                        .collect(Collectors.toMap(
                                Line::key,
                                it -> new Costs(it.cost(), Money.zero(statement.currency()), bought(it.charges())))),
                statement.findings());
    }

    /** Uses the rounded hours, so that an unchanged rate gives no price effect, however few the hours. */
    private static Map<List<?>, Bought> bought(List<Charge> charges) {
        return charges.stream()
                .filter(it -> it.hours().signum() > 0)
                .collect(Collectors.toMap(
                        it -> List.of(it.model(), it.profile()),
                        it -> new Bought(
                                it.rate().profile().isPresent() ? it.gpuTime().hours() : it.hours(),
                                it.rate().perHour().times(it.hours())),
                        Bought::plus));
    }

    static PeriodCosts of(Chargeback chargeback) {
        Statement statement = chargeback.statement();
        return new PeriodCosts(
                statement.window(),
                statement.currency(),
                statement.dimensions(),
                chargeback.lines().stream()
                        .collect(Collectors.toMap(
                                PayerLine::key,
                                it -> new Costs(
                                        it.cost(),
                                        it.cost().minus(it.cost(Entry.Kind.USAGE)),
                                        it.entries().stream()
                                                .filter(entry -> entry.kind() == Entry.Kind.USAGE)
                                                .flatMap(entry -> entry.time().stream())
                                                .collect(Collectors.toMap(
                                                        time -> List.of(
                                                                time.model(), time.profile(), time.isPerInstance()),
                                                        time -> new Bought(
                                                                time.hours(),
                                                                time.perHour().times(time.hours())),
                                                        Bought::plus))))),
                chargeback.findings());
    }

    /** With no level there is a line for each invoice. */
    static PeriodCosts of(Invoices invoices, Optional<String> level) {
        List<String> dimensions = List.of(level.orElse(invoices.level()));
        Map<String, List<Invoice>> groups = level.<Map<String, List<Invoice>>>map(invoices::by)
                .orElseGet(() -> invoices.all().stream().collect(Collectors.groupingBy(invoices::nameOf)));
        Map<Key, Costs> lines = new HashMap<>();
        groups.forEach((name, own) -> {
            List<InvoiceLine> ofGpus = own.stream()
                    .flatMap(it -> it.lines().stream())
                    .filter(it -> it.kind() == InvoiceLine.Kind.GPU || it.kind() == InvoiceLine.Kind.COMMITMENT)
                    .toList();
            Money total = Sums.of(invoices.currency(), own, Invoice::total);
            lines.put(
                    Keys.from(dimensions, name.isEmpty() ? Map.of() : Map.of(dimensions.get(0), name)),
                    new Costs(
                            total,
                            total.minus(Sums.of(invoices.currency(), ofGpus, InvoiceLine::amount)),
                            ofGpus.stream()
                                    .collect(Collectors.toMap(
                                            it -> List.of(it.gpuUse().map(GpuUse::sku), it.commitment()),
                                            it -> new Bought(
                                                    it.quantity(),
                                                    it.unitPrice().times(it.quantity())),
                                            Bought::plus))));
        });
        return new PeriodCosts(invoices.window(), invoices.currency(), dimensions, lines, invoices.findings());
    }

    Costs of(Key key) {
        return lines.getOrDefault(key, new Costs(Money.zero(currency), Money.zero(currency), Map.of()));
    }
}
