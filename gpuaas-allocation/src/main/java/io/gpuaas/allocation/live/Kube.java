package io.gpuaas.allocation.live;

import io.gpuaas.metrics.dialect.KubeMetrics;
import io.gpuaas.metrics.measure.Calculator;
import io.gpuaas.metrics.measure.MeasureSettings;
import io.gpuaas.metrics.measure.Measures;
import io.gpuaas.metrics.series.RecordedSamples;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.internal.Texts;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;

/** What kube-state-metrics and Kueue say, to hold against the exporter. */
final class Kube {
    private static final List<String> STATE = List.of(
            KubeMetrics.ALLOCATABLE,
            KubeMetrics.NODE_LABELS,
            KubeMetrics.REQUESTS,
            KubeMetrics.PHASE,
            KubeMetrics.POD_LABELS);

    /** Shares of MIG cards are sums of sevenths, with their rounding errors. */
    private static final double SLACK = 1e-6;

    final boolean isPresent;
    final double allocatable;
    final double requested;
    final boolean hasTeams;

    private final Moment now;

    Kube(Moment now, MeasureSettings settings) {
        this.now = now;
        RecordedSamples samples = new RecordedSamples(Clock.fixed(Instant.EPOCH, ZoneOffset.UTC));
        now.samples(STATE)
                .forEach(sample -> samples.add(sample.metric(), sample.labels(), Instant.EPOCH, sample.value()));
        Calculator calculator = Calculator.on(samples);
        Measures measures = Measures.of(settings);
        isPresent = now.has(STATE);
        allocatable = calculator.at(measures.allocatableCards(), Instant.EPOCH).orElse(0);
        requested = calculator.at(measures.requestedCards(), Instant.EPOCH).orElse(0);
        String team = KubeMetrics.labelFor(settings.teamLabel());
        hasTeams = now.samples(List.of(KubeMetrics.POD_LABELS))
                .anyMatch(pod -> pod.labels().get(team) != null);
    }

    List<Finding> findings() {
        List<Finding> findings = new ArrayList<>();
        int cards = now.snapshot.cards();
        if (cards > 0 && allocatable > cards + SLACK) {
            findings.add(Finding.of(
                    Finding.Code.CARD_COUNTS_DIFFER,
                    "Kubernetes offers " + describe(allocatable) + ", but the exporters report "
                            + Texts.count(cards, "card")
                            + ". Either some nodes are not scraped, and go unbilled, or replicas or MIG instances pass for cards.",
                    "Check that dcgm-exporter is scraped on each GPU node. If cards are shared, start kube-state-metrics with"
                            + " --metric-labels-allowlist=nodes=[" + KubeMetrics.PRODUCT_KEY + ","
                            + KubeMetrics.REPLICAS_KEY + "]."));
        }
        if (now.has(List.of(KubeMetrics.KUEUE_BUILD, KubeMetrics.KUEUE_PENDING))
                && !now.has(List.of(KubeMetrics.KUEUE_QUOTA))) {
            findings.add(Finding.of(
                    Finding.Code.KUEUE_QUOTA_METRICS_OFF,
                    "Kueue runs, but " + KubeMetrics.KUEUE_QUOTA + " is missing, so quota use cannot be shown.",
                    "Set metrics.enableClusterQueueResources: true in Kueue's configuration."));
        }
        return findings;
    }

    static String describe(double gpus) {
        BigDecimal rounded = Texts.trimmed(
                BigDecimal.valueOf(Double.isFinite(gpus) ? gpus : 0).setScale(2, RoundingMode.HALF_EVEN));
        return Texts.grouped(rounded) + (rounded.compareTo(BigDecimal.ONE) == 0 ? " GPU" : " GPUs");
    }
}
