package io.gpuaas.allocation.live;

import io.gpuaas.allocation.meter.samples.DcgmSample;
import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.dialect.DcgmSeries;
import io.gpuaas.metrics.dialect.GatewayMetrics;
import io.gpuaas.metrics.dialect.VllmMetric;
import io.gpuaas.metrics.exporter.Quantity;
import io.gpuaas.metrics.measure.MeasureSettings;
import io.gpuaas.metrics.scrape.Sample;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.value.Lists;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds labels that make a store's index, or its count of series, grow without bound. */
record LabelChecks(DoctorInput now, MeasureSettings settings, List<Finding> findings) {
    /** Kubernetes and its controllers give these a new value for each pod, job or rollout. */
    private static final Pattern PER_POD_LABEL = Pattern.compile(
            ".*(template_hash|revision_hash|controller_uid|kubernetes_io_pod_name|kubernetes_io_job_name|job_key|group_key)");

    private static final int MIN_DISTINCT_VALUES = 8;
    private static final double NEARLY_ALL = 0.9;
    private static final int MAX_REQUEST_VALUES = 100;

    void run() {
        checkPods();
        checkRequests();
        checkTenants();
    }

    private void checkPods() {
        Set<String> expected = new HashSet<>(List.of(
                "namespace",
                "pod",
                "container",
                "queue",
                "err_code",
                "err_msg",
                DcgmDialect.POD_UID_LABEL,
                DcgmDialect.SLURM_JOB));
        Stream.of(DcgmDialect.KUEUE_KEYS.stream(), Stream.of(settings.teamLabel()), settings.queueLabel().stream())
                .flatMap(Function.identity())
                .forEach(key -> expected.add(DcgmDialect.labelFor(key)));
        Map<Boolean, List<DcgmSeries>> byIsHeld =
                now.cardSamples.stream().map(DcgmSample::series).collect(Collectors.partitioningBy(DcgmSeries::isHeld));
        // A label that free cards also have comes from the node or the scrape target, not from a pod.
        byIsHeld.getOrDefault(false, List.of())
                .forEach(free -> expected.addAll(free.labels().asMap().keySet()));
        List<DcgmSeries> held = byIsHeld.getOrDefault(true, List.of());
        long holders = held.stream().map(DcgmSeries::holder).distinct().count();
        SortedMap<String, Integer> counts = countValues(held.stream().map(DcgmSeries::labels), expected);
        counts.entrySet()
                .removeIf(label -> !PER_POD_LABEL.matcher(label.getKey()).matches()
                        && label.getValue() < Math.max(MIN_DISTINCT_VALUES, NEARLY_ALL * (double) holders));
        report(
                counts,
                "The exporter attaches labels that get a new value with each pod or rollout: ",
                "Attach only the labels that you bill by, with podLabelAllowlistRegex: the Helm values set it (ExporterValues).");
    }

    private void checkRequests() {
        Set<String> expected = new HashSet<>(VllmMetric.PROCESS_LABELS);
        expected.addAll(List.of("node", settings.tenantLabel(), settings.modelLabel(), "target_model_name"));
        List<String> metrics = Lists.concat(
                VllmMetric.GENERATION_TOKENS.names(settings.vllmPrefix()),
                GatewayMetrics.OUTPUT_TOKENS,
                settings.dialects().engines().stream()
                        .flatMap(dialect -> dialect.giving(Quantity.OUTPUT_TOKENS).stream()
                                .flatMap(it -> dialect.selectorsOf(it).stream()))
                        .map(Selector::metric)
                        .toList());
        SortedMap<String, Integer> counts = countValues(
                now.originals.stream()
                        .flatMap(scrape -> metrics.stream().flatMap(it -> scrape.samples(it).stream()))
                        .map(Sample::labels),
                expected);
        counts.values().removeIf(values -> values <= MAX_REQUEST_VALUES);
        report(
                counts,
                "Engine or gateway series have labels with very many values, and each multiplies every histogram: ",
                "Keep request and user ids in logs. Stop adding these labels; dropping them when scraping would merge series.");
    }

    private void checkTenants() {
        SortedMap<String, Integer> counts =
                countValues(now.samples(GatewayMetrics.OUTPUT_TOKENS).map(Sample::labels), Set.of());
        counts.entrySet()
                .removeIf(label -> !label.getKey().equals(settings.tenantLabel())
                        || label.getValue() < GatewayMetrics.MAX_TENANTS);
        report(
                counts,
                "The Endpoint Picker counts all tenants after its first " + GatewayMetrics.MAX_TENANTS
                        + " as 'other': ",
                "Have the gateway overwrite the fairness id with a tenant's name, and bill from its access logs.");
    }

    private static SortedMap<String, Integer> countValues(Stream<Labels> series, Set<String> leftOut) {
        Map<String, Set<String>> values = new HashMap<>();
        series.distinct()
                .forEach(labels -> labels.asMap()
                        .forEach((name, value) -> values.computeIfAbsent(name, key -> new HashSet<>())
                                .add(value)));
        SortedMap<String, Integer> counts = new TreeMap<>();
        values.forEach((name, seen) -> counts.put(name, seen.size()));
        counts.keySet().removeAll(leftOut);
        return counts;
    }

    private void report(Map<String, Integer> counts, String message, String advice) {
        if (!counts.isEmpty()) {
            String labels =
                    Texts.some(counts.entrySet(), it -> it.getKey() + " (" + Texts.count(it.getValue(), "value") + ")");
            findings.add(Finding.of(Finding.Code.HIGH_CARDINALITY, message + labels + ".", advice));
        }
    }
}
