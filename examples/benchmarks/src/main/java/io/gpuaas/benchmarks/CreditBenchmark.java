package io.gpuaas.benchmarks;

import static io.gpuaas.benchmarks.PlannedCluster.MINUTES;
import static io.gpuaas.benchmarks.PlannedCluster.MONTH;
import static io.gpuaas.benchmarks.PlannedCluster.RATES;
import static io.gpuaas.benchmarks.PlannedCluster.TEAMS;
import static io.gpuaas.benchmarks.PlannedCluster.at;
import static io.gpuaas.benchmarks.PlannedCluster.costOf;

import io.gpuaas.allocation.ledger.Holding;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.LedgerFiles;
import io.gpuaas.cost.books.Chargeback;
import io.gpuaas.cost.budget.Budget;
import io.gpuaas.cost.budget.BudgetReport;
import io.gpuaas.cost.incident.IncidentReport;
import io.gpuaas.cost.policy.CostPolicy;
import io.gpuaas.cost.policy.Credit;
import io.gpuaas.cost.rate.Rate;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.cost.statement.Statement;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.time.Span;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Times work that has many items on a month of 200,000 holdings, against the same with none or few. The argument is a
 * folder for the saved ledger and a log.
 */
public final class CreditBenchmark {
    private static final PlannedCluster CLUSTER = new PlannedCluster(0, 840);
    private static final int ROUNDS = Integer.getInteger("rounds", 15);

    /** A credit, and the cards and minutes that it covers. */
    private record Planned(Credit credit, int from, int to, BiPredicate<Integer, Integer> coversCardAndRun) {}

    /** Some work, and the check of its result, which is not timed. */
    private record Work<T>(Supplier<T> task, Predicate<T> isRight) {
        double seconds() {
            System.gc();
            long start = System.nanoTime();
            T result = task.get();
            double seconds = Timings.secondsSince(start);
            if (!isRight.test(result)) {
                throw new IllegalStateException("This is wrong: " + result);
            }
            return seconds;
        }
    }

    private CreditBenchmark() {}

    public static void main(String[] args) throws IOException {
        Path folder = Path.of(args[0]);
        Path days = folder.resolve("days");
        LedgerFiles.write(CLUSTER.ledger(MONTH), days);
        Supplier<Ledger> saved = () -> LedgerFiles.read(MONTH, days);
        Ledger ledger = saved.get();
        List<Planned> many = credits(1000, 100);
        List<Planned> some = credits(100, 100);
        compare("1,000 credits, from saved days", bill(saved, many), bill(saved, List.of()));
        compare("1,000 credits, in memory", bill(() -> ledger, many), bill(() -> ledger, List.of()));
        compare(
                "The same, none for a team or the fleet",
                bill(() -> ledger, credits(1000, 95)),
                bill(() -> ledger, List.of()));
        compare("Budgets with 100, from saved days", budgets(saved, some), budgets(saved, List.of()));
        compare("Budgets with 100, in memory", budgets(() -> ledger, some), budgets(() -> ledger, List.of()));
        compare("8,400 incidents, against 840", incidents(ledger, 8400, folder), incidents(ledger, 840, folder));
        compare("720 prices, against one", prices(ledger, 720), prices(ledger, 1));
        compare("Holdings of 840 lines, against one", holdings(ledger, "card"), holdings(ledger));
    }

    private static void compare(String name, Work<?> work, Work<?> baseline) {
        double[] with = new double[ROUNDS];
        double[] without = new double[ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            without[round] = baseline.seconds();
            with[round] = work.seconds();
        }
        System.out.printf(
                "%-40s %.3f s against %.3f s: %.2f x as long%n",
                name, Timings.median(with), Timings.median(without), Timings.median(with) / Timings.median(without));
    }

    /** Credits of up to six hours. Of a hundred kinds, the first 95 are for a pod, card or node, four for a team, and the last for the fleet.
     */
    private static List<Planned> credits(int count, int kinds) {
        SplittableRandom random = new SplittableRandom(count);
        List<Planned> all = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            int from = random.nextInt(MINUTES - 360);
            int to = from + random.nextInt(1, 360);
            int card = random.nextInt(CLUSTER.cards());
            int run = PlannedCluster.run(card, from);
            String team = PlannedCluster.team(card, run);
            Credit credit = Credit.forTime("Fault " + i, at(from).toString(), at(to).toString());
            int kind = i % kinds;
            if (kind == 99) {
                all.add(new Planned(credit, from, to, (c, r) -> true));
            } else if (kind >= 95) {
                all.add(new Planned(
                        credit.where("team", team),
                        from,
                        to,
                        (c, r) -> PlannedCluster.team(c, r).equals(team)));
            } else if (kind >= 75) {
                all.add(new Planned(credit.where("node", CLUSTER.node(card)), from, to, (c, r) -> c / 8 == card / 8));
            } else if (kind >= 40) {
                all.add(new Planned(credit.where("card", CLUSTER.uuid(card)), from, to, (c, r) -> c == card));
            } else {
                Credit ofPod = credit.where("card", CLUSTER.uuid(card))
                        .where("team", team)
                        .where("namespace", team)
                        .where("pod", CLUSTER.pod(card, run));
                all.add(new Planned(ofPod, from, to, (c, r) -> c == card && r == run));
            }
        }
        return all;
    }

    private static CostPolicy policyOf(List<Planned> credits) {
        CostPolicy policy = CostPolicy.standard();
        for (Planned planned : credits) {
            policy = policy.with(planned.credit());
        }
        return policy;
    }

    /** Counts, minute by minute, the time of each team that no credit covers. */
    private static Map<String, Long> minutesOwed(List<Planned> credits) {
        Map<String, Long> minutes = new HashMap<>();
        for (int card = 0; card < CLUSTER.cards(); card++) {
            BitSet credited = new BitSet();
            for (Planned it : credits) {
                for (int minute = it.from(); minute < it.to(); minute++) {
                    if (it.coversCardAndRun().test(card, PlannedCluster.run(card, minute))) {
                        credited.set(minute);
                    }
                }
            }
            for (int run = -1; PlannedCluster.start(card, run) < MINUTES; run++) {
                Span held = PlannedCluster.heldMinutes(card, run);
                long owed = LongStream.range(held.start(), held.end())
                        .filter(minute -> !credited.get((int) minute))
                        .count();
                minutes.merge(PlannedCluster.team(card, run), owed, Long::sum);
            }
        }
        return minutes;
    }

    private static Work<Chargeback> bill(Supplier<Ledger> ledger, List<Planned> credits) {
        CostPolicy policy = policyOf(credits);
        Map<String, Long> owed = minutesOwed(credits);
        return new Work<>(
                () -> Chargeback.of(ledger.get(), RATES, policy),
                bill -> owed.entrySet().stream()
                        .allMatch(it -> bill.line(it.getKey()).cost().equals(costOf(it.getValue()))));
    }

    /** The budgets run out on every day of the month, so each day has to be billed. */
    private static Work<BudgetReport> budgets(Supplier<Ledger> ledger, List<Planned> credits) {
        CostPolicy policy = policyOf(credits);
        Map<String, Long> owed = minutesOwed(credits);
        List<Budget> budgets = IntStream.range(0, TEAMS)
                .mapToObj(team -> Budget.of("team-" + team, "USD " + 1_000 * (team + 1)))
                .toList();
        return new Work<>(
                () -> BudgetReport.of(ledger.get(), RATES, policy, MONTH, budgets),
                report -> report.lines().stream()
                        .allMatch(line -> line.runsOut().isPresent()
                                && line.spent()
                                                .compareTo(costOf(owed.getOrDefault(
                                                                line.budget().payer(), 0L))
                                                        .amount())
                                        == 0));
    }

    /** Each card fails half an hour before one of its pods ends. */
    private static Work<IncidentReport> incidents(Ledger ledger, int count, Path folder) throws IOException {
        List<String> lines = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            int card = i % CLUSTER.cards();
            Instant time = at(PlannedCluster.start(card, i / CLUSTER.cards() * 20) + PlannedCluster.HELD - 30);
            String prefix = time + " " + CLUSTER.node(card) + " kernel: NVRM: ";
            String bus = "PCI:0000:1" + card % 8 + ":00";
            lines.add(prefix + "GPU at " + bus + ": " + CLUSTER.uuid(card));
            lines.add(prefix + "Xid (" + bus + "): 79, pid=7, name=python, GPU has fallen off the bus.");
        }
        List<Path> logs = List.of(Files.write(folder.resolve(count + ".log"), lines));
        return new Work<>(
                () -> IncidentReport.read(ledger, RATES, logs),
                report -> report.incidents().stream()
                                .filter(it -> it.cost().equals(Optional.of(costOf(30))))
                                .count()
                        == count);
    }

    /** Each price lasts as long, and they are all the same. */
    private static Work<Statement> prices(Ledger ledger, int count) {
        RateCard rates = RateCard.of(
                List.of(),
                IntStream.range(0, count)
                        .mapToObj(i -> Rate.ofAnyModel("USD 3")
                                .withStart(at(i * (MINUTES / count)).toString()))
                        .toList());
        return new Work<>(
                () -> Statement.of(ledger, rates, "team"),
                bill -> bill.billedCost().equals(costOf(CLUSTER.holdings() * PlannedCluster.HELD)));
    }

    /** A statement keeps what its first line found, so each round has a new one. */
    private static Work<Boolean> holdings(Ledger ledger, String... by) {
        Iterator<Statement> bills = Stream.generate(() -> Statement.of(ledger, RATES, by))
                .limit(ROUNDS)
                .toList()
                .iterator();
        return new Work<>(
                () -> bills.next().lines().stream()
                        .allMatch(line -> line.holdings()
                                .map(Holding::gpuTime)
                                .reduce(GpuTime.ZERO, GpuTime::plus)
                                .equals(line.gpuTime())),
                Boolean::booleanValue);
    }
}
