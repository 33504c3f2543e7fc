package io.gpuaas.cost.review;

import io.gpuaas.allocation.cause.Cause;
import io.gpuaas.allocation.cause.rules.Job;
import io.gpuaas.allocation.cause.rules.QuarterHourMeans;
import io.gpuaas.allocation.cause.rules.Reason;
import io.gpuaas.allocation.ledger.table.LedgerData;
import io.gpuaas.allocation.ledger.tokens.ModelTokens;
import io.gpuaas.allocation.ledger.tokens.ServedModels;
import io.gpuaas.cost.review.explanation.JobQueries;
import io.gpuaas.cost.review.explanation.Phrases;
import io.gpuaas.metrics.dialect.KubeMetrics;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.quantity.Tokens;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Span;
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

/** Evaluates each acceptance check against a review's data. */
record CheckEvaluator(Review review) {
    private static final double MAX_PARKED = 0.02;

    /** Checks on "all" GPU time tolerate this much, for pods whose labels were scraped late. */
    private static final double MAX_MISSING = 0.001;

    private static final double MAX_BYPASSED = 0.03;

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
                            + Phrases.duration(QuarterHourMeans.quantile(Arrays.stream(waits), 0.5)) + ", and its p95 "
                            + Phrases.duration(QuarterHourMeans.quantile(Arrays.stream(waits), 0.95)) + ".");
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
                        parked <= MAX_PARKED * measured,
                        Phrases.hours(parked) + " were parked, " + Phrases.percent(parked / measured)
                                + " of the measured time that was held. The limit is 2%.");
    }

    private CheckLine queued(Check check) {
        // A mostly parked holder of several cards is probably a notebook, not training.
        Predicate<Job> trains =
                job -> job.isTraining() && JobQueries.hoursOf(job, Cause.PARKED) < JobQueries.hoursOf(job) / 2;
        double training = hours(trains, any -> true);
        List<String> labels = Stream.of("queue", "partition", "hpc_job")
                .filter(label -> review.ledger.dimensions().contains(label))
                .toList();
        Predicate<Job> isQueued =
                job -> labels.stream().anyMatch(label -> job.label(label).isPresent());
        if (training == 0 || review.diagnosis.jobs().stream().noneMatch(isQueued)) {
            return unknown(
                    check,
                    training == 0
                            ? "No training was seen."
                            : "No holder has a queue label. Expose Kueue's labels on pods.");
        }
        Predicate<Job> unqueued = trains.and(isQueued.negate());
        double outside = hours(unqueued, any -> true);
        return CheckLine.of(
                check,
                outside <= MAX_MISSING * training,
                Phrases.hours(outside) + " of " + Phrases.number(training) + " in training had no queue"
                        + namesOf(unqueued) + ".");
    }

    private String namesOf(Predicate<Job> wanted) {
        List<String> names = review.diagnosis.jobs().stream()
                .filter(wanted)
                .map(job -> Map.entry(Texts.excerpt(JobQueries.nameOf(job)), JobQueries.hoursOf(job)))
                .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
                .map(Map.Entry::getKey)
                .filter(name -> !name.isEmpty())
                .toList();
        return names.isEmpty() ? "" : ": " + Texts.some(names);
    }

    private CheckLine gated(Check check) {
        LedgerData data = review.ledger.data();
        Span window = Span.of(data.window());
        UnaryOperator<String> asNamed = UnaryOperator.identity();
        Map<String, ModelTokens> models = data.table().tokens().isEmpty()
                ? Map.of()
                : ModelTokens.of(data.table(), window, new ServedModels(data.table(), window, asNamed), asNamed);
        Map<String, Double> gaps = new TreeMap<>();
        models.forEach((model, tokens) -> tokens.engine()
                .filter(it -> it.output() > 0)
                .ifPresent(engine -> {
                    long logged = tokens.tenants().values().stream()
                            .mapToLong(Tokens::output)
                            .sum();
                    gaps.put(model, 1 - (double) (logged + tokens.unlogged()) / (double) engine.output());
                }));
        if (gaps.isEmpty()
                || models.values().stream().allMatch(it -> it.tenants().isEmpty())) {
            return unknown(
                    check,
                    gaps.isEmpty()
                            ? "No engine's tokens were counted."
                            : "It needs the gateway's tokens: scrape the Endpoint Picker, or give its access logs.");
        }
        List<String> bypassed = gaps.entrySet().stream()
                .filter(it -> it.getValue() > MAX_BYPASSED)
                .map(it -> Phrases.percent(it.getValue()) + " of " + Texts.excerpt(it.getKey()))
                .toList();
        return CheckLine.of(
                check,
                bypassed.isEmpty(),
                bypassed.isEmpty()
                        ? "The gateway missed at most " + Phrases.percent(Math.max(0, Collections.max(gaps.values())))
                                + " of any model's output tokens. The limit is 3%."
                        : "The gateway missed these output tokens: " + Texts.some(bypassed) + ". The limit is 3%.");
    }

    private CheckLine owned(Check check) {
        double held = review.usage.allocated().hours().doubleValue();
        double teamless =
                review.ledger.where("team", "").usage().allocated().hours().doubleValue();
        boolean worksUnowned = review.findings.stream().anyMatch(it -> it.code() == Finding.Code.UNOWNED_ACTIVITY);
        return held == 0 && !worksUnowned
                ? unknown(check, "Nothing was held.")
                : CheckLine.of(
                        check,
                        teamless <= MAX_MISSING * held && !worksUnowned,
                        Phrases.hours(teamless) + " of " + Phrases.number(held) + " held had no team"
                                + namesOf(
                                        job -> teamless > 0 && job.label("team").isEmpty()) + "."
                                + (worksUnowned ? " Some cards worked while nobody was seen to hold them." : ""));
    }
}
