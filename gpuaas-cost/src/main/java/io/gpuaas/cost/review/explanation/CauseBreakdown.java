package io.gpuaas.cost.review.explanation;

import io.gpuaas.allocation.cause.Cause;
import io.gpuaas.allocation.cause.rules.Diagnosis;
import io.gpuaas.allocation.cause.rules.Job;
import io.gpuaas.allocation.cause.rules.Reason;
import io.gpuaas.allocation.io.FindingTable;
import io.gpuaas.allocation.ledger.Key;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.ledger.table.LedgerData;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.output.Keys;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.cost.statement.Statement;
import io.gpuaas.model.document.Choices;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Window;
import io.gpuaas.model.value.LargestRemainder;
import io.gpuaas.model.value.Lists;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.AbstractList;
import java.util.Arrays;
import java.util.Currency;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** GPU time and its cost by cause, for the fleet or a part of it. Immutable. */
public final class CauseBreakdown {
    private static final int DECIMALS = 9;

    private record Condition(String dimension, List<String> values) {}

    private final ReasonTable reasons;
    private final RateCard rates;
    private final List<Finding> findings;
    private final List<Condition> conditions;
    private final RowIndex.Groups kept;
    private final Optional<GpuTime> capacity;
    private final boolean isNarrowedToHolders;
    private final CauseCosts priced;
    private final List<CauseCosts.Sum> lines;
    private final List<CauseTotal> causes;

    /** Whether time was allocated, but none of it has an activity reading. */
    private final boolean isUnmeasured;

    /** The causes of all the data, which must be what was diagnosed. */
    public static CauseBreakdown of(Diagnosis diagnosis, LedgerData data, RateCard rates, List<Finding> findings) {
        ReasonTable reasons = new ReasonTable(diagnosis, data, rates);
        return new CauseBreakdown(reasons, rates, findings, List.of(), RowIndex.of(reasons, List.of()));
    }

    private CauseBreakdown(
            ReasonTable reasons, RateCard rates, List<Finding> findings, List<Condition> conditions, RowIndex index) {
        this.reasons = reasons;
        this.rates = rates;
        this.findings = findings;
        this.conditions = conditions;
        Ledger view = viewOf(index, conditions);
        this.kept = index.groups(view, List.of());
        this.capacity = view.usage().capacity();
        this.isNarrowedToHolders = view.isNarrowedToHolders();
        this.priced = new CauseCosts(reasons, kept, any -> true, true);
        this.lines = priced.sums();

        this.isUnmeasured = !timeOf(Reason::isUnmeasured).isZero()
                && timeOf(it -> it.isIdle() || it.cause() == Cause.WORK).isZero();
        List<Cause> known = Stream.of(Cause.values()).filter(this::isKnown).toList();
        List<GpuTime> times =
                known.stream().map(cause -> timeOf(it -> it.cause() == cause)).toList();
        CauseEvidence evidence = new CauseEvidence(reasons, kept);
        Optional<List<BigDecimal>> points =
                capacity().filter(it -> !it.isZero()).map(it -> inUnitsOf(it, 100, times));
        this.causes = IntStream.range(0, known.size())
                .mapToObj(i -> new CauseTotal(
                        Keys.from(List.of(), Map.of()),
                        known.get(i),
                        times.get(i),
                        points.map(it -> it.get(i)),
                        costOf(it -> it.cause() == known.get(i)),
                        evidence.of(known.get(i))))
                .toList();
    }

    private static Ledger viewOf(RowIndex index, List<Condition> conditions) {
        Ledger view = index.ledger();
        for (Condition condition : conditions) {
            view = view.where(condition.dimension, condition.values.toArray(String[]::new));
        }
        return view;
    }

    private boolean isKnown(Cause cause) {
        return cause.isUnheld()
                ? capacity().isPresent() && !isNarrowedToHolders
                : !isUnmeasured
                        || cause == Cause.UNEXPLAINED
                        || !timeOf(it -> it.cause() == cause).isZero();
    }

    /** Rounds by largest remainder, so that the printed figures sum to the printed total. */
    static List<BigDecimal> inUnitsOf(GpuTime unit, int scale, List<GpuTime> times) {
        List<BigDecimal> parts = times.stream()
                .map(it -> new BigDecimal(it.partMillis())
                        .multiply(BigDecimal.valueOf(scale))
                        .movePointRight(DECIMALS))
                .toList();
        BigDecimal divisor = new BigDecimal(unit.partMillis());
        BigDecimal whole =
                parts.stream().reduce(BigDecimal.ZERO, BigDecimal::add).divide(divisor, 0, RoundingMode.HALF_EVEN);
        return LargestRemainder.round(whole, parts, divisor).stream()
                .map(it -> Texts.trimmed(it.movePointLeft(DECIMALS)))
                .toList();
    }

    private List<CauseCosts.Sum> linesOf(Predicate<Reason> wanted) {
        return lines.stream().filter(line -> wanted.test(line.reason)).toList();
    }

    public GpuTime timeOf(Predicate<Reason> wanted) {
        return Sums.time(linesOf(wanted), CauseCosts.Sum::gpuTime);
    }

    private Money costOf(Predicate<Reason> wanted) {
        return Sums.of(currency(), linesOf(wanted), priced::costOf);
    }

    public Window window() {
        return reasons.data.window();
    }

    public Currency currency() {
        return rates.currency();
    }

    public Optional<GpuTime> capacity() {
        return capacity;
    }

    public List<CauseTotal> causes() {
        return causes;
    }

    public CauseTotal cause(Cause cause) {
        return causes.stream()
                .filter(line -> line.cause() == cause)
                .findFirst()
                .orElseThrow(() -> new BadInputException(Choices.nameOf(cause) + " is not known here, as it needs "
                        + (cause.isUnheld() ? "whole cards with their free time" : "activity readings")));
    }

    public CauseBreakdown where(String dimension, String... values) {
        return narrowed(requireTimeless(dimension), values).orElseThrow(() -> {
            Finding it = noMatch(RowIndex.ofAllLabels(reasons).ledger().where(dimension, values))
                    .orElseThrow();
            return new BadInputException(it.message() + " " + it.advice());
        });
    }

    /** As {@link #where}, but empty if the causes lack that dimension or those values. */
    public Optional<CauseBreakdown> whereIfPossible(String dimension, String... values) {
        return hasDimension(dimension) ? narrowed(dimension, values) : Optional.empty();
    }

    private Optional<CauseBreakdown> narrowed(String dimension, String... values) {
        List<Condition> narrower = Lists.concat(conditions, List.of(new Condition(dimension, List.of(values))));
        RowIndex index = indexFor(List.of(dimension));
        return noMatch(index.ledger().where(dimension, values)).isPresent()
                ? Optional.empty()
                : Optional.of(new CauseBreakdown(reasons, rates, findings, narrower, index));
    }

    private RowIndex indexFor(List<String> dimensions) {
        return RowIndex.of(
                reasons,
                Lists.concat(conditions.stream().map(Condition::dimension).toList(), dimensions));
    }

    /** The finding that says that a value given to {@link Ledger#where} matched nothing. */
    public static Optional<Finding> noMatch(Ledger narrowed) {
        return narrowed.findings().stream()
                .filter(it -> it.code() == Finding.Code.NO_MATCH)
                .findFirst();
    }

    /** Causes are not recorded by time or by MIG profile. */
    public static boolean hasDimension(String dimension) {
        return !Keys.isTime(dimension) && !dimension.equalsIgnoreCase("profile");
    }

    private static String requireTimeless(String dimension) {
        if (Keys.isTime(dimension)) {
            throw new BadInputException(
                    "Causes are not kept by " + dimension + ". Review that time as a window of its own.");
        }
        return dimension;
    }

    private CauseCosts costsBy(List<String> dimensions, boolean isByReason) {
        dimensions.forEach(CauseBreakdown::requireTimeless);
        // A statement of nothing refuses the groupings that any statement would.
        Statement.of(RowIndex.ledgerOf(new HoldingTable(), reasons.data), rates, dimensions.toArray(String[]::new));
        return new CauseCosts(reasons, groupsBy(dimensions), any -> true, isByReason);
    }

    private RowIndex.Groups groupsBy(List<String> dimensions) {
        return LabelGroups.of(reasons, kept, dimensions).orElseGet(() -> {
            RowIndex index = indexFor(dimensions);
            return index.groups(viewOf(index, conditions), dimensions);
        });
    }

    /** A line for each group and cause. There may be several for each pod, so each is made when it is asked for. */
    public List<CauseTotal> by(String... dimensions) {
        CauseCosts costs = costsBy(List.of(dimensions), false);
        Set<Cause> known = causes.stream().map(CauseTotal::cause).collect(Collectors.toSet());
        List<CauseCosts.Sum> sums = costs.sums().stream()
                .filter(it -> known.contains(it.reason.cause()))
                .toList();
        return new AbstractList<>() {
            @Override
            public CauseTotal get(int index) {
                GpuTime time = sums.get(index).gpuTime();
                return totalOf(costs, sums.get(index), capacity.map(it -> pointsOf(time, it)));
            }

            @Override
            public int size() {
                return sums.size();
            }
        };
    }

    private static BigDecimal pointsOf(GpuTime time, GpuTime whole) {
        return Texts.trimmed(new BigDecimal(time.partMillis())
                .movePointRight(2)
                .divide(new BigDecimal(whole.partMillis()), DECIMALS, RoundingMode.HALF_EVEN));
    }

    private static CauseTotal totalOf(CauseCosts costs, CauseCosts.Sum sum, Optional<BigDecimal> points) {
        return new CauseTotal(
                costs.keyOf(sum), sum.reason.cause(), sum.gpuTime(), points, costs.costOf(sum), List.of());
    }

    /** Gives each group's lines by reason, without points. */
    public void forEachGroup(List<String> dimensions, BiConsumer<Key, Map<Reason, CauseTotal>> visitor) {
        CauseCosts costs = costsBy(dimensions, true);
        List<CauseCosts.Sum> sums = costs.sums();
        for (int next = 0; next < sums.size(); ) {
            CauseCosts.Sum first = sums.get(next);
            Map<Reason, CauseTotal> own = new EnumMap<>(Reason.class);
            for (; next < sums.size() && sums.get(next).group == first.group; next++) {
                own.put(sums.get(next).reason, totalOf(costs, sums.get(next), Optional.empty()));
            }
            visitor.accept(costs.keyOf(first), own);
        }
    }

    public Optional<Money> idleCost() {
        return Optional.of(costOf(Reason::isIdle)).filter(it -> !isUnmeasured);
    }

    public Optional<Money> queueingCost() {
        return reasons.diagnosis.queued().filter(it -> conditions.isEmpty()).flatMap(it -> atMeanRate(it.hours()));
    }

    /** Prices GPU-hours at the mean rate of all the time here. Empty if there is no time. */
    public Optional<Money> atMeanRate(BigDecimal gpuHours) {
        return Optional.of(timeOf(any -> true).hours())
                .filter(all -> all.signum() > 0)
                .map(all -> Sums.divided(costOf(any -> true).times(gpuHours), all, DECIMALS)
                        .rounded());
    }

    public Optional<Money> coldStartCost() {
        return Optional.of(costOf(it -> it.cause() == Cause.STARTUP || it == Reason.WORK_WHILE_STARTING))
                .filter(it -> !isUnmeasured);
    }

    public List<Finding> findings() {
        return isNarrowedToHolders ? FindingTable.withoutDetails(findings) : findings;
    }

    /** The conditions that narrowed it, such as {@code team=search}. */
    List<String> scope() {
        return conditions.stream()
                .map(it -> it.dimension + "=" + String.join(",", it.values))
                .toList();
    }

    /** The time here by rack. Empty if no node's rack is known. */
    public Optional<Racks> racks() {
        return Racks.of(reasons, kept);
    }

    /** The GPU-hours here of each of the {@link Diagnosis#jobs}. */
    public double[] hoursByJob() {
        double[] hours = new double[reasons.diagnosis.jobs().size()];
        for (int entry = 0; entry < reasons.size(); entry++) {
            int job = jobOf(reasons.row(entry));
            if (job != ReasonTable.NO_JOB) {
                hours[job] += reasons.gpuHours(entry);
            }
        }
        return hours;
    }

    private int jobOf(int row) {
        return kept.ofRows()[row] == RowIndex.LEFT_OUT ? ReasonTable.NO_JOB : reasons.jobOf(row);
    }

    /** Some jobs' costs by cause, at whole-card rates. */
    public Map<Job, Map<Cause, Money>> costsByJob(Predicate<Job> jobs, Predicate<Reason> which) {
        List<Job> all = reasons.diagnosis.jobs();
        List<Key> keys = IntStream.range(0, all.size())
                .filter(i -> jobs.test(all.get(i)))
                .mapToObj(i -> Keys.from(List.of(RowIndex.INDEX), Map.of(RowIndex.INDEX, String.valueOf(i))))
                .sorted()
                .toList();
        int[] ofJobs = new int[all.size()];
        Arrays.fill(ofJobs, RowIndex.LEFT_OUT);
        IntStream.range(0, keys.size()).forEach(group -> ofJobs[RowIndex.indexIn(keys.get(group))] = group);
        int[] ofRows = new int[reasons.table.rows()];
        Arrays.setAll(ofRows, row -> jobOf(row) == ReasonTable.NO_JOB ? RowIndex.LEFT_OUT : ofJobs[jobOf(row)]);
        CauseCosts bill = new CauseCosts(reasons, new RowIndex.Groups(keys, ofRows), which, false);
        Map<Job, Map<Cause, Money>> costs = new HashMap<>();
        for (CauseCosts.Sum sum : bill.sums()) {
            costs.computeIfAbsent(all.get(RowIndex.indexIn(bill.keyOf(sum))), it -> new EnumMap<>(Cause.class))
                    .put(sum.reason.cause(), bill.costOf(sum));
        }
        return costs;
    }
}
