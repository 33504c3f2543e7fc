package io.gpuaas.allocation.live;

import io.gpuaas.metrics.dialect.ExportedLabels;
import io.gpuaas.metrics.dialect.KubeMetrics;
import io.gpuaas.metrics.measure.Calculator;
import io.gpuaas.metrics.measure.MeasureSettings;
import io.gpuaas.metrics.measure.Measures;
import io.gpuaas.metrics.series.RecordedSamples;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.party.Owner;
import io.gpuaas.model.text.Texts;
import java.math.BigDecimal;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What kube-state-metrics reports at one instant, calculated by the recording rules. */
final class KubeSnapshot {
    private static final List<String> STATE = List.of(
            KubeMetrics.ALLOCATABLE,
            KubeMetrics.NODE_LABELS,
            KubeMetrics.REQUESTS,
            KubeMetrics.PHASE,
            KubeMetrics.POD_LABELS);

    final boolean isPresent;
    final boolean hasTeams;

    /** Whether a bill could take the cards' number and model from the nodes. */
    final boolean describesNodes;

    /** The cards of each node that offers any. */
    final SortedMap<String, Double> allocatable;

    /** The cards of each Running pod that asks for any, by {@code namespace/name}. */
    final SortedMap<String, Double> requested;

    /** The Running pods that ask for a scheduler's own resources, which the exporter cannot see. */
    final SortedSet<String> onVgpus = new TreeSet<>();

    KubeSnapshot(DoctorInput input, MeasureSettings settings) {
        RecordedSamples samples = new RecordedSamples(Clock.fixed(Instant.EPOCH, ZoneOffset.UTC));
        input.samples(STATE)
                .forEach(sample -> samples.add(sample.metric(), sample.labels(), Instant.EPOCH, sample.value()));
        Calculator calculator = Calculator.of(samples);
        Measures measures = Measures.of(settings);
        isPresent = input.has(STATE);
        String team = KubeMetrics.labelFor(settings.teamLabel());
        hasTeams = input.series(KubeMetrics.POD_LABELS).anyMatch(pod -> pod.get(team) != null);
        // The rules size a partition by its exporter.
        input.originals.forEach(scrape -> settings.dialects()
                .metricsOfAccelerators()
                .forEach(metric -> scrape.samples(metric)
                        .forEach(it -> samples.add(metric, it.labels(), Instant.EPOCH, it.value()))));
        Function<String, Map<Labels, Double>> rule =
                name -> calculator.at(measures.named("gpuaas:" + name + ":cards"), Instant.EPOCH);
        allocatable = cardsBy(
                List.of(rule.apply("node_allocatable"), rule.apply("other_allocatable")),
                labels -> labels.getOrEmpty("node"));
        List<String> modelKeys = Stream.concat(
                        Stream.of(KubeMetrics.PRODUCT_KEY),
                        input.series(KubeMetrics.ALLOCATABLE)
                                .map(it -> it.getOrEmpty("resource"))
                                .distinct()
                                .flatMap(it -> settings.dialects().ofResource(it).stream())
                                .flatMap(it -> it.nodeModelLabels().stream()))
                .toList();
        describesNodes = !allocatable.isEmpty()
                && input.has(List.of(KubeMetrics.PHASE))
                && input.series(KubeMetrics.NODE_LABELS)
                        .anyMatch(node ->
                                modelKeys.stream().anyMatch(key -> node.get(KubeMetrics.labelFor(key)) != null));
        requested = cardsBy(
                List.of(rule.apply("pod_requests"), rule.apply("other_requests")),
                labels -> Owner.of(labels).toString());
        SchedulerDetection.ALL.forEach(scheduler -> onVgpus.addAll(runningWith(scheduler, input)));
    }

    /** Returns {@code namespace/name}. */
    static String podOf(Labels series) {
        return ExportedLabels.ownValue(series, "namespace") + "/" + ExportedLabels.ownValue(series, "pod");
    }

    static Set<String> runningWith(SchedulerDetection scheduler, DoctorInput input) {
        Set<String> asking = scheduler
                .resourcesIn(input, KubeMetrics.REQUESTS)
                .map(KubeSnapshot::podOf)
                .collect(Collectors.toSet());
        return input.samples(List.of(KubeMetrics.PHASE))
                .filter(it -> it.value() == 1 && it.labels().getOrEmpty("phase").equals("Running"))
                .map(it -> podOf(it.labels()))
                .filter(asking::contains)
                .collect(Collectors.toSet());
    }

    /** The exporter problems that only lose activity, since a bill takes holders and cards from kube-state-metrics. */
    Set<Finding.Code> compensatesFor(SortedSet<String> namedByExporter) {
        Set<Finding.Code> codes = EnumSet.noneOf(Finding.Code.class);
        if (!namedByExporter.containsAll(requested.keySet()) || !namedByExporter.containsAll(onVgpus)) {
            Collections.addAll(codes, Finding.Code.POD_MAPPING_OFF, Finding.Code.UNOWNED_ACTIVITY);
        }
        if (describesNodes) {
            Collections.addAll(codes, Finding.Code.NO_CARDS, Finding.Code.NODES_NOT_SCRAPED);
        }
        return codes;
    }

    private static SortedMap<String, Double> cardsBy(List<Map<Labels, Double>> rules, Function<Labels, String> name) {
        SortedMap<String, Double> cards = new TreeMap<>();
        rules.forEach(series -> series.forEach((labels, value) -> {
            if (value > 0 && Double.isFinite(value)) {
                cards.merge(name.apply(labels), value, Double::sum);
            }
        }));
        return cards;
    }

    static double total(Map<String, Double> cards) {
        return cards.values().stream().mapToDouble(Double::doubleValue).sum();
    }

    /** Returns "1 GPU" or "2.57 GPUs". */
    static String describe(Map<String, Double> cards) {
        BigDecimal rounded = Texts.rounded(BigDecimal.valueOf(total(cards)), 2);
        return Texts.grouped(rounded) + (rounded.compareTo(BigDecimal.ONE) == 0 ? " GPU" : " GPUs");
    }
}
