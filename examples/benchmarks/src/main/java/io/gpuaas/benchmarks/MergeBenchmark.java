package io.gpuaas.benchmarks;

import io.gpuaas.allocation.ledger.LedgerFiles;
import io.gpuaas.cost.statement.Statement;
import io.gpuaas.model.time.Window;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Bills the saved month of ten clusters, and of one, in turns. Run it with {@code -Xmx2g}. Its arguments are a folder,
 * whose ledgers a later run reuses, and optionally the GPUs of a cluster and the number of rounds.
 */
public final class MergeBenchmark {
    private static final int CLUSTERS = 10;

    private MergeBenchmark() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        int cards = args.length > 1 ? Integer.parseInt(args[1]) : 10_000;
        int rounds = args.length > 2 ? Integer.parseInt(args[2]) : 3;
        Path folder = Path.of(args[0], "clusters-of-" + cards);
        List<PlannedCluster> all = IntStream.range(0, CLUSTERS)
                .mapToObj(number -> new PlannedCluster(number, cards))
                .toList();
        for (PlannedCluster cluster : all) {
            save(cluster, folder.resolve(cluster.name()));
        }
        System.out.println("The heap is " + (Runtime.getRuntime().maxMemory() >> 20) + " MB");
        nanosAHolding(all.subList(0, 1), folder);
        double[] one = new double[rounds];
        double[] ten = new double[rounds];
        for (int round = 0; round < rounds; round++) {
            one[round] = nanosAHolding(all.subList(0, 1), folder);
            ten[round] = nanosAHolding(all, folder);
        }
        System.out.printf(
                "A holding takes %.0f ns in one cluster and %.0f ns in ten: %.2f x as long%n",
                Timings.median(one), Timings.median(ten), Timings.median(ten) / Timings.median(one));
    }

    private static void save(PlannedCluster cluster, Path folder) throws IOException {
        Path done = folder.resolve("done");
        if (Files.notExists(done)) {
            for (int minute = 0; minute < PlannedCluster.MINUTES; minute += 24 * 60) {
                Window day = Window.of(PlannedCluster.at(minute), PlannedCluster.at(minute + 24 * 60));
                LedgerFiles.write(cluster.ledger(day), folder);
            }
            Files.createFile(done);
        }
    }

    private static double nanosAHolding(List<PlannedCluster> clusters, Path folder) throws InterruptedException {
        Path[] folders = clusters.stream().map(it -> folder.resolve(it.name())).toArray(Path[]::new);
        long start = Timings.start();
        long cpu = cpuNanos();
        Statement bill = Statement.of(LedgerFiles.read(PlannedCluster.MONTH, folders), PlannedCluster.RATES, "team");
        double seconds = Timings.secondsSince(start);
        long holdings = clusters.stream().mapToLong(PlannedCluster::holdings).sum();
        check(bill, clusters);
        System.out.printf(
                "%,d holdings: %.1f s, %.1f s of CPU, %s%n",
                holdings, seconds, (double) (cpuNanos() - cpu) / 1e9, bill.billedCost());
        return 1e9 * seconds / (double) holdings;
    }

    private static void check(Statement bill, List<PlannedCluster> clusters) {
        Map<String, Long> minutes = new HashMap<>();
        for (int card = 0; card < clusters.get(0).cards(); card++) {
            for (int run = -1; PlannedCluster.start(card, run) < PlannedCluster.MINUTES; run++) {
                minutes.merge(
                        PlannedCluster.team(card, run),
                        PlannedCluster.heldMinutes(card, run).length() * clusters.size(),
                        Long::sum);
            }
        }
        minutes.forEach((team, held) -> {
            if (!bill.line(team).cost().equals(PlannedCluster.costOf(held))
                    || bill.lines().size() != minutes.size()
                    || !bill.findings().isEmpty()) {
                throw new IllegalStateException(bill.line(team) + " should be " + PlannedCluster.costOf(held) + ": "
                        + bill + ", " + bill.findings());
            }
        });
    }

    private static long cpuNanos() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
    }
}
