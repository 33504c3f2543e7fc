package io.gpuaas.cli.demo;

import io.gpuaas.cost.rate.Rate;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.metrics.series.SampleSource;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.series.SeriesSink;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Window;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * The {@code SM_ACTIVE} samples of 64 H100s, scraped every 30 seconds, as four teams use them, and the serving team's tokens. The month repeats, so
 * any window has samples.
 */
public final class ReferenceMonth implements SampleSource {
    private static final String MODEL = "NVIDIA H100 80GB HBM3";

    public static final Window WINDOW = Window.month("2026-09");
    public static final RateCard RATES = RateCard.of(Rate.of(MODEL, "USD 2.50"));

    private static final String GAUGE = "DCGM_FI_PROF_SM_ACTIVE";
    private static final long INTERVAL = 30_000;
    private static final int CARDS_A_NODE = 8;

    /** The schedule of each card. */
    private final List<Schedule> cards = Stream.of(
                    new Schedule("serving", "chat", 16, 4, 720, 720, 0, 0.30),
                    new Schedule("serving", "chat-peak", 4, 4, 24, 4, 12, 0.30),
                    new Schedule("training-a", "pretrain", 20, 4, 360, 311, 20, 0.60),
                    new Schedule("training-b", "finetune", 16, 8, 90, 76, 6, 0.50),
                    new Schedule("dev", "notebook", 8, 1, 28, 25, 3, 0.04))
            .flatMap(schedule -> Collections.nCopies(schedule.cards(), schedule).stream())
            .toList();

    @Override
    public SampleReader open() {
        return new SampleReader() {
            @Override
            public void read(Selector selector, Window window, SeriesSink sink) {
                forEachSeries(
                        selector, window, (labels, schedule, stint) -> send(labels, schedule, stint, window, sink));
                forEachCounter(
                        selector,
                        window,
                        (labels, perSecond, stint) -> ReferenceTokens.send(labels, perSecond, stint, window, sink));
            }

            @Override
            public Set<String> labelValues(String label, List<Selector> selectors, Window window) {
                Set<String> values = new TreeSet<>();
                selectors.forEach(selector -> forEachSeries(
                        selector,
                        window,
                        (labels, schedule, stint) ->
                                Optional.ofNullable(labels.get(label)).ifPresent(values::add)));
                selectors.forEach(selector -> forEachCounter(
                        selector,
                        window,
                        (labels, perSecond, stint) ->
                                Optional.ofNullable(labels.get(label)).ifPresent(values::add)));
                return values;
            }

            @Override
            public Instant now() {
                return Instant.ofEpochMilli(Long.MAX_VALUE / 2);
            }
        };
    }

    private interface Visitor {
        void visit(Labels labels, Schedule schedule, Schedule.Stint stint);
    }

    private interface CounterVisitor {
        void visit(Labels labels, int perSecond, Schedule.Stint stint);
    }

    /** A run's last sample is at its end, so the run before the window counts too. */
    private void forEachCounter(Selector selector, Window window, CounterVisitor visitor) {
        for (int card = 0;
                cards.get(card).team().equals("serving");
                card += cards.get(card).cardsAPod()) {
            Schedule schedule = cards.get(card);
            for (long time = window.start().toEpochMilli() - 1;
                    time < window.end().toEpochMilli();
                    time = schedule.stintAt(time).end()) {
                Schedule.Stint stint = schedule.stintAt(time);
                Labels pod = Labels.of(
                        "namespace",
                        "serving",
                        "pod",
                        labels(card, schedule, stint).getOrEmpty("pod"),
                        "instance",
                        "run-" + stint.start());
                ReferenceTokens.forEachSeries(selector.metric(), pod, (labels, perSecond) -> {
                    if (stint.isHeld() && selector.matchers().stream().allMatch(matcher -> matcher.accepts(labels))) {
                        visitor.visit(labels, perSecond, stint);
                    }
                });
            }
        }
    }

    private void forEachSeries(Selector selector, Window window, Visitor visitor) {
        for (int card = 0; card < cards.size() && selector.metric().equals(GAUGE); card++) {
            Schedule schedule = cards.get(card);
            for (long time = window.start().toEpochMilli(); time < window.end().toEpochMilli(); ) {
                Schedule.Stint stint = schedule.stintAt(time);
                Labels labels = labels(card, schedule, stint);
                if (selector.matchers().stream().allMatch(matcher -> matcher.accepts(labels))) {
                    visitor.visit(labels, schedule, stint);
                }
                time = stint.end();
            }
        }
    }

    private Labels labels(int card, Schedule schedule, Schedule.Stint stint) {
        Map<String, String> labels = new HashMap<>(Map.of(
                Selector.NAME_LABEL,
                GAUGE,
                "UUID",
                "GPU-" + (card < 10 ? "0" : "") + card,
                "modelName",
                MODEL,
                "Hostname",
                "node-" + card / CARDS_A_NODE));
        if (stint.isHeld()) {
            int pod = (card - cards.indexOf(schedule)) / schedule.cardsAPod();
            labels.put("pod", schedule.workload() + "-" + stint.run() + "-" + pod);
            labels.put("namespace", schedule.team());
            labels.put("team", schedule.team());
        }
        return Labels.of(labels);
    }

    private static void send(Labels labels, Schedule schedule, Schedule.Stint stint, Window window, SeriesSink sink) {
        long first = -Math.floorDiv(-Math.max(stint.start(), window.start().toEpochMilli()), INTERVAL) * INTERVAL;
        int count = (int) ((Math.min(stint.end(), window.end().toEpochMilli()) - first + INTERVAL - 1) / INTERVAL);
        long[] times = new long[count];
        double[] values = new double[count];
        for (int i = 0; i < count; i++) {
            times[i] = first + i * INTERVAL;
            values[i] = stint.isHeld() ? schedule.activityAt(times[i]) : 0;
        }
        if (count > 0) {
            sink.accept(labels, times, values, count);
        }
    }

    @Override
    public String toString() {
        return "the reference month";
    }
}
