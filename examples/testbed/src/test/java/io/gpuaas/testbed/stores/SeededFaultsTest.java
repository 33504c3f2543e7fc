package io.gpuaas.testbed.stores;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuaas.adapter.prometheus.Prometheus;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.meter.Meter;
import io.gpuaas.cost.statement.Statement;
import io.gpuaas.cost.token.TokenStatement;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.time.Window;
import io.gpuaas.testbed.Cluster;
import io.gpuaas.testbed.LocalStore;
import io.gpuaas.testbed.PrometheusServer;
import io.gpuaas.testbed.Trap;
import io.gpuaas.testbed.VictoriaMetricsServer;
import io.gpuaas.testbed.support.Bills;
import io.gpuaas.testbed.support.ServedPod;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Real stores with dcgm-exporter, kube-state-metrics and vLLM, behind a proxy that spoils some answers. {@code -Dgpuaas.faults=1000} sets the number of runs. They take
 * turns at each fault and read path, and a run's seed picks the rest.
 */
class SeededFaultsTest {
    private static final int RUNS = Integer.getInteger("gpuaas.faults", 24);
    private static final Cluster CLUSTER =
            Cluster.of(11, Set.of(Trap.HA_COPIES, Trap.MISSING_SM_ACTIVE), 1, Duration.ofMinutes(150), 2, 2);
    private static final List<Fault> FAULTS = List.of(Fault.values());
    private static final Meter METER =
            Meter.builder().slice(Duration.ofHours(12)).build();
    private static final Window DAY = Bills.windowOf(CLUSTER);

    private record Route(LocalStore store, Prometheus.ReadPath path, Ledger ledger, Map<Fault, Integer> chances) {}

    private static String billOf(Ledger ledger) {
        return Statement.of(ledger, Bills.RATES, "cluster", "pod", "card").toJson()
                + TokenStatement.of(ledger, Bills.RATES).toJson();
    }

    /** The bill that every run must give is that of a clean read, which has to be the true one. */
    private static Route route(LocalStore store, Prometheus.ReadPath path) throws IOException {
        Map<Fault, Integer> chances = new ConcurrentHashMap<>();
        try (FaultyProxy proxy = new FaultyProxy(store.url(), (request, exchange, answer) -> {
            FAULTS.forEach(fault -> chances.merge(fault, fault.appliesTo(exchange) ? 1 : 0, Integer::sum));
            FaultyProxy.send(exchange, answer, answer.body());
        })) {
            // The number of requests depends on how many run at once, and each run must reach its fault.
            METER.read(
                    Prometheus.builder(proxy.url())
                            .readPath(path)
                            .parallelism(1)
                            .build(),
                    DAY);
            Map<Fault, Integer> oneAtATime = Map.copyOf(chances);
            chances.clear();
            Ledger ledger =
                    METER.read(Prometheus.builder(proxy.url()).readPath(path).build(), DAY);
            oneAtATime.forEach((fault, count) -> chances.merge(fault, count, Math::min));
            Statement bill = Statement.of(ledger.where("node", "node-0", "node-1"), Bills.RATES, "team");
            Map<String, BigDecimal> billed = new TreeMap<>();
            bill.lines()
                    .forEach(line -> billed.put(
                            line.key().get("team").orElse(""), line.cost().amount()));
            assertThat(billed).isEqualTo(CLUSTER.trueJoinedCosts());
            ServedPod.assertTrueFigures(ledger);
            return new Route(store, path, ledger, chances);
        }
    }

    @Test
    void eachRunGivesTheExactBillOrAClearFailure(@TempDir Path folder) throws Exception {
        try (PrometheusServer prometheus =
                        PrometheusServer.start(folder.resolve("p"), "global: {external_labels: {cluster: prod}}", "");
                VictoriaMetricsServer victoria = VictoriaMetricsServer.start(folder.resolve("v"))) {
            for (LocalStore store : List.of(prometheus, victoria)) {
                store.write(ServedPod.series());
                CLUSTER.emitJoined(store::write);
            }
            victoria.flush();
            List<Route> routes = List.of(
                    route(prometheus, Prometheus.ReadPath.AUTO),
                    route(prometheus, Prometheus.ReadPath.RANGE_SELECTORS),
                    route(victoria, Prometheus.ReadPath.AUTO));
            assertThat(routes.stream()
                            .map(it -> billOf(it.ledger().withCluster("prod")).replace(" in prod ", " "))
                            .distinct())
                    .as("both stores give one bill, pod by pod")
                    .hasSize(1);
            Map<String, Integer> tally = new TreeMap<>();
            for (int seed = 0; seed < RUNS; seed++) {
                Fault fault = FAULTS.get(seed % FAULTS.size());
                // A killed VictoriaMetrics loses its newest samples, which no reader can know.
                int choices = fault == Fault.BAD_CHECKSUM ? 1 : fault == Fault.RESTART ? 2 : routes.size();
                tally.merge(fault + run(seed, fault, routes.get(seed / FAULTS.size() % choices)), 1, Integer::sum);
            }
            System.out.println(RUNS + " seeded runs: " + tally);
        }
    }

    private static String run(int seed, Fault fault, Route route) throws IOException, InterruptedException {
        Random random = new Random(new SplittableRandom(seed).nextLong());
        int first = random.nextInt(route.chances().getOrDefault(fault, 0));
        int spoiled = fault == Fault.RESTART ? 1 : List.of(1, 1, 2, 3, 1000).get(random.nextInt(5));
        int retries = random.nextInt(3) == 0 ? 0 : fault == Fault.RESTART ? 12 : 3;
        AtomicInteger seen = new AtomicInteger();
        String run = "seed " + seed + ", " + fault;
        try (FaultyProxy proxy = new FaultyProxy(route.store().url(), (request, exchange, answer) -> {
            int turn = fault.appliesTo(exchange) ? seen.getAndIncrement() - first : -1;
            if (turn >= 0 && turn < spoiled) {
                fault.spoil(exchange, answer, route.store(), random);
            } else {
                FaultyProxy.send(exchange, answer, answer.body());
            }
        })) {
            Prometheus source = Prometheus.builder(proxy.url())
                    .readPath(route.path())
                    .parallelism(1 + random.nextInt(2))
                    .retries(retries, Duration.ofMillis(fault == Fault.RESTART ? 20 : 0))
                    .timeout(fault == Fault.STALL ? Duration.ofMillis(300) : Duration.ofMinutes(1))
                    .build();
            try {
                assertThat(billOf(METER.read(source, DAY))).as(run).isEqualTo(billOf(route.ledger()));
                assertThat(seen).as(run + " met its fault").hasValueGreaterThan(first);
                return " exact";
            } catch (SourceException e) {
                assertThat(e)
                        .as(run)
                        .hasMessageContaining(proxy.url())
                        .message()
                        .doesNotContain("null", "Exception");
                // A server that has never answered is not waited for.
                boolean isRetried = first > 0
                        && !Set.of(Fault.STALL, Fault.ERROR_PAGE, Fault.WARNING).contains(fault);
                assertThat(isRetried && spoiled <= retries)
                        .as(run + " should have been outlasted: " + e)
                        .isFalse();
                return " failed";
            }
        } finally {
            route.store().awaitReady();
        }
    }
}
