package io.gpuaas.cost.invoice;

import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.contract.Grant;
import io.gpuaas.cost.contract.Terms;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.LabelNames;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import java.util.Currency;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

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

    /** A grant under a new name, from a new day or of another payer would be spent a second time. */
    void requireNoneMoved(List<Draft> drafts, Billing billing) {
        Map<Payer, Terms> terms = drafts.stream().collect(Collectors.toMap(it -> it.payer, it -> it.terms));
        Function<Payer, List<Grant>> grantsOf = payer -> terms.getOrDefault(
                        payer,
                        LabelNames.areAlike(payer.level(), billing.policy().payer())
                                ? billing.contracts().termsOf(payer.name())
                                : Terms.none())
                .grants();
        periods.forEach((period, then) -> then.forEach((owner, uses) -> uses.stream()
                .filter(use -> use.used().amount().signum() > 0
                        && grantsOf.apply(owner).stream()
                                .noneMatch(it -> it.name().equals(use.name())))
                .forEach(gone -> drafts.forEach(draft -> draft.terms.grants().stream()
                        .filter(it -> (draft.payer.equals(owner) || it.name().equals(gone.name()))
                                && it.time(period.zone()).overlaps(Span.of(period)))
                        .filter(it -> then.getOrDefault(draft.payer, List.of()).stream()
                                .noneMatch(use -> use.name().equals(it.name())))
                        .findFirst()
                        .ifPresent(added -> {
                            throw new BadInputException(
                                    "In " + period + ", " + owner + " spent " + gone.used() + " of the grant "
                                            + Texts.quoted(gone.name()) + ". For that time the contracts now have "
                                            + Texts.quoted(added.name()) + " of " + draft.payer
                                            + " instead, which would be spent from the start. Give it the old name and payer, or begin it after the closed periods with what is left.");
                        })))));
    }

    /** The later periods that a change in what this payer's grants paid may bear on. */
    Stream<Window> laterWithGrantsOf(Payer payer, Window period) {
        return periods.entrySet().stream()
                .filter(it -> it.getKey().start().isAfter(period.start())
                        && !it.getValue().getOrDefault(payer, List.of()).isEmpty())
                .map(Map.Entry::getKey);
    }
}
