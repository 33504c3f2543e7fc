package io.gpuaas.cost.invoice;

import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.contract.Grant;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import java.util.Currency;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** What the other closed periods have spent of each grant. */
final class GrantBalances {
    static final GrantBalances NONE = new GrantBalances(Map.of());

    /** The grants of each payer in each of those periods. */
    private final Map<Window, Map<Payer, List<GrantUse>>> periods;

    GrantBalances(Map<Window, Map<Payer, List<GrantUse>>> periods) {
        this.periods = periods;
    }

    Money spent(Payer payer, Grant grant, Currency currency) {
        return Sums.of(
                currency,
                periods.values().stream()
                        .flatMap(it -> it.getOrDefault(payer, List.of()).stream())
                        .filter(it -> it.name().equals(grant.name()))
                        .toList(),
                GrantUse::used);
    }

    /** Whether the books have all of a grant's time before this period. One with no first day begins with the books. */
    boolean areKnown(Grant grant, Window period) {
        List<Span> closed =
                periods.keySet().stream().map(Span::of).sorted(Span.BY_START).toList();
        long start = grant.time(period.zone()).start();
        long from = start != Long.MIN_VALUE || this == NONE
                ? start
                : closed.isEmpty() ? Long.MAX_VALUE : closed.get(0).start();
        return new Span(from, period.start().toEpochMilli()).without(closed).isEmpty();
    }

    /** A grant under a new name, or from a new day, would be spent a second time. */
    void requireNoneRenamed(Payer payer, List<Grant> grants) {
        Set<String> names = grants.stream().map(Grant::name).collect(Collectors.toSet());
        periods.forEach((period, byPayer) -> {
            List<GrantUse> then = byPayer.getOrDefault(payer, List.of());
            then.stream()
                    .filter(it -> it.used().amount().signum() > 0 && !names.contains(it.name()))
                    .forEach(gone -> grants.stream()
                            .filter(it -> it.time(period.zone()).overlaps(Span.of(period))
                                    && then.stream().noneMatch(use -> use.name().equals(it.name())))
                            .findFirst()
                            .ifPresent(added -> {
                                throw new BadInputException(
                                        "In " + period + ", " + payer + " spent " + gone.used() + " of the grant "
                                                + Texts.quoted(gone.name()) + ". The contracts now have "
                                                + Texts.quoted(added.name())
                                                + " for that time instead. If it is the same grant, give it the old name. If not, keep the old one beside it.");
                            }));
        });
    }
}
