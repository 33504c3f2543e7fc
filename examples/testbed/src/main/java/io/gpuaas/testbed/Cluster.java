package io.gpuaas.testbed;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/** A seeded cluster: what really happened on it, the samples that it gives, and its true bill. */
public final class Cluster {
    public static final Instant START = Instant.parse("2025-09-01T00:00:00Z");

    public static final long INTERVAL = 30_000;
    static final long PRICE_CHANGE = START.plus(Duration.ofDays(1)).toEpochMilli();

    /** Samples run this far past both ends of the billed window. */
    public static final long MARGIN = Duration.ofHours(4).toMillis();

    private final List<Host> hosts;
    private final Instant end;

    Cluster(List<Host> hosts, Instant end) {
        this.hosts = hosts;
        this.end = end;
    }

    /** A cluster whose pods hold a card for the given time on average. */
    public static Cluster of(long seed, Set<Trap> traps, int days, Duration meanPodLife, int nodes, int cardsPerNode) {
        return new Planner(seed, traps, days, meanPodLife).plan(nodes, cardsPerNode);
    }

    /** Ten cards on five nodes, for three days. */
    public static Cluster small(long seed, Set<Trap> traps) {
        return of(seed, traps, 3, Duration.ofMinutes(150), 5, 2);
    }

    /** Nodes of eight whole cards, for 30 days, with some 250 pods on each card. */
    public static Cluster month(int nodes) {
        return of(1, Set.of(), 30, Duration.ofMinutes(147), nodes, 8);
    }

    /** The end of the window that the true bill is for. It begins at {@link #START}. */
    public Instant end() {
        return end;
    }

    /** The prices of the true bill, as a user would write them. */
    public static String rateCard() {
        return """
                currency: USD
                rates:
                  - {model: NVIDIA H100 80GB HBM3, perHour: 2.50}
                  - {model: NVIDIA H100 80GB HBM3, perHour: 2.10, from: 2025-09-02}
                  - {model: NVIDIA A100-SXM4-80GB, perHour: 1.40}
                  - {model: NVIDIA A100-SXM4-80GB, profile: 1g.10gb, perHour: 0.25}
                  - {model: NVIDIA A30, perHour: 0.55}
                """;
    }

    public TrueBill trueBill() {
        return Accountant.bill(hosts, START.toEpochMilli(), end.toEpochMilli());
    }

    /** What each team owes when the records of {@link #emitKubeState} say who held a card. "" is no team. */
    public Map<String, BigDecimal> trueJoinedCosts() {
        return Accountant.billRecorded(hosts, START.toEpochMilli(), end.toEpochMilli())
                .costs();
    }

    /**
     * The cards that each team really held, with "" for no team. Empty near a change or a missed scrape, when the samples
     * cannot yet show the truth.
     */
    public Optional<Map<String, Double>> cardsByTeamAt(Instant instant) {
        long time = instant.toEpochMilli();
        Map<String, Double> teams = new TreeMap<>();
        for (Host host : hosts) {
            if (host.scrapes().stream()
                    .anyMatch(times -> times.subSet(time - 4 * INTERVAL, time).size() < 4)) {
                return Optional.empty();
            }
            for (Gpu gpu : host.gpus()) {
                for (Slot slot : gpu.slots()) {
                    long before = time - 2 * INTERVAL;
                    List<PodRun> holders = slot.holdersAt(time);
                    if (slot.existsAt(time) != slot.existsAt(before) || !holders.equals(slot.holdersAt(before))) {
                        return Optional.empty();
                    }
                    double share = slot.isInstance() ? (double) slot.slices() / gpu.model().slices : 1;
                    if (slot.existsAt(time)) {
                        holders.forEach(run -> teams.merge(run.team(), share / holders.size(), Double::sum));
                    }
                }
            }
        }
        return Optional.of(teams);
    }

    public long pods() {
        return hosts.stream()
                .flatMap(host -> host.gpus().stream())
                .flatMap(gpu -> gpu.slots().stream())
                .flatMap(slot -> slot.lanes().stream())
                .mapToLong(Map::size)
                .sum();
    }

    /** Hands over the exporters' samples in order of time, a node's four hours at once, as Prometheus can take them. */
    public void emit(Consumer<List<Series>> batches) {
        emit(batches, false);
    }

    private void emit(Consumer<List<Series>> batches, boolean withKubeState) {
        long step = Duration.ofHours(4).toMillis();
        for (long from = START.toEpochMilli() - MARGIN; from < end.toEpochMilli() + MARGIN; from += step) {
            for (Host host : hosts) {
                List<Series> batch = Exporter.scrape(host, from, from + step);
                if (withKubeState) {
                    new KubeState(from, from + step, batch::add).add(host);
                }
                batches.accept(batch);
            }
        }
    }

    /** Hands over kube-state-metrics' samples too. */
    public void emitJoined(Consumer<List<Series>> batches) {
        emit(batches, true);
    }

    /** Hands over the exporters' samples in a period. */
    public void emit(long from, long to, Consumer<Series> out) {
        hosts.forEach(host -> Exporter.scrape(host, from, to).forEach(out));
    }

    /** Hands over kube-state-metrics' samples in a period, with ten CPU pods to each GPU pod. The cards must be whole. */
    public void emitKubeState(long from, long to, Consumer<Series> out) {
        hosts.forEach(new KubeState(from, to, out)::add);
    }
}
