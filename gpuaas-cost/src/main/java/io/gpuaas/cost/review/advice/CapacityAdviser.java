package io.gpuaas.cost.review.advice;

import io.gpuaas.allocation.cause.Cause;
import io.gpuaas.allocation.cause.rules.QuarterHourMeans;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.allocation.ledger.table.ExactSum;
import io.gpuaas.allocation.ledger.table.FindingCollector;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.ledger.table.LedgerData;
import io.gpuaas.allocation.ledger.table.MeteredPeriod;
import io.gpuaas.allocation.ledger.table.RowOrigin;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.capacity.CapacityLine;
import io.gpuaas.cost.capacity.CapacityPlan;
import io.gpuaas.cost.review.advice.Recommendation.Kind;
import io.gpuaas.cost.review.explanation.CauseBreakdown;
import io.gpuaas.cost.review.explanation.CauseTotal;
import io.gpuaas.cost.review.explanation.Phrases;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToDoubleFunction;

/**
 * Advises how many cards of each model to keep and to rent. It plans for the demand that remains after the other
 * changes, and subtracts their savings from its own, so that nothing is counted twice.
 */
record CapacityAdviser(AdviceInput input, List<Proposal> others) {
    /** If quota or fragmentation kept more of the capacity free, there is demand that the ledger does not show. */
    private static final double MAX_HIDDEN_DEMAND = 0.01;

    /** A full week is needed to see the demand of every weekday. */
    private static final Duration MIN_WINDOW = Duration.ofDays(7);

    List<Recommendation> changes() {
        Window window = input.ledger().window();
        if (input.usage().capacity().isEmpty() || window.duration().compareTo(MIN_WINDOW) < 0) {
            return List.of();
        }
        return input.ledger().by("model").keySet().stream()
                .flatMap(key -> key.get("model").stream())
                .flatMap(model -> change(model).stream())
                .toList();
    }

    private Optional<Recommendation> change(String model) {
        Window window = input.ledger().window();
        CauseBreakdown causes = input.causes().where("model", model);
        double capacity = causes.capacity().orElseThrow().hours().doubleValue();
        ToDoubleFunction<Set<Cause>> part =
                some -> causes.timeOf(it -> some.contains(it.cause())).hours().doubleValue() / capacity;
        if (part.applyAsDouble(Set.of(Cause.QUOTA, Cause.FRAGMENTATION)) > MAX_HIDDEN_DEMAND
                || part.applyAsDouble(Set.of(Cause.UNOBSERVED)) > 0.1) {
            return Optional.empty();
        }
        List<Proposal> freeing = others.stream()
                .filter(it -> it.model().equals(Optional.of(CardModel.of(model))))
                .toList();
        Money now = Sums.of(input.rates().currency(), causes.causes(), CauseTotal::cost);
        Money left =
                now.minus(Sums.of(now.currency(), freeing, it -> it.change().saving()));
        List<CapacityLine> plans =
                CapacityPlan.of(demand(model, freeing), input.rates()).lines();
        if (plans.isEmpty()) {
            return Optional.empty();
        }
        CapacityLine plan = plans.get(plans.size() - 1);
        double hours = (double) window.duration().toMillis() / 3_600_000;
        long peak = plan.reserve() + plan.rent();
        double kept = plan.cost().isPresent()
                ? (double) plan.reserve() * hours + plan.rentedGpuTime().hours().doubleValue()
                : (double) peak * hours;
        Money planned = plan.cost()
                .orElseGet(() -> now.times(BigDecimal.valueOf(kept / capacity)).rounded());
        Money saving = left.minus(planned);
        if (saving.amount().signum() <= 0
                || !Proposal.Pricer.isWorthIt(
                        capacity * saving.amount().doubleValue() / now.amount().doubleValue(), capacity, window)) {
            return Optional.empty();
        }
        String summary = plan.cost().isPresent()
                ? "Reserve " + Texts.count(plan.reserve(), "card") + " of " + model + ", and rent up to " + plan.rent()
                        + " more."
                : "Keep " + Texts.count(peak, "card") + " of " + model + ", and give up the rest.";
        return Optional.of(ImmutableRecommendation.builder()
                .kind(Kind.CAPACITY)
                .subject(model)
                .summary(summary)
                .saving(saving)
                .gpuTime(Proposal.timeOf(capacity - kept))
                .addEvidence(
                        "A mean of " + Phrases.number(capacity / hours) + " cards cost " + Phrases.money(now) + ", and "
                                + Phrases.percent(part.applyAsDouble(Set.of(Cause.NO_DEMAND)))
                                + " of their time had no demand.",
                        "With 25% headroom the peak needs " + Texts.count(peak, "card") + ", and the plan costs "
                                + Phrases.money(planned) + ".")
                .addAssumptions("Demand stays as it was, and the present cards can be given up.")
                .addAllAssumptions(
                        freeing.isEmpty()
                                ? List.of()
                                : List.of(
                                        "The other changes to these cards are made first. Their savings are not in this one."))
                .addAllAssumptions(
                        plan.cost().isPresent()
                                ? List.of("Cards are there to rent when they are needed.")
                                : List.of(
                                        "Renting was not weighed, as the rate card lacks a price with option: reserved, or one to rent."))
                .patch(ShellScript.comment("This is a purchase, and no setting. " + summary))
                .build());
    }

    /** A ledger of what would be held in each quarter hour after the other changes. */
    private Ledger demand(String model, List<Proposal> freeing) {
        Window window = input.ledger().window();
        HoldingTable table = new HoldingTable();
        Card card = Card.builder().model(CardModel.of(model)).build();
        long start = Span.of(window).start();
        for (ExactSum allocated : allocatedByQuarterHour(card.model())) {
            Span span = new Span(start, start + QuarterHourMeans.MILLIS).within(Span.of(window));
            start = span.end();
            double held = allocated.value().doubleValue()
                    - freeing.stream()
                            .mapToDouble(it -> it.freed().integral(span))
                            .sum();
            CardShare.ofParts(
                            card,
                            CardShare.State.HELD,
                            Math.max(0, Math.round(held / (double) span.length())),
                            RowOrigin.USAGE)
                    .forEach(cardShare -> table.add(cardShare, Labels.of(), span.start(), span.end()));
        }
        return Ledger.of(LedgerData.of(
                table, window, MeteredPeriod.Kind.USAGE, new FindingCollector(Span.of(window)), List.of()));
    }

    /** {@link Ledger#overTime} would also sum the activity, which takes most of its time. */
    private ExactSum[] allocatedByQuarterHour(Optional<CardModel> model) {
        HoldingTable table = input.ledger().data().table();
        Span window = Span.of(input.ledger().window());
        long step = QuarterHourMeans.MILLIS;
        ExactSum[] sums = new ExactSum[(int) ((window.length() + step - 1) / step)];
        Arrays.setAll(sums, i -> new ExactSum());
        for (int row = 0; row < table.rows(); row++) {
            CardShare cardShare = table.cardShareOf(row);
            if (table.owner(row) != HoldingTable.NOBODY
                    && cardShare.card().model().equals(model)) {
                Span span = table.span(row).within(window);
                int at = (int) ((span.start() - window.start()) / step);
                for (long from = span.start(); from < span.end(); at++) {
                    long to = Math.min(span.end(), window.start() + (at + 1) * step);
                    sums[at].addProduct(to - from, cardShare.parts());
                    from = to;
                }
            }
        }
        return sums;
    }
}
