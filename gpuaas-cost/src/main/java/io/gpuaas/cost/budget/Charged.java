package io.gpuaas.cost.budget;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.books.Chargeback;
import io.gpuaas.cost.books.Entry;
import io.gpuaas.cost.books.PayerLine;
import io.gpuaas.cost.invoice.Billing;
import io.gpuaas.cost.invoice.Invoice;
import io.gpuaas.cost.invoice.InvoiceLine;
import io.gpuaas.cost.invoice.Invoices;
import io.gpuaas.cost.policy.CostPolicy;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.model.finding.Finding;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** What payers are charged for one window, at any level: by their invoices if there are contracts, and else by the statement. */
final class Charged {
    /** @param topUp the part of the total that a minimum adds, which further use fills first */
    record Sum(BigDecimal total, BigDecimal credits, BigDecimal topUp) {
        static final Sum NONE = new Sum(BigDecimal.ZERO, BigDecimal.ZERO, BigDecimal.ZERO);

        BigDecimal ofUse() {
            return total.subtract(credits).subtract(topUp);
        }

        Sum plus(Sum other) {
            return new Sum(total.add(other.total), credits.add(other.credits), topUp.add(other.topUp));
        }
    }

    private final String payer;
    private final Optional<Invoices> invoices;
    private final Function<String, Chargeback> chargebacks;
    private final Map<String, Map<String, PayerLine>> lines = new HashMap<>();
    private final Map<String, Map<String, List<Invoice>>> invoicesByLevel = new HashMap<>();

    Charged(Ledger ledger, RateCard rates, CostPolicy policy, Optional<Billing> billing) {
        this.payer = policy.payer();
        this.invoices = billing.map(it -> it.invoices(ledger));
        Map<String, Chargeback> known = new HashMap<>();
        this.chargebacks = level -> known.computeIfAbsent(level, it -> Chargeback.of(ledger, rates, policy, it));
    }

    List<Finding> findings() {
        return invoices.map(Invoices::findings)
                .orElseGet(() -> chargebacks.apply(payer).findings());
    }

    Set<String> names(String level) {
        return (invoices.isPresent() ? invoicesAt(level) : linesAt(level)).keySet();
    }

    /** In the budget's unit. */
    Sum of(Budget budget) {
        String level = budget.level().orElse(payer);
        if (invoices.isPresent() && budget.amount().isPresent()) {
            return invoicesAt(level).getOrDefault(budget.payer(), List.of()).stream()
                    .map(it -> new Sum(
                            it.total().amount(),
                            it.partOfTotal(InvoiceLine.Kind.CREDIT).amount(),
                            it.partOfTotal(InvoiceLine.Kind.MINIMUM).amount()))
                    .reduce(Sum.NONE, Sum::plus);
        }
        return Optional.ofNullable(linesAt(level).get(budget.payer()))
                .map(it -> budget.amount().isPresent()
                        ? new Sum(it.cost().amount(), it.cost(Entry.Kind.CREDIT).amount(), BigDecimal.ZERO)
                        : new Sum(it.gpuTime().hours(), BigDecimal.ZERO, BigDecimal.ZERO))
                .orElse(Sum.NONE);
    }

    private Map<String, List<Invoice>> invoicesAt(String level) {
        return invoicesByLevel.computeIfAbsent(level, invoices.orElseThrow()::by);
    }

    private Map<String, PayerLine> linesAt(String level) {
        return lines.computeIfAbsent(
                level,
                it -> chargebacks.apply(level).lines().stream()
                        .collect(Collectors.toMap(
                                line -> Objects.requireNonNullElse(
                                        line.key().values().get(0), ""),
                                line -> line)));
    }
}
