package io.gpuaas.cost.review;

import io.gpuaas.allocation.cause.Cause;
import io.gpuaas.allocation.diagnosis.Job;
import io.gpuaas.allocation.diagnosis.Reason;
import io.gpuaas.allocation.serving.ModelTokens;
import io.gpuaas.allocation.serving.Replicas;
import io.gpuaas.allocation.signal.Cells;
import io.gpuaas.allocation.store.Contents;
import io.gpuaas.allocation.store.Ledgers;
import io.gpuaas.allocation.store.Span;
import io.gpuaas.metrics.dialect.KubeMetrics;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.internal.Texts;
import io.gpuaas.model.quantity.Tokens;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Measures each acceptance check. */
record Checks(Review review) {
    private static final double MOST_PARKED = 0.02;

    /** "All" leaves room for a pod whose labels were scraped late. */
    private static final double MOST_MISSING = 0.001;

    private static final double MOST_BYPASSED = 0.03;

    CheckLine measure(Check check) {
        return switch (check) {
            case TIME_TO_FIRST_GPU -> timeToFirstGpu(check);
            case NO_CLUSTER_RIGHTS -> unknown(check, "No metric shows it. Check who may create pods, and attest it.");
            case RESERVED_BUT_IDLE -> parked(check);
            case TRAINING_QUEUED -> queued(check);
            case INFERENCE_GATED -> gated(check);
            case ALL_OWNED -> owned(check);
            case TEMPLATES_REVIEWED ->
                unknown(check, "No metric shows it. Check the repository's branch protection, and attest it.");
        };
    }

    private static CheckLine unknown(Check check, String why) {
        return CheckLine.of(check, CheckLine.Verdict.NOT_MEASURABLE, why);
    }

    private CheckLine timeToFirstGpu(Check check) {
        Span window = Span.of(review.ledger.window());
        double[] waits = review.history.stream()
                .flatMap(it -> it.submissions().stream())
                .filter(it -> window.contains(it.submitted().toEpochMilli()))
                .flatMap(it -> it.start().map(start -> Duration.between(it.submitted(), start)).stream())
                .mapToDouble(it -> (double) it.toMillis())
                .toArray();
        if (waits.length > 0) {
            return CheckLine.of(
                    check,
                    true,
                    "Over " + Texts.count(waits.length, "workload") + " its median is "
                            + Words.duration(Cells.quantile(Arrays.stream(waits), 0.5)) + ", and its p95 "
                            + Words.duration(Cells.quantile(Arrays.stream(waits), 0.95)) + ".");
        }
        if (review.diagnosis.has(KubeMetrics.KUEUE_WAITS)) {
            return CheckLine.of(check, true, "The store has kueue_admission_wait_time_seconds.");
        }
        return review.diagnosis.hasSignals() && review.history.isEmpty()
                ? CheckLine.of(
                        check,
                        false,
                        "The store has no kueue_admission_wait_time_seconds, and no history of workloads was given.")
                : unknown(
                        check,
                        "It needs Kueue's metrics, or a history of the workloads that were submitted in the window.");
    }

    private double hours(Predicate<Job> jobs, Predicate<Reason> reasons) {
        return review.diagnosis.jobs().stream()
                .filter(jobs)
                .mapToDouble(job -> job.gpuHours(reasons))
                .sum();
    }

    private CheckLine parked(Check check) {
        double measured = hours(job -> true, it -> !it.isUnmeasured());
        double parked = hours(job -> true, it -> it.cause() == Cause.PARKED);
        return measured <= hours(job -> true, any -> true) / 2
                ? unknown(check, "It needs an activity reading for most of the held time.")
                : CheckLine.of(
                        check,
                        parked <= MOST_PARKED * measured,
                        Words.hours(parked) + " were parked, " + Words.percent(parked / measured)
                                + " of the measured time that was held. The limit is 2%.");
    }

    private static boolean isQueued(Job job) {
        return Stream.of("queue", "partition", "hpc_job")
                .anyMatch(label -> job.label(label).isPresent());
    }

    private CheckLine queued(Check check) {
        // A notebook may hold several cards, and is not training for that.
        Predicate<Job> trains = job -> job.isTraining() && Jobs.hoursOf(job, Cause.PARKED) < Jobs.hoursOf(job) / 2;
        double training = hours(trains, any -> true);
        if (training == 0 || review.diagnosis.jobs().stream().noneMatch(Checks::isQueued)) {
            return unknown(
                    check,
                    training == 0
                            ? "No training was seen."
                            : "No holder has a queue label. Expose Kueue's labels on pods.");
        }
        Predicate<Job> unqueued = trains.and(job -> !isQueued(job));
        double outside = hours(unqueued, any -> true);
        return CheckLine.of(
                check,
                outside <= MOST_MISSING * training,
                Words.hours(outside) + " of " + Words.number(training) + " in training had no queue" + namesOf(unqueued)
                        + ".");
    }

    private String namesOf(Predicate<Job> wanted) {
        List<String> names = review.diagnosis.jobs().stream()
                .filter(wanted)
                .sorted(Comparator.comparingDouble((Job job) -> Jobs.hoursOf(job))
                        .reversed())
                .map(job -> Texts.excerpt(Jobs.nameOf(job)))
                .filter(name -> !name.isEmpty())
                .toList();
        return names.isEmpty() ? "" : ": " + Texts.some(names);
    }

    private CheckLine gated(Check check) {
        Contents contents = Ledgers.contentsOf(review.ledger);
        Span window = Span.of(contents.window());
        UnaryOperator<String> asNamed = UnaryOperator.identity();
        Map<String, ModelTokens> models =
                ModelTokens.of(contents.books(), window, new Replicas(contents.books(), window, asNamed), asNamed);
        Map<String, Double> gaps = new TreeMap<>();
        models.forEach((model, tokens) -> tokens.engine()
                .filter(it -> it.output() > 0)
                .ifPresent(engine -> gaps.put(
                        model,
                        1
                                - (double) (tokens.tenants().values().stream()
                                                        .mapToLong(Tokens::output)
                                                        .sum()
                                                + tokens.unlogged())
                                        / (double) engine.output())));
        if (gaps.isEmpty()
                || models.values().stream().allMatch(it -> it.tenants().isEmpty())) {
            return unknown(
                    check,
                    gaps.isEmpty()
                            ? "No engine's tokens were counted."
                            : "It needs the gateway's tokens: scrape the Endpoint Picker, or give its access logs.");
        }
        List<String> bypassed = gaps.entrySet().stream()
                .filter(it -> it.getValue() > MOST_BYPASSED)
                .map(it -> Words.percent(it.getValue()) + " of " + Texts.excerpt(it.getKey()))
                .toList();
        return CheckLine.of(
                check,
                bypassed.isEmpty(),
                bypassed.isEmpty()
                        ? "The gateway missed at most " + Words.percent(Math.max(0, Collections.max(gaps.values())))
                                + " of any model's output tokens. The limit is 3%."
                        : "The gateway missed these output tokens: " + Texts.some(bypassed) + ". The limit is 3%.");
    }

    private CheckLine owned(Check check) {
        double held = review.ledger.usage().allocated().hours().doubleValue();
        double teamless =
                review.ledger.where("team", "").usage().allocated().hours().doubleValue();
        boolean worksUnowned = review.findings.stream().anyMatch(it -> it.code() == Finding.Code.UNOWNED_ACTIVITY);
        return held == 0 && !worksUnowned
                ? unknown(check, "Nothing was held.")
                : CheckLine.of(
                        check,
                        teamless <= MOST_MISSING * held && !worksUnowned,
                        Words.hours(teamless) + " of " + Words.number(held) + " held had no team"
                                + namesOf(job -> job.label("team").isEmpty() && teamless > 0) + "."
                                + (worksUnowned ? " Some cards worked while nobody was seen to hold them." : ""));
    }
}
