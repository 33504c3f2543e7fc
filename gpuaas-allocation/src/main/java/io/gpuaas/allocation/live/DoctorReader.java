package io.gpuaas.allocation.live;

import io.gpuaas.metrics.dialect.DcgmGauge;
import io.gpuaas.metrics.dialect.GatewayMetrics;
import io.gpuaas.metrics.dialect.KubeMetrics;
import io.gpuaas.metrics.dialect.Schedulers;
import io.gpuaas.metrics.dialect.UnreadExporters;
import io.gpuaas.metrics.dialect.VllmMetric;
import io.gpuaas.metrics.exporter.Quantity;
import io.gpuaas.metrics.measure.MeasureSettings;
import io.gpuaas.metrics.promql.Evaluation;
import io.gpuaas.metrics.promql.Expr;
import io.gpuaas.metrics.promql.Semantics;
import io.gpuaas.metrics.promql.Steps;
import io.gpuaas.metrics.scrape.Sample;
import io.gpuaas.metrics.scrape.Scrape;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.model.time.Window;
import io.gpuaas.model.value.Lists;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Stream;

/** Reads from a store the few series that the doctor looks at. */
final class DoctorReader {
    private static final Duration LOOKBACK = Duration.ofMinutes(5);
    private static final List<Selector> PODS = List.of(
            Selector.of(KubeMetrics.REQUESTS, KubeMetrics.EXTENDED),
            Selector.of(KubeMetrics.PHASE, KubeMetrics.RUNNING));

    private final SampleReader reader;
    private final MeasureSettings settings;

    /** The series of the exporters of accelerators, as the store has them. */
    private final List<Selector> cards;

    private final List<Selector> ofEngines = new ArrayList<>();

    DoctorReader(SampleReader reader, MeasureSettings settings, Instant time) {
        this.reader = reader;
        this.settings = settings;
        Window month = monthBefore(time);
        this.cards = Lists.concat(
                selecting(DcgmGauge.dcgmNames()),
                present(selecting(settings.dialects().metricsOfAccelerators()), month));
        ofEngines.addAll(present(
                settings.dialects().engines().stream()
                        .flatMap(dialect -> Stream.of(Quantity.OUTPUT_TOKENS, Quantity.WAITING_REQUESTS)
                                .flatMap(it -> dialect.giving(it).stream())
                                .flatMap(it -> dialect.selectorsOf(it).stream()))
                        .toList(),
                month));
    }

    private List<Selector> present(List<Selector> selectors, Window window) {
        Set<String> names = selectors.isEmpty()
                ? Set.of()
                : reader.labelValues(
                        Selector.NAME_LABEL,
                        selectors.stream()
                                .map(Selector::metric)
                                .distinct()
                                .map(Selector::of)
                                .toList(),
                        window);
        return selectors.stream().filter(it -> names.contains(it.metric())).toList();
    }

    private static Window monthBefore(Instant time) {
        return Window.of(time.minus(Duration.ofDays(RetentionCheck.MAX_DAYS + 1)), time.plusMillis(1));
    }

    Scrape cardsAndPods(Instant time) {
        Selector inGroups = Selector.of(
                KubeMetrics.POD_LABELS,
                LabelMatcher.of(
                        KubeMetrics.labelFor(Schedulers.KAI.groupLabel()), LabelMatcher.Operator.NOT_EQUAL, ""));
        return current(Lists.concat(cards, PODS, List.of(inGroups), QueueUsageCheck.SELECTORS), time);
    }

    Scrape allLayers(Instant time) {
        List<String> names = Lists.concat(
                VllmMetric.GENERATION_TOKENS.names(settings.vllmPrefix()),
                GatewayMetrics.OUTPUT_TOKENS,
                GatewayMetrics.READY_ENDPOINTS,
                List.of(KubeMetrics.ALLOCATABLE, KubeMetrics.NODE_LABELS, KubeMetrics.NODE_ANNOTATIONS),
                List.of(KubeMetrics.POD_INFO, KubeMetrics.POD_LABELS, KubeMetrics.POD_ANNOTATIONS),
                List.of(
                        KubeMetrics.KUEUE_BUILD,
                        KubeMetrics.KUEUE_PENDING,
                        KubeMetrics.KUEUE_QUOTA,
                        KubeMetrics.KUEUE_USAGE,
                        KubeMetrics.KUEUE_LOCAL_USAGE));
        List<Selector> signs = SchedulerDetection.ALL.stream()
                .flatMap(SchedulerDetection::selectors)
                .toList();
        return current(
                Lists.concat(
                        cards,
                        PODS,
                        selecting(names),
                        signs,
                        ofEngines,
                        present(selecting(UnreadExporters.METRICS.keySet()), monthBefore(time))),
                time);
    }

    /** The age in whole days of the oldest card samples, up to a little over a month. Empty if under a day. */
    OptionalInt daysOfSamplesBefore(Instant time) {

        Set<String> names = reader.labelValues(Selector.NAME_LABEL, cards, monthBefore(time));
        for (int days = RetentionCheck.MAX_DAYS; days > 0; days--) {
            Instant then = time.minus(Duration.ofDays(days));
            if (!current(selecting(names), then).samples().isEmpty()) {
                return OptionalInt.of(days);
            }
        }
        return OptionalInt.empty();
    }

    private static List<Selector> selecting(Collection<String> metrics) {
        return metrics.stream().map(Selector::of).toList();
    }

    private Scrape current(List<Selector> selectors, Instant time) {
        Evaluation evaluation = new Evaluation(
                reader, selector -> true, Semantics.NEWEST, LOOKBACK, new Steps(time.toEpochMilli(), 1, 1));
        List<Sample> samples = new ArrayList<>();
        selectors.forEach(selector -> evaluation
                .of(Expr.select(selector.and(settings.matchers())))
                .at(0)
                .forEach((labels, value) -> samples.add(Sample.of(selector.metric(), labels, value))));
        return Scrape.of(reader.toString(), samples);
    }
}
