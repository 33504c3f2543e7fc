package io.gpuaas.cost.incident;

import io.gpuaas.allocation.ledger.Holding;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.policy.Credit;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.cost.statement.Charge;
import io.gpuaas.cost.statement.Statement;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.time.Window;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * Prices the lost parts of a ledger, and records the cards and jobs that the ledger lacks. Every part is asked for
 * first, so that {@link #priceAll} needs one pass.
 */
final class LossPricing {
    final Ledger ledger;
    final SortedSet<String> unknown = new TreeSet<>();

    private final RateCard rates;
    private final Map<Ledger, Ledger> wanted = new LinkedHashMap<>();
    private Map<Ledger, List<Charge>> charges = Map.of();

    LossPricing(Ledger ledger, RateCard rates) {
        this.ledger = ledger;
        this.rates = rates;
    }

    static boolean holdsAt(Holding holding, Instant time) {
        return !time.isBefore(holding.window().start())
                && time.isBefore(holding.window().end());
    }

    Ledger during(Window time, Map<String, String> whose) {
        Ledger part = ledger.during(time);
        for (Map.Entry<String, String> condition : whose.entrySet()) {
            part = part.where(condition.getKey(), condition.getValue());
        }
        return part;
    }

    void askFor(Ledger part) {
        wanted.put(part, part);
    }

    void priceAll() {
        charges = Charge.ofViews(ledger, rates, wanted, List.of(), (key, times, out) -> times.forEach(out));
    }

    GpuTime allocated(Ledger part) {
        return Sums.time(charges.getOrDefault(part, List.of()), Charge::gpuTime);
    }

    /** A part that names no holder is all of a card's time, and its bill is rounded together with the free time. */
    private Money cost(Ledger part) {
        return part.isNarrowedToHolders()
                ? Charge.total(charges.getOrDefault(part, List.of()), rates.currency())
                : Statement.of(part, rates).billedCost();
    }

    ImmutableIncident.Builder price(List<Ledger> parts, ImmutableIncident.Builder incident) {
        return incident.cost(Sums.of(rates.currency(), parts, this::cost)).gpuTime(Sums.time(parts, this::allocated));
    }

    static Credit credit(String reason, Window time, Map<String, String> whose) {
        Credit credit =
                Credit.forTime(reason, time.start().toString(), time.end().toString());
        for (Map.Entry<String, String> condition : whose.entrySet()) {
            credit = credit.where(condition.getKey(), condition.getValue());
        }
        return credit;
    }
}
