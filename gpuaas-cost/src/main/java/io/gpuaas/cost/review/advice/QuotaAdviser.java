package io.gpuaas.cost.review.advice;

import io.gpuaas.allocation.cause.Cause;
import io.gpuaas.allocation.cause.rules.QuarterHourMeans;
import io.gpuaas.allocation.cause.rules.StepFunction;
import io.gpuaas.allocation.queue.ClusterQueue;
import io.gpuaas.allocation.queue.QueueFigures;
import io.gpuaas.allocation.queue.QueueSet;
import io.gpuaas.allocation.queue.Quota;
import io.gpuaas.allocation.queue.Replay;
import io.gpuaas.allocation.queue.Submission;
import io.gpuaas.allocation.queue.WorkloadHistory;
import io.gpuaas.cost.review.advice.Recommendation.Kind;
import io.gpuaas.cost.review.explanation.Phrases;
import io.gpuaas.cost.statement.Statement;
import io.gpuaas.metrics.dialect.NvidiaNames;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.quantity.Share;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.value.LargestRemainder;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Replays the window's workloads with borrowing and with more quota, and advises whichever saves the most waiting. */
record QuotaAdviser(AdviceInput input, WorkloadHistory history, QueueSet present, List<Finding> findings) {
    private static final String NEW_COHORT = "shared";

    private record Trial(QueueSet queues, String summary, Replay replay, BigDecimal hours, Money waiting) {}

    static Optional<Recommendation> advise(AdviceInput input, List<Finding> findings) {
        Span window = Span.of(input.ledger().window());
        List<Submission> submitted = input.history().stream()
                .flatMap(it -> it.submissions().stream())
                .filter(it -> window.contains(it.submitted().toEpochMilli()))
                .toList();
        return input.queues()
                .filter(it -> !submitted.isEmpty())
                .flatMap(queues -> new QuotaAdviser(
                                input, input.history().orElseThrow().withSubmissions(submitted), queues, findings)
                        .bestIfPriced());
    }

    private static boolean isOfGpus(Quota quota) {
        return quota.isOfGpus();
    }

    /** A workload that is never admitted counts as waiting until the window ends, priced at the ledger's mean rate. */
    private Trial run(QueueSet queues, String summary) {
        Replay replay = Replay.of(history, queues);
        BigDecimal neverAdmittedHours = replay.neverAdmitted().stream()
                .map(it -> GpuTime.of(
                                Share.WHOLE,
                                Duration.between(
                                        it.submitted(), input.ledger().window().end()))
                        .hours()
                        .multiply(it.workload().gpus()))
                .reduce(BigDecimal.ZERO, BigDecimal::add);
        return new Trial(
                queues,
                summary,
                replay,
                replay.total().queuedGpuTime().hours().add(neverAdmittedHours),
                Statement.of(replay.waits(), input.rates())
                        .billedCost()
                        .plus(input.causes()
                                .atMeanRate(neverAdmittedHours)
                                .orElse(Money.zero(input.rates().currency()))));
    }

    /** The rate card may have no price for a flavor, which must not stop the other advice. */
    private Optional<Recommendation> bestIfPriced() {
        List<String> notModelled = history.notModelledWith(present);
        if (!notModelled.isEmpty()) {
            findings.add(Finding.of(
                    Finding.Code.NOT_MODELLED,
                    "No change of quota was tried, since these are not modelled: " + String.join("; ", notModelled)
                            + ".",
                    "To see what Kueue would do without them, take them out of the objects."));
            return Optional.empty();
        }
        try {
            return best();
        } catch (BadInputException e) {
            findings.add(Finding.of(
                    Finding.Code.NOT_ADVISED,
                    "No change of quota was tried. " + e.getMessage(),
                    "A wait is priced by its workload's model, or else its flavor's " + NvidiaNames.PRODUCT_LABEL
                            + " or name."));
            return Optional.empty();
        }
    }

    private Optional<Recommendation> best() {
        Trial base = run(present, "");
        base.replay().findings().stream()
                .filter(it -> it.code() != Finding.Code.NEVER_ADMITTED)
                .forEach(findings::add);
        OptionalDouble availableCards = availableCards();
        double spare = availableCards.orElse(present.gpus().doubleValue())
                - present.gpus().doubleValue();
        if (spare < 0) {
            findings.add(Finding.of(
                    Finding.Code.NOT_ADVISED,
                    "The queues have a quota of " + present.gpus() + " GPUs, and only "
                            + Phrases.number(availableCards.orElseThrow())
                            + " sound cards were there for them, so a replay would promise cards that do not exist.",
                    "Bring the quotas down to the cards, or review the whole fleet that the queues use."));
            return Optional.empty();
        }
        QueueSet raised = raised(base.replay(), (int) spare);
        String more = "give them " + Texts.count((int) spare, "more GPU") + " of quota, which no quota covers now";
        Map<QueueSet, String> candidates = new LinkedHashMap<>();
        candidates.put(present, "");
        candidates.putIfAbsent(lending(present), "Let the queues borrow each other's GPUs.");
        candidates.putIfAbsent(raised, "Keep the queues as they are, but " + more + ".");
        candidates.putIfAbsent(lending(raised), "Let the queues borrow each other's GPUs, and " + more + ".");
        candidates.remove(present);
        QueueFigures before = base.replay().total();
        return candidates.entrySet().stream()
                .map(it -> run(it.getKey(), it.getValue()))
                .filter(it -> it.replay().total().neverAdmitted() <= before.neverAdmitted()
                        && it.replay().total().lostGpuTime().compareTo(before.lostGpuTime()) <= 0)
                .min(Comparator.comparing(Trial::waiting))
                .filter(it -> it.waiting().compareTo(base.waiting()) < 0
                        && Proposal.Pricer.isWorthIt(
                                hoursSaved(base, it).doubleValue(),
                                base.hours().doubleValue(),
                                input.ledger().window()))
                .map(it -> change(base, it, availableCards.isPresent()));
    }

    private static BigDecimal hoursSaved(Trial base, Trial trial) {
        return base.hours().subtract(trial.hours());
    }

    /** The cards available to the queues 95% of the time: capacity, less faulty cards and those held outside the queues. */
    private OptionalDouble availableCards() {

        if (input.causes().capacity().isEmpty()) {
            return OptionalDouble.empty();
        }
        boolean areNamed = input.diagnosis().jobs().stream()
                .anyMatch(job -> job.label("queue").isPresent());
        StepFunction.Sum sum = new StepFunction.Sum();
        input.diagnosis().jobs().stream()
                .filter(job ->
                        areNamed ? job.label("queue").isEmpty() : job.model().isPresent())
                .flatMap(job -> job.occupancies())
                .forEach(occupancy -> sum.add(
                        occupancy.span().start(),
                        occupancy.span().end(),
                        occupancy.cardShare().parts()));
        StepFunction outside = sum.build();
        double cards = QuarterHourMeans.quantile(
                input.ledger().overTime(Duration.ofMillis(QuarterHourMeans.MILLIS)).entrySet().stream()
                        .mapToDouble(step -> (step.getValue()
                                                .capacity()
                                                .orElse(GpuTime.ZERO)
                                                .partMillis()
                                                .doubleValue()
                                        - outside.integral(Span.of(step.getKey())))
                                / (double) step.getKey().duration().toMillis()),
                0.05);
        double faulty = input.causes().cause(Cause.FAULT).gpuTime().partMillis().doubleValue()
                / (double) input.ledger().window().duration().toMillis();
        return OptionalDouble.of((double) Math.round((cards - faulty) / Share.PARTS_PER_CARD));
    }

    private static List<ClusterQueue> withGpus(QueueSet queues) {
        return queues.queues().stream()
                .filter(it -> it.stopPolicy() == ClusterQueue.StopPolicy.NONE
                        && it.quotas().stream().anyMatch(QuotaAdviser::isOfGpus))
                .toList();
    }

    private static QueueSet changed(QueueSet queues, Function<ClusterQueue, ClusterQueue.Builder> change) {
        List<ClusterQueue> open = withGpus(queues);
        return QueueSet.builder()
                .from(queues)
                .queues(queues.queues().stream()
                        .map(it -> open.contains(it) ? change.apply(it).build() : it)
                        .toList())
                .build();
    }

    private static ClusterQueue.Builder withGpuQuotas(ClusterQueue queue, UnaryOperator<Quota> change) {
        return ClusterQueue.builder(queue.name())
                .from(queue)
                .quotas(queue.quotas().stream()
                        .map(it -> isOfGpus(it) ? change.apply(it) : it)
                        .toList());
    }

    /** Puts queues with no cohort into the first cohort, and removes all borrowing and lending limits on GPUs. */
    private static QueueSet lending(QueueSet queues) {
        List<ClusterQueue> open = withGpus(queues);
        String cohort =
                open.stream().flatMap(it -> it.cohort().stream()).findFirst().orElse(NEW_COHORT);
        return open.size() < 2
                ? queues
                : changed(
                        queues,
                        queue -> withGpuQuotas(queue, it -> Quota.of(it.flavor(), it.resource(), it.nominal()))
                                .cohort(queue.cohort().orElse(cohort)));
    }

    /** Shares spare cards among the queues by waiting time. Not with several flavors, as the ledger cannot tell them apart. */
    private QueueSet raised(Replay base, int spare) {
        List<ClusterQueue> open = withGpus(present);
        Map<String, QueueFigures> figures = base.byQueue();
        List<BigDecimal> waits = open.stream()
                .map(it -> Optional.ofNullable(figures.get(it.name()))
                        .map(own -> own.queuedGpuTime().hours())
                        .orElse(BigDecimal.ZERO))
                .toList();
        long kinds = open.stream()
                .flatMap(it -> it.quotas().stream())
                .filter(QuotaAdviser::isOfGpus)
                .map(it -> List.of(it.flavor(), it.resource()))
                .distinct()
                .count();
        if (kinds != 1
                || input.ledger().by("model", "cluster").size() != 1
                || waits.stream().allMatch(it -> it.signum() == 0)) {
            return present;
        }
        List<BigDecimal> shares = LargestRemainder.split(BigDecimal.valueOf(spare), waits);
        return changed(
                present,
                queue -> withGpuQuotas(queue, old -> {
                    Quota more =
                            Quota.of(old.flavor(), old.resource(), old.nominal().add(shares.get(open.indexOf(queue))));
                    Quota limited =
                            old.borrowingLimit().map(more::withBorrowingLimit).orElse(more);
                    return old.lendingLimit().map(limited::withLendingLimit).orElse(limited);
                }));
    }

    private Recommendation change(Trial base, Trial best, boolean knowsCards) {
        Map<String, QueueFigures> before = base.replay().byQueue();
        List<String> worse = best.replay().byQueue().entrySet().stream()
                .filter(it -> {
                    QueueFigures old = before.getOrDefault(it.getKey(), it.getValue());
                    return old.neverAdmitted() == 0
                            && it.getValue().queuedGpuTime().compareTo(old.queuedGpuTime()) > 0;
                })
                .map(Map.Entry::getKey)
                .toList();
        Function<Trial, String> figures = it -> Phrases.hours(it.hours().doubleValue()) + " of waiting cost "
                + Phrases.money(it.waiting())
                + (it.replay().neverAdmitted().isEmpty()
                        ? ""
                        : ", counting "
                                + Texts.count(it.replay().neverAdmitted().size(), "workload")
                                + " that would wait to the end");
        return ImmutableRecommendation.builder()
                .kind(Kind.QUOTA)
                .subject(Texts.some(
                        withGpus(present).stream().map(ClusterQueue::name).toList()))
                .summary(best.summary())
                .saving(base.waiting().minus(best.waiting()))
                .gpuTime(Proposal.timeOf(hoursSaved(base, best).doubleValue()))
                .addEvidence(
                        "In a replay of " + Texts.count(history.submissions().size(), "workload") + ", "
                                + figures.apply(base) + ". With the change, " + figures.apply(best) + ".",
                        worse.isEmpty()
                                ? "No queue waits longer."
                                : "These queues wait longer, as they lend and do not preempt: " + Texts.some(worse)
                                        + ".")
                .addAssumptions(
                        "The saving is waiting, priced as the GPUs that were asked for. It lowers no bill.",
                        "The same workloads come at the same times, and each fits on the nodes once it is admitted.")
                .addAllAssumptions(
                        knowsCards
                                ? List.of()
                                : List.of("There is a card for each GPU of quota, which this source cannot show."))
                .patch(QuotaPatch.of(present, best.queues()))
                .queues(best.queues())
                .build();
    }
}
