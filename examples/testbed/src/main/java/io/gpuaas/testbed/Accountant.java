package io.gpuaas.testbed;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Bills a cluster the slow and plain way, scrape by scrape, from its plan. It never sees a label or a series, so it
 * cannot share a fault with the meter.
 */
final class Accountant {
    /** Sevenths and quarters of a card, split two or three ways, are whole numbers of these. */
    private static final long UNITS = 7 * 4 * 6;

    private static final long HOUR = UNITS * 3_600_000;
    private static final long MAX_GAP = Duration.ofMinutes(5).toMillis();
    private static final long MAX_SILENCE = Duration.ofHours(24).toMillis();

    /** Time is in units times milliseconds, and cost in that times cents an hour. */
    private static final class Account {
        long time;
        long estimated;
        long measured;
        double active;
        long cost;
        double measuredCost;
        double activeCost;
    }

    /** The pods with no team come last, as they do in a statement, where a tie for a cent goes by order. */
    private final Map<String, Account> teams =
            new TreeMap<>(Comparator.comparing(String::isEmpty).thenComparing(Comparator.naturalOrder()));

    private final Account free = new Account();
    private final Account unobserved = new Account();
    private long costOfShares;

    private Accountant() {}

    static TrueBill bill(List<Host> hosts, long start, long end) {
        Accountant accountant = new Accountant();
        for (Host host : hosts) {
            long[] scrapes = host.scrapes().stream()
                    .flatMap(Set::stream)
                    .mapToLong(Long::longValue)
                    .sorted()
                    .distinct()
                    .toArray();
            for (Gpu gpu : host.gpus()) {
                accountant.follow(gpu, scrapes, start, Cluster.PRICE_CHANGE);
                accountant.follow(gpu, scrapes, Cluster.PRICE_CHANGE, end);
            }
        }
        return accountant.close();
    }

    /** Bills hosts of whole cards by when each pod was bound and ended. The bill has no activity. */
    static TrueBill billRecorded(List<Host> hosts, long start, long end) {
        Accountant accountant = new Accountant();
        for (Host host : hosts) {
            for (Gpu gpu : host.gpus()) {
                accountant.followRecords(gpu, start, Cluster.PRICE_CHANGE, gpu.model().cents);
                accountant.followRecords(gpu, Cluster.PRICE_CHANGE, end, gpu.model().centsAfterThePriceChange);
            }
        }
        return accountant.close();
    }

    private void followRecords(Gpu gpu, long from, long to, int cents) {
        long rest = to - from;
        for (PodRun run : gpu.wholeCardRuns()) {
            long millis = Math.min(KubeState.recorded(run.end()), to) - Math.max(KubeState.recorded(run.start()), from);
            if (millis > 0) {
                charge(teamOf(run), gpu, gpu.slots().get(0), UNITS, millis, cents);
                rest -= millis;
            }
        }
        free.time += UNITS * rest;
        free.cost += UNITS * rest * cents;
    }

    private void follow(Gpu gpu, long[] scrapes, long from, long to) {
        int cents = from < Cluster.PRICE_CHANGE ? gpu.model().cents : gpu.model().centsAfterThePriceChange;
        for (int i = 0; i + 1 < scrapes.length; i++) {
            long time = scrapes[i];
            long next = scrapes[i + 1];
            long seenUntil = next - time <= MAX_GAP ? next : time + Cluster.INTERVAL;
            long seen = Math.min(seenUntil, to) - Math.max(time, from);
            long gap = Math.min(next, to) - Math.max(seenUntil, from);
            if (seen > 0) {
                observe(gpu, time, seen, cents);
            }
            if (gap > 0 && next - time <= MAX_SILENCE) {
                estimate(gpu, time, next, gap, cents);
            }
        }
    }

    private void observe(Gpu gpu, long time, long millis, int cents) {
        long rest = UNITS;
        for (Slot slot : gpu.slots()) {
            List<PodRun> holders = slot.existsAt(time) ? slot.holdersAt(time) : List.of();
            for (PodRun run : holders) {
                long units = UNITS * slot.slices() / gpu.model().slices / holders.size();
                rest -= units;
                Account team = teamOf(run);
                long cost = charge(team, gpu, slot, units, millis, cents);
                activity(gpu, slot, holders, time).ifPresent(activity -> {
                    team.measured += units * millis;
                    team.active += activity * (double) (units * millis);
                    team.measuredCost += (double) cost;
                    team.activeCost += activity * (double) cost;
                });
            }
        }
        free.time += rest * millis;
        free.cost += rest * millis * cents;
    }

    private void estimate(Gpu gpu, long before, long after, long millis, int cents) {
        long rest = UNITS;
        for (Slot slot : gpu.slots()) {
            if (slot.existsAt(before) && slot.existsAt(after)) {
                List<PodRun> earlier = slot.holdersAt(before);
                List<PodRun> later = slot.holdersAt(after);
                for (PodRun run : earlier.stream().filter(later::contains).toList()) {
                    long units = UNITS * slot.slices() / gpu.model().slices / Math.max(earlier.size(), later.size());
                    rest -= units;
                    teamOf(run).estimated += units * millis;
                    charge(teamOf(run), gpu, slot, units, millis, cents);
                }
            }
        }
        unobserved.time += rest * millis;
        unobserved.cost += rest * millis * cents;
    }

    private long charge(Account team, Gpu gpu, Slot slot, long units, long millis, int cents) {
        boolean hasOwnPrice = gpu.model() == Model.A100 && slot.profile().equals(Model.PRICED_PROFILE);
        long cost = units * millis * (hasOwnPrice ? Model.PROFILE_CENTS * gpu.model().slices : cents);
        team.time += units * millis;
        team.cost += cost;
        costOfShares += units * millis * cents;
        return cost;
    }

    private Account teamOf(PodRun run) {
        return teams.computeIfAbsent(run.team(), name -> new Account());
    }

    private static OptionalDouble activity(Gpu gpu, Slot slot, List<PodRun> holders, long time) {
        for (Gauge gauge : List.of(Gauge.SM_ACTIVE, Gauge.GR_ENGINE_ACTIVE, Gauge.GPU_UTIL)) {
            double ratio = gpu.read(gauge, slot, holders, time).orElse(-1) / gauge.fullScale;
            if (ratio >= 0 && ratio <= 2) {
                return OptionalDouble.of(Math.min(1, ratio));
            }
        }
        return OptionalDouble.empty();
    }

    private TrueBill close() {
        long billed = teams.values().stream().mapToLong(team -> team.cost).sum();
        long asset = BigDecimal.valueOf(costOfShares + free.cost + unobserved.cost)
                .divide(BigDecimal.valueOf(HOUR), 0, RoundingMode.HALF_EVEN)
                .longValueExact();
        long[] parts = share(asset, billed, costOfShares - billed, free.cost, unobserved.cost);
        long[] costs = share(
                parts[0], teams.values().stream().mapToLong(team -> team.cost).toArray());
        Map<String, TrueBill.Team> lines = new LinkedHashMap<>();
        teams.forEach((name, team) -> lines.put(
                name,
                new TrueBill.Team(
                        hours(team.time),
                        hours(team.estimated),
                        hours(team.measured),
                        team.active / HOUR,
                        dollars(costs[lines.size()]),
                        hours(team.cost) / 100 * (1 - team.activeCost / team.measuredCost))));
        long held = teams.values().stream().mapToLong(team -> team.time).sum();
        return new TrueBill(
                hours(held + free.time + unobserved.time),
                hours(free.time),
                hours(unobserved.time),
                dollars(asset),
                dollars(parts[0]),
                dollars(-parts[1]),
                dollars(parts[2]),
                dollars(parts[3]),
                lines);
    }

    /** Rounds each cost down to cents, and gives the cents that are left to those that lost most. */
    private static long[] share(long total, long... costs) {
        long[] cents =
                LongStream.of(costs).map(cost -> Math.floorDiv(cost, HOUR)).toArray();
        IntStream.range(0, costs.length)
                .boxed()
                .sorted(Comparator.comparingLong(i -> -Math.floorMod(costs[i], HOUR)))
                .limit(total - LongStream.of(cents).sum())
                .forEach(i -> cents[i]++);
        return cents;
    }

    private static double hours(long time) {
        return (double) time / HOUR;
    }

    private static BigDecimal dollars(long cents) {
        return BigDecimal.valueOf(cents, 2);
    }
}
