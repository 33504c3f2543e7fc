package io.gpuaas.cost.review.advice;

import io.gpuaas.allocation.cause.Cause;
import io.gpuaas.allocation.cause.rules.Job;
import io.gpuaas.allocation.io.FindingTable;
import io.gpuaas.allocation.ledger.Usage;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.review.advice.Recommendation.Kind;
import io.gpuaas.cost.review.explanation.CauseBreakdown;
import io.gpuaas.cost.review.explanation.JobQueries;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Currency;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Predicate;

/** Runs all advisers, so that no GPU time is saved twice, and ranks their changes by saving. Immutable. */
public final class RankedChanges {
    private final AdviceInput input;
    private final Usage usage;
    private final List<Recommendation> changes;
    private final List<Finding> findings;

    public RankedChanges(AdviceInput input) {
        this.input = input;
        this.usage = input.usage();
        List<Finding> found = new ArrayList<>(input.causes().findings());
        Proposal.Pricer pricer = new Proposal.Pricer(input);
        List<Proposal> freeing = new ArrayList<>(new ServingAdviser(input, pricer).proposals());
        freeing.addAll(new ParkedAdviser(input, pricer).proposals());
        Optional<Recommendation> quota = QuotaAdviser.advise(input, found);
        List<Recommendation> all = new ArrayList<>();
        freeing.forEach(it -> all.add(it.change()));
        // The quota replay assumes that all cards stay, so do not also advise giving some up.
        quota.ifPresentOrElse(all::add, () -> all.addAll(new CapacityAdviser(input, freeing).changes()));
        all.sort(Comparator.comparing(Recommendation::saving).reversed().thenComparing(Recommendation::subject));
        this.changes = List.copyOf(all);
        noteUnadvised(found);
        this.findings = FindingTable.largestFirst(found.stream().distinct().toList());
    }

    private void noteUnadvised(List<Finding> found) {
        CauseBreakdown explanation = input.causes();
        if ((input.history().isEmpty() || input.queues().isEmpty())
                && explanation.causes().stream()
                        .anyMatch(it -> it.cause() == Cause.QUOTA
                                && it.points()
                                        .filter(points -> points.doubleValue() >= 1)
                                        .isPresent())) {
            found.add(Finding.of(
                    Finding.Code.NOT_ADVISED,
                    explanation.cause(Cause.QUOTA).gpuTime()
                            + " were free while workloads waited on quota, and no change is advised without a replay.",
                    "Give the workloads and queues (Review.Builder.history)."));
        }
        List<String> contradicted = namesOf(Job::isContradicted);
        if (!contradicted.isEmpty()) {
            found.add(Finding.of(
                    Finding.Code.NOT_ADVISED,
                    "GPU_UTIL contradicts the ledger's activity of " + Texts.some(contradicted)
                            + ", so no change is advised for them, and U and E are off.",
                    "If an earlier release saved the ledger, meter this time again."));
        }
        List<String> unsized = namesOf(
                job -> JobQueries.hoursOf(job, Cause.OFF_PEAK) > ServingAdviser.MIN_OFF_PEAK * JobQueries.hoursOf(job)
                        && ServingDeployment.of(job).isEmpty());
        if (!unsized.isEmpty()) {
            found.add(Finding.of(
                    Finding.Code.NOT_ADVISED,
                    "These were often off-peak, and have no output tokens that follow their load, or have a prefill pool: "
                            + Texts.some(unsized) + ".",
                    "Scrape vLLM. Size other services, and separate pools, with Scaling."));
        }
    }

    private List<String> namesOf(Predicate<Job> wanted) {
        return input.diagnosis().jobs().stream()
                .filter(wanted)
                .map(job -> Texts.excerpt(JobQueries.nameOf(job)))
                .toList();
    }

    public List<Recommendation> changes() {
        return changes;
    }

    public List<Finding> findings() {
        return findings;
    }

    /** Leaves out quota changes, which save waiting and lower no bill. */
    public static Money savingOf(List<Recommendation> changes, Currency currency) {
        return Sums.of(
                currency, changes.stream().filter(it -> it.kind() != Kind.QUOTA).toList(), Recommendation::saving);
    }

    /** A, U and E with all changes made and the same work done. */
    public List<OptionalDouble> promised() {
        double freed = changes.stream()
                .filter(it -> it.kind() != Kind.QUOTA && it.kind() != Kind.CAPACITY)
                .mapToDouble(it -> hours(it.gpuTime()))
                .sum();
        double givenUp = changes.stream()
                .filter(it -> it.kind() == Kind.CAPACITY)
                .mapToDouble(this::observedHoursOf)
                .sum();
        double observed = hours(
                usage.capacity().orElse(GpuTime.ZERO).minus(usage.unobserved().orElse(GpuTime.ZERO)));
        double held = 1 - freed / hours(usage.allocated());
        double kept = 1 - givenUp / observed;
        return List.of(
                times(usage.allocation(), held / kept),
                times(usage.utilization(), 1 / held),
                times(usage.effective(), 1 / kept));
    }

    /** A and E count only observed time. Released cards are assumed to have their model's average share of scrape gaps. */
    private double observedHoursOf(Recommendation givingUp) {
        Usage model = input.ledger().where("model", givingUp.subject()).usage();
        double all = hours(givingUp.gpuTime());
        double unobserved = hours(model.unobserved().orElseThrow());
        double partInGaps =
                (unobserved + hours(model.estimated())) / hours(model.capacity().orElseThrow());
        return all - Math.min(unobserved, Math.max(0, all) * partInGaps);
    }

    private static double hours(GpuTime time) {
        return time.hours().doubleValue();
    }

    private static OptionalDouble times(OptionalDouble ratio, double factor) {
        return Double.isFinite(factor)
                ? ratio.stream().map(it -> Math.min(1, it * factor)).findFirst()
                : ratio;
    }
}
