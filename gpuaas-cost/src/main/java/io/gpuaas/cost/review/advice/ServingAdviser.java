package io.gpuaas.cost.review.advice;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuaas.allocation.cause.Cause;
import io.gpuaas.allocation.cause.rules.Job;
import io.gpuaas.allocation.cause.rules.QuarterHourMeans;
import io.gpuaas.allocation.cause.rules.Reason;
import io.gpuaas.allocation.cause.rules.StepFunction;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.allocation.ledger.table.TokenRows;
import io.gpuaas.cost.review.advice.Recommendation.Kind;
import io.gpuaas.cost.review.explanation.JobQueries;
import io.gpuaas.cost.review.explanation.Phrases;
import io.gpuaas.metrics.dialect.VllmMetric;
import io.gpuaas.metrics.exporter.Quantity;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.model.quantity.Share;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Span;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongToIntFunction;
import java.util.stream.Collectors;

/** Advises autoscaling each service, or merging the deployments of one model, whichever saves more. */
record ServingAdviser(AdviceInput input, Proposal.Pricer pricer) {
    static final double MIN_OFF_PEAK = 0.1;
    private static final int SCALE_IN_SECONDS = (int) (QuarterHourMeans.MILLIS / 1000);
    private static final String PROMETHEUS = "http://prometheus-operated.monitoring.svc:9090";

    List<Proposal> proposals() {
        Map<List<Object>, List<ServingDeployment>> byModel = input.diagnosis().jobs().stream()
                .filter(job -> job.model().isPresent()
                        && !job.isContradicted()
                        && JobQueries.hoursOf(job, Cause.OFF_PEAK) >= MIN_OFF_PEAK * JobQueries.hoursOf(job))
                .flatMap(job -> ServingDeployment.of(job).stream())
                .collect(Collectors.groupingBy(
                        it -> List.of(it.job().cluster(), it.model(), JobQueries.cardModelOf(it.job())),
                        LinkedHashMap::new,
                        Collectors.toList()));
        List<Proposal> all = new ArrayList<>();
        for (List<ServingDeployment> alike : byModel.values()) {
            Map<Boolean, List<ServingDeployment>> byIsDuplicate = alike.stream()
                    .collect(Collectors.partitioningBy(it -> it.job().gpuHours(Reason.DUPLICATE::equals) > 0));
            List<ServingDeployment> duplicates = byIsDuplicate.getOrDefault(true, List.of());
            all.addAll(Proposal.better(
                    scaled(duplicates), merged(duplicates).stream().toList()));
            all.addAll(scaled(byIsDuplicate.getOrDefault(false, List.of())));
        }
        return all;
    }

    private List<Proposal> scaled(List<ServingDeployment> services) {
        return services.stream().flatMap(it -> scaled(it).stream()).toList();
    }

    /** Assumes that a replica is held for each quarter hour that needs it, start-up included, and for the next one. */
    private Optional<Proposal> scaled(ServingDeployment service) {
        Job job = service.job();
        LongToIntFunction need = cell ->
                Math.min(service.maxReplicas(), service.replicasFor(job.tokens().total(cell)));
        long[] cells = ServingDeployment.cellsServed(job);
        StepFunction.Sum freed = new StepFunction.Sum();
        for (long cell : cells) {
            int planned = Math.max(
                    service.replicasAtWork(cell),
                    Math.max(need.applyAsInt(cell), need.applyAsInt(cell - QuarterHourMeans.MILLIS)));
            free(freed, cell, ServingDeployment.cardsIn(job, cell) - planned * service.cardsPerReplica());
        }
        int minReplicas = Arrays.stream(cells).mapToInt(need).min().orElseThrow();
        DoubleSummaryStatistics load =
                Arrays.stream(cells).mapToDouble(job.tokens()::total).summaryStatistics();
        ImmutableRecommendation.Builder change = ImmutableRecommendation.builder()
                .kind(Kind.REPLICAS)
                .subject(JobQueries.nameOf(job))
                .summary("Scale " + JobQueries.nameOf(job) + " between " + minReplicas + " and "
                        + Texts.count(service.maxReplicas(), "replica") + ", at " + Texts.grouped(service.threshold())
                        + " output tokens a second each.")
                .addEvidence(
                        "Its load ran from " + Phrases.number(load.getMin()) + " to " + Phrases.number(load.getMax())
                                + " output tokens a second, on a mean of "
                                + Phrases.number(job.cards(JobQueries.spanOf(job)))
                                + " cards.",
                        Phrases.hours(JobQueries.hoursOf(job, Cause.OFF_PEAK)) + " of it were off-peak.")
                .addAssumptions(
                        service.capacityAssumed(),
                        "Load rises by under a quarter while a replica starts, and a card is free for it then.",
                        "Its Prometheus is at " + PROMETHEUS + ", and no other autoscaler has the " + service.kind()
                                + ".")
                .patch(service.workloadNote() + ShellScript.apply(scaledObject(service, minReplicas)));
        return pricer.price(change, List.of(job), freed.build());
    }

    private static void free(StepFunction.Sum freed, long cell, double cards) {
        freed.add(cell, cell + QuarterHourMeans.MILLIS, Math.round(cards * Share.PARTS_PER_CARD));
    }

    /** The service's output tokens a second, by its engine's own counter. */
    private String loadQuery(ServingDeployment service) {
        Set<String> pods = service.job()
                .occupancies()
                .map(it -> service.namespace() + "/" + it.podName())
                .collect(Collectors.toSet());
        Set<String> names = new HashSet<>();
        TokenRows.sum(
                input.ledger().data().table().tokens(),
                Span.of(input.ledger().window()),
                (key, counts) ->
                        key.dialect().filter(it -> pods.contains(key.party())).ifPresent(names::add));
        LabelMatcher namespace = LabelMatcher.of("namespace", LabelMatcher.Operator.EQUAL, service.namespace());
        LabelMatcher ofWorkload = LabelMatcher.of(
                "pod",
                LabelMatcher.Operator.MATCHES,
                LabelMatcher.anyOf("pod", List.of(service.workload())).value()
                        + "-([0-9]+(-[0-9]+)?|[a-z0-9]{6,10}-[a-z0-9]{5})");
        String others = input.dialects().engines().stream()
                .filter(it -> names.contains(it.name()))
                .flatMap(dialect ->
                        dialect.giving(Quantity.OUTPUT_TOKENS).stream().flatMap(it -> dialect.selectorsOf(it).stream()))
                .map(it -> "rate(" + it.and(List.of(namespace, ofWorkload)) + "[2m])")
                .collect(Collectors.joining(" or "));
        return others.isEmpty()
                ? "sum(max by (pod, engine) (rate(" + VllmMetric.GENERATION_TOKENS.name(VllmMetric.DEFAULT_PREFIX) + "{"
                        + namespace + ",model_name=" + Texts.quoted(service.model()) + "}[2m])))"
                : "sum(max without (job, instance, service, endpoint, prometheus_replica) (" + others + "))";
    }

    private ObjectNode scaledObject(ServingDeployment service, int minReplicas) {
        ObjectNode object = Json.object().put("apiVersion", "keda.sh/v1alpha1").put("kind", "ScaledObject");
        // Use the name that an endpoint request gives its ScaledObject, so that this one replaces it.
        object.putObject("metadata")
                .put("name", service.workload().replaceFirst("-predictor$", ""))
                .put("namespace", service.namespace());
        ObjectNode spec = object.putObject("spec");
        spec.putObject("scaleTargetRef")
                .put("apiVersion", service.kind().equals("LeaderWorkerSet") ? "leaderworkerset.x-k8s.io/v1" : "apps/v1")
                .put("kind", service.kind())
                .put("name", service.workload());
        spec.put("minReplicaCount", minReplicas).put("maxReplicaCount", service.maxReplicas());
        spec.withObject("/advanced/horizontalPodAutoscalerConfig/behavior/scaleDown")
                .put("stabilizationWindowSeconds", SCALE_IN_SECONDS);
        spec.putArray("triggers")
                .addObject()
                .put("type", "prometheus")
                .putObject("metadata")
                .put("serverAddress", PROMETHEUS)
                .put("query", loadQuery(service))
                .put("threshold", service.threshold().toPlainString());
        return object;
    }

    private static double jointPeak(List<Job> jobs, Function<Job, QuarterHourMeans> signal, long[] cells) {
        return Arrays.stream(cells)
                .mapToDouble(cell -> jobs.stream()
                        .mapToDouble(job -> signal.apply(job).total(cell))
                        .sum())
                .max()
                .orElse(0);
    }

    /** The deployment with the highest throughput takes all the load, and always has enough replicas for the peak. */
    private Optional<Proposal> merged(List<ServingDeployment> services) {
        if (services.size() < 2) {
            return Optional.empty();
        }
        ServingDeployment host = Collections.max(services, Comparator.comparingDouble(ServingDeployment::tokens));
        List<Job> jobs = services.stream().map(ServingDeployment::job).toList();
        long[] cells = jobs.stream()
                .flatMapToLong(job -> job.activity().cells())
                .distinct()
                .toArray();
        double peak = jointPeak(jobs, Job::tokens, cells);
        double peakBusyCards = jointPeak(jobs, Job::activity, cells);
        int replicas = Math.max(host.replicasFor(peak), (int) Math.ceil(peakBusyCards / host.cardsPerReplica()));
        StepFunction.Sum freed = new StepFunction.Sum();
        for (long cell : cells) {
            free(
                    freed,
                    cell,
                    jobs.stream()
                                    .mapToDouble(job -> ServingDeployment.cardsIn(job, cell))
                                    .sum()
                            - replicas * host.cardsPerReplica());
        }
        List<ServingDeployment> others =
                services.stream().filter(it -> !it.equals(host)).toList();
        return pricer.price(
                ImmutableRecommendation.builder()
                        .kind(Kind.MERGE)
                        .subject(host.model())
                        .summary("Serve " + host.model() + " from " + Texts.count(replicas, "replica") + " of "
                                + JobQueries.nameOf(host.job()) + ", in place of " + services.size() + " deployments.")
                        .addAllEvidence(jobs.stream()
                                .map(job -> JobQueries.nameOf(job) + " held " + Phrases.hours(JobQueries.hoursOf(job))
                                        + " at "
                                        + Phrases.percent(job.activity().mean()) + " activity.")
                                .toList())
                        .addEvidence("Together they peaked at " + Phrases.number(peak) + " output tokens a second.")
                        .addAssumptions(
                                host.capacityAssumed(),
                                "One name means the same weights and settings, and the teams may share an endpoint.")
                        .patch(host.scaleTo(replicas)
                                + ShellScript.comment("Route all requests for " + host.model() + " to "
                                        + JobQueries.nameOf(host.job()) + " at the gateway, and then:")
                                + others.stream().map(it -> it.scaleTo(0)).collect(Collectors.joining())),
                jobs,
                freed.build());
    }
}
