package io.gpuaas.benchmarks;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.cost.statement.Statement;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.metrics.series.SampleSource;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.series.SeriesSink;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.time.Window;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A month of {@code SM_ACTIVE}, made as it is read. Each card runs pods of one length, with ten free minutes after each.
 * Activity is noisy to six decimals, and scrapes jitter by some milliseconds.
 */
final class GeneratedFleet implements SampleSource {
    static final Window MONTH = Window.month("2026-09");
    static final String GAUGE = "DCGM_FI_PROF_SM_ACTIVE";

    static final String MODEL = "NVIDIA H100 80GB HBM3";
    static final int CARDS_A_NODE = 8;

    private static final long START = MONTH.start().toEpochMilli();
    private static final long FREE = Duration.ofMinutes(10).toMillis();
    private static final int TEAMS = 40;
    private static final int ENDINGS = 256;
    private static final double[] NOISE = new SplittableRandom(1)
            .ints(1 << 16, 300_000, 700_000)
            .mapToDouble(it -> it / 1e6)
            .toArray();

    final int cards;
    private final long interval;
    private final long cycle;

    /** A cycle is a pod and its free time. It divides the month, so each card is held for the same time. */
    GeneratedFleet(int cards, Duration interval, Duration cycle) {
        this.cards = cards;
        this.interval = interval.toMillis();
        this.cycle = cycle.toMillis();
    }

    record Pod(int card, String name, String team, long start, long end) {}

    /** The pods of a card whose cycles lie partly in a period. */
    List<Pod> podsOf(int card, long from, long to) {
        List<Pod> pods = new ArrayList<>();
        for (long run = Math.floorDiv(from - originOf(card), cycle); originOf(card) + run * cycle < to; run++) {
            pods.add(podOf(card, run));
        }
        return pods;
    }

    private long originOf(int card) {
        return START + card * 7L % (cycle / 60_000) * 60_000;
    }

    private Pod podOf(int card, long run) {
        long start = originOf(card) + run * cycle;
        return new Pod(
                card,
                "job-" + card + "-" + (run + 1000),
                "team-" + Math.floorMod(card + run, TEAMS),
                start,
                start + cycle - FREE);
    }

    Pod podNamed(String name) {
        String[] parts = name.split("-", -1);
        return podOf(Integer.parseInt(parts[1]), Long.parseLong(parts[2]) - 1000);
    }

    static String nodeOf(int card) {
        return "node-" + card / CARDS_A_NODE;
    }

    /** The same fleet with kube-state-metrics beside its exporters. */
    SampleSource joined() {
        return () -> open(GeneratedKubeState.METRICS);
    }

    /** The samples of its one gauge. */
    long samples() {
        return cards * (MONTH.duration().toMillis() / interval);
    }

    /** Bills a ledger of this fleet by team, and checks the bill against the plan. */
    Statement bill(Ledger ledger) {
        Statement bill = Statement.of(ledger, RateCard.flat("USD 3"), "team");
        long minutes = cards * (MONTH.duration().toMillis() / cycle) * ((cycle - FREE) / 60_000);
        Money owed = Money.parse("USD 0.05").times(BigDecimal.valueOf(minutes));
        if (!bill.billedCost().equals(owed) || !bill.findings().isEmpty()) {
            throw new IllegalStateException(bill + " should be " + owed + ": " + bill.findings());
        }
        return bill;
    }

    private static String uuid(int card) {
        return "GPU-7f3a9c2e-51b4-8d06-a1f7-" + Long.toHexString(0x100_000_000_000L + card);
    }

    /** The meter picks cards by how their UUIDs end, and these end alike every 256 cards. A store's index is as quick. */
    private int[] cardsOf(Selector selector) {
        return IntStream.range(0, ENDINGS)
                .filter(first ->
                        selector.matchers().stream().allMatch(it -> it.accepts(Labels.of("UUID", uuid(first)))))
                .flatMap(first -> IntStream.iterate(first, card -> card < cards, card -> card + ENDINGS))
                .toArray();
    }

    @Override
    public SampleReader open() {
        return open(Set.of());
    }

    private SampleReader open(Set<String> kubeState) {
        Map<Selector, int[]> index = new HashMap<>();
        return new SampleReader() {
            @Override
            public void read(Selector selector, Window window, SeriesSink sink) {
                if (kubeState.contains(selector.metric())) {
                    new GeneratedKubeState(GeneratedFleet.this, selector, window, sink).send();
                    return;
                }
                Series held = new Series(window);
                Series free = new Series(window);
                for (int card : index.computeIfAbsent(selector, GeneratedFleet.this::cardsOf)) {
                    send(card, window, held, free, sink);
                }
            }

            @Override
            public Set<String> labelValues(String label, List<Selector> selectors, Window window) {
                // The meter takes a label that the index lacks for an external one.
                Selector withTeam = Selector.of(GAUGE, LabelMatcher.of("team", LabelMatcher.Operator.NOT_EQUAL, ""));
                if (!selectors.contains(Selector.of(GAUGE)) && !selectors.contains(withTeam)) {
                    return Set.of();
                }
                return switch (label) {
                    case Selector.NAME_LABEL ->
                        selectors.stream()
                                .map(Selector::metric)
                                .filter(name -> name.equals(GAUGE) || kubeState.contains(name))
                                .collect(Collectors.toSet());
                    case "UUID" ->
                        IntStream.range(0, cards).mapToObj(GeneratedFleet::uuid).collect(Collectors.toSet());
                    default -> Set.of();
                };
            }

            @Override
            public Instant now() {
                return MONTH.end().plus(Duration.ofDays(30));
            }
        };
    }

    /** As in a store, all of a card's free time is one series. */
    private void send(int card, Window window, Series held, Series free, SeriesSink sink) {
        Labels ofCard = Labels.of(
                "Hostname",
                nodeOf(card),
                "UUID",
                uuid(card),
                "__name__",
                GAUGE,
                "gpu",
                "" + card % CARDS_A_NODE,
                "modelName",
                MODEL);
        for (Pod pod : podsOf(card, window.start().toEpochMilli(), window.end().toEpochMilli())) {
            held.scrape(pod.start(), pod.end(), true);
            held.sendTo(
                    sink,
                    ofCard.with("namespace", pod.team()).with("pod", pod.name()).with("team", pod.team()));
            free.scrape(pod.end(), pod.end() + FREE, false);
        }
        free.sendTo(sink, ofCard);
    }

    /** The samples of one series in the window that is read. */
    private final class Series {
        private final long from;
        private final long to;
        private final long[] times;
        private final double[] values;
        private int count;

        Series(Window window) {
            this.from = window.start().toEpochMilli();
            this.to = window.end().toEpochMilli();
            this.times = new long[(int) ((to - from) / interval) + 2];
            this.values = new double[times.length];
        }

        void scrape(long start, long end, boolean isHeld) {
            for (long step = Math.max(0, (from - start) / interval), slot = start + step * interval;
                    slot < end;
                    slot += interval, step++) {
                int draw = (int) ((slot * 0x9e3779b97f4a7c15L) >>> 48);
                // The first scrape is on time, so that the plan gives the bill.
                long time = slot + (step > 0 && draw % 16 == 0 ? 3 : 0);
                if (time >= to) {
                    break;
                }
                if (time >= from) {
                    times[count] = time;
                    values[count++] = isHeld ? NOISE[draw] : 0;
                }
            }
        }

        void sendTo(SeriesSink sink, Labels labels) {
            if (count > 0) {
                sink.accept(labels, times, values, count);
            }
            count = 0;
        }
    }
}
