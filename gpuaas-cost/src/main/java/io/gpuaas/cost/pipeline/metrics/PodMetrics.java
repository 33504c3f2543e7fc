package io.gpuaas.cost.pipeline.metrics;

import io.gpuaas.cost.pipeline.metrics.FiveMinuteSums.Cell;
import io.gpuaas.cost.pipeline.metrics.StageLoad.Activity;
import io.gpuaas.cost.pipeline.metrics.StageLoad.Container;
import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.dialect.DcgmGauge;
import io.gpuaas.metrics.dialect.ExporterPods;
import io.gpuaas.metrics.exporter.Dialects;
import io.gpuaas.metrics.exporter.translate.TranslatingReader;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.metrics.series.SampleSource;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.stream.Gaps;
import io.gpuaas.metrics.stream.SeriesReader;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Window;
import io.gpuaas.model.value.Lists;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Reads cAdvisor's counters and DCGM's activity for each stage's pods, a slice at a time. */
public final class PodMetrics {
    private static final String USAGE = "container_cpu_usage_seconds_total";
    private static final String PERIODS = "container_cpu_cfs_periods_total";
    private static final String THROTTLED = "container_cpu_cfs_throttled_periods_total";
    private static final Duration MAX_WINDOW = Duration.ofDays(7);
    private static final Duration SLICE = Duration.ofHours(2);

    /** A pod's own cgroup has no container label, and repeats the sum of its containers. {@code POD} is the sandbox. */
    private static final List<LabelMatcher> CONTAINERS = List.of(
            LabelMatcher.of("container", LabelMatcher.Operator.NOT_EQUAL, ""),
            LabelMatcher.of("container", LabelMatcher.Operator.NOT_EQUAL, "POD"));

    private final SeriesReader reader;
    private final DcgmDialect dialect = new DcgmDialect(new ExporterPods(pod -> false, pod -> false));
    private final Map<Container, StagePods> owners = new HashMap<>();

    private PodMetrics(SampleReader reader, Window window) {
        this.reader = SeriesReader.of(
                reader, Gaps.DEFAULT, Lists.concat(List.of(USAGE, PERIODS, THROTTLED), DcgmGauge.allNames()), window);
    }

    /** A stage that names no pods gets an empty load. */
    public static Map<StagePods, StageLoad> read(
            List<StagePods> stages, SampleSource source, Window window, Dialects dialects) {
        List<StagePods> withPods =
                stages.stream().filter(it -> it.pods().isPresent()).toList();
        if (withPods.isEmpty()) {
            throw new BadInputException(
                    "No stage names its pods, so there are no metrics to read. Give each a namespace and pods.");
        }
        if (window.duration().compareTo(MAX_WINDOW) > 0 || window.duration().toMillis() < FiveMinuteSums.CELL_MILLIS) {
            throw new BadInputException(
                    window + " must be from 5 minutes to 7 days long. Take the hours of peak load.");
        }
        Map<StagePods, StageLoad> loads = new LinkedHashMap<>();
        stages.forEach(stage -> loads.put(stage, new StageLoad(stage.cores())));
        try (SampleReader reader = new TranslatingReader(source.open(), dialects)) {
            PodMetrics metrics = new PodMetrics(reader, window);
            for (Instant from = window.start(); from.isBefore(window.end()); from = from.plus(SLICE)) {
                Window slice = Window.of(from, from.plus(SLICE)).overlap(window).orElseThrow();
                loads.forEach((stage, load) -> metrics.add(stage, slice, load));
            }
        }
        if (loads.values().stream().allMatch(it -> it.seenSeconds() == 0)) {
            throw new SourceException(
                    "The source has neither " + USAGE + " nor GPU activity for the pods of "
                            + Texts.some(withPods.stream().map(Object::toString).toList())
                            + " in " + window
                            + ". Check the namespace and the pods' expressions, and that the kubelet's /metrics/cadvisor is scraped.");
        }
        return loads;
    }

    private void add(StagePods stage, Window slice, StageLoad load) {
        if (stage.pods().isEmpty()) {
            return;
        }
        Map<Integer, Map<Container, Cell>> usage = counter(USAGE, stage, slice, load);
        Map<Integer, Map<Container, Cell>> periods = counter(PERIODS, stage, slice, load);
        Map<Integer, Map<Container, Cell>> throttled = counter(THROTTLED, stage, slice, load);
        Stream.concat(usage.keySet().stream(), periods.keySet().stream())
                .distinct()
                .forEach(cell -> load.addCpu(
                        usage.getOrDefault(cell, Map.of()),
                        periods.getOrDefault(cell, Map.of()),
                        throttled.getOrDefault(cell, Map.of())));
        if (stage.isGpu()) {
            addActivity(stage, slice, load);
        }
    }

    private Map<Integer, Map<Container, Cell>> counter(String metric, StagePods stage, Window slice, StageLoad load) {
        Selector selector = Selector.of(
                        metric,
                        LabelMatcher.of(
                                "namespace",
                                LabelMatcher.Operator.EQUAL,
                                stage.namespace().orElseThrow()),
                        stage.pods().orElseThrow())
                .and(stage.container()
                        .map(it -> List.of(LabelMatcher.of("container", LabelMatcher.Operator.EQUAL, it)))
                        .orElse(CONTAINERS));
        FiveMinuteSums cells = new FiveMinuteSums(reader, List.of(selector), slice, Long.MAX_VALUE / 1024.0);
        load.addImpossible(cells.impossible());
        return cells.increases(labels -> Optional.of(claim(stage, labels)));
    }

    private Container claim(StagePods stage, Labels labels) {
        Container container = new Container(
                labels.getOrEmpty("cluster"),
                labels.getOrEmpty("namespace"),
                labels.getOrEmpty("pod"),
                labels.getOrEmpty("container"));
        StagePods owner = owners.computeIfAbsent(container, it -> stage);
        if (!owner.equals(stage)) {
            throw new BadInputException("The container " + Texts.excerpt(container.pod() + "/" + container.name())
                    + " is in both " + owner + " and " + stage
                    + ", so it would count twice. Narrow their pods, or give each its container.");
        }
        return container;
    }

    /** Uses the best available gauge for each card in each cell. */
    private void addActivity(StagePods stage, Window slice, StageLoad load) {
        Map<Integer, Map<String, Activity>> best = new TreeMap<>();
        String regex = stage.pods().orElseThrow().value();
        for (DcgmGauge gauge :
                Stream.of(DcgmGauge.values()).filter(DcgmGauge::showsActivity).toList()) {
            List<Selector> selectors = gauge.names().stream()
                    .flatMap(name -> DcgmDialect.placesOfPod().stream()
                            .map(label ->
                                    Selector.of(name, LabelMatcher.of(label, LabelMatcher.Operator.MATCHES, regex))))
                    .toList();
            FiveMinuteSums cells = new FiveMinuteSums(reader, selectors, slice, gauge.fullScale());
            load.addImpossible(cells.impossible());
            cells.integrals(labels -> device(stage, labels))
                    .forEach((index, devices) -> devices.forEach((device, cell) -> {
                        if (cell.seconds() > 0) {
                            double mean = Math.min(1, cell.amount / cell.seconds() / gauge.fullScale());
                            best.computeIfAbsent(index, it -> new TreeMap<>())
                                    .putIfAbsent(
                                            device.get(0),
                                            new Activity(
                                                    device.get(1).isEmpty() ? gauge.name() : device.get(1),
                                                    mean,
                                                    cell.seconds()));
                        }
                    }));
        }
        best.values().forEach(devices -> load.addGpu(devices.values()));
    }

    /** The device, and the name of any translated gauge. */
    private Optional<List<String>> device(StagePods stage, Labels labels) {
        return Optional.of(dialect.interpret(labels))
                .filter(it -> it.isHeld()
                        && stage.pods().orElseThrow().accepts(it.labels())
                        && stage.namespace().orElseThrow().equals(it.labels().get("namespace")))
                .map(it -> List.of(it.uuid() + "/" + it.instance(), it.gauge()));
    }
}
