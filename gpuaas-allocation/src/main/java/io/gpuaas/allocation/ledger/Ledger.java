package io.gpuaas.allocation.ledger;

import io.gpuaas.allocation.io.FindingTable;
import io.gpuaas.allocation.ledger.Dimension.Condition;
import io.gpuaas.allocation.ledger.file.DaySplitter;
import io.gpuaas.allocation.ledger.table.AffectedTime;
import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.allocation.ledger.table.EnergyRows;
import io.gpuaas.allocation.ledger.table.LedgerData;
import io.gpuaas.allocation.ledger.table.MeteredPeriod;
import io.gpuaas.allocation.ledger.table.NodeLabels;
import io.gpuaas.allocation.ledger.table.TokenKey;
import io.gpuaas.metrics.dialect.JobDetails;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.text.LabelNames;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import io.gpuaas.model.value.Internal;
import io.gpuaas.model.value.Lists;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Who held which card and when, and how active the card was. Every bill and ratio is a view of a ledger, so no two can
 * disagree. Narrowing a ledger copies nothing.
 *
 * <p>The dimensions are {@code card}, {@code node}, {@code cluster}, {@code model}, {@code profile}, {@code hour},
 * {@code day}, {@code month}, and any label of the owner: {@code namespace}, {@code pod}, {@code queue}, {@code team}
 * and so on, and a holder's {@code job}, {@code priority_class} and {@code outcome}. {@code label:model} selects a label that has the name of a built-in dimension.
 *
 * <p>GPU time is exact for any window. Activity is stored in 15-minute cells, and is prorated where a window cuts a
 * cell.
 */
public final class Ledger implements JsonResult {

    private final Tables tables;
    private final Window window;
    private final Map<Finding, Optional<AffectedTime>> findings;
    private final List<Condition> conditions;
    private final @Nullable Subtotals subtotals;
    private final List<OwnershipMap> maps;

    private Ledger(
            Tables tables,
            Window window,
            Map<Finding, Optional<AffectedTime>> findings,
            List<Condition> conditions,
            @Nullable Subtotals subtotals,
            List<OwnershipMap> maps) {
        this.maps = maps;
        this.tables = tables;
        this.window = window;
        this.findings = findings;
        this.conditions = conditions;
        this.subtotals = subtotals;
    }

    /** Begins a ledger of the platform's own record of cards, holdings and tokens. */
    public static LedgerBuilder builder(Window window) {
        return new LedgerBuilder(window);
    }

    /** The labels of all nodes, even in a narrowed ledger. */
    @Internal
    public NodeLabels nodeLabels() {
        return new NodeLabels(tables.outline.table());
    }

    /** The same time with no condition of {@link #where}. */
    @Internal
    public Ledger widened() {
        return new Ledger(tables, window, findings, List.of(), null, maps);
    }

    /** For each call of {@link #where}, its dimension and the values that it keeps. Null is a missing value. */
    @Internal
    public List<Map.Entry<String, Set<@Nullable String>>> conditions() {
        return conditions.stream().map(it -> Map.entry(it.name(), it.values())).toList();
    }

    /** The energy of all cards, even in a narrowed ledger. */
    @Internal
    public EnergyRows energy() {
        return new EnergyRows(tables.outline.table(), Span.of(window));
    }

    /** Wraps the data that a meter has produced. */
    @Internal
    public static Ledger of(LedgerData data) {
        return of(Tables.inMemory(data));
    }

    static Ledger of(Tables tables) {
        return of(tables, List.of());
    }

    private static Ledger of(Tables tables, List<OwnershipMap> maps) {
        Window window = tables.outline.window();
        Ledger withoutFindings = new Ledger(tables, window, Map.of(), List.of(), null, maps);
        return new Ledger(tables, window, FindingMessages.of(tables, withoutFindings::usage), List.of(), null, maps);
    }

    /** The GPU time that a finding affects. Like the finding, it is not narrowed by {@link #where}. */
    @Internal
    public Optional<AffectedTime> timeAffectedBy(Finding finding) {
        return findings.getOrDefault(finding, Optional.empty());
    }

    /** The underlying data. It rejects a ledger narrowed by {@link #where}, which is not a complete record. */
    @Internal
    public LedgerData data() {
        requireNotNarrowed();
        LedgerData outline = tables.outline;
        return new LedgerData(tables.whole(), window, outline.periods(), outline.collector(), outline.notes());
    }

    private void requireNotNarrowed() {
        if (!conditions.isEmpty()) {
            throw new BadInputException(
                    "This ledger is narrowed by " + conditions.get(0).name()
                            + ", so it is not the whole record of its time. Do this first, and narrow afterwards.");
        }
    }

    /**
     * Merges ledgers of other times, clusters or kinds of source, and keeps this one's zone. Overlapping time counts
     * once. There a final ledger replaces a provisional one, and of two provisional ones the more recent wins.
     *
     * @throws BadInputException if two are final for the same cards and time, and differ; or if one is narrowed by
     *     {@link #where}
     */
    public Ledger merge(Ledger... others) {
        List<LedgerData> all = new ArrayList<>(List.of(data()));
        Stream.of(others).forEach(other -> all.add(other.data()));
        return of(DaySplitter.merge(all));
    }

    /** Sets the cluster of the cards that have none, so that a merge keeps them apart from other clusters. */
    public Ledger withCluster(String name) {
        if (name.isBlank()) {
            throw new BadInputException("A cluster's name cannot be empty");
        }
        return of(data().inCluster(name.strip()));
    }

    /** Adds the map's labels to the holders, as they applied at each time. A holder's own labels take precedence. */
    public Ledger withOwners(OwnershipMap owners) {
        requireNotNarrowed();
        return of(
                tables.map(table -> owners.applyTo(table, window.zone()), Span.of(window)),
                Lists.concat(maps, List.of(owners)));
    }

    /** What the ownership maps say at the window's end of all holders with one label, though there may be none. */
    @Internal
    public Labels ownersOf(String label, String value) {
        Labels known = Labels.of(label, value);
        for (OwnershipMap map : maps) {
            for (Map.Entry<String, String> own : known.asMap().entrySet()) {
                known = LabelNames.orElse(known, map.labelsOf(own.getKey(), own.getValue(), window));
            }
        }
        return known;
    }

    /** The time that this ledger covers. Its zone sets when days and months begin. */
    public Window window() {
        return window;
    }

    /**
     * The findings for all that was metered, even in a narrowed ledger, and for filters that matched nothing. Once it is
     * narrowed to some holders they name nobody else: those of the fleet keep only their codes.
     */
    public List<Finding> findings() {
        List<Finding> all = new ArrayList<>(
                isNarrowedToHolders() ? FindingTable.withoutDetails(findings.keySet()) : findings.keySet());
        ConditionFindings ofConditions = new ConditionFindings(tables, window, isNarrowedToHolders());
        for (Condition condition : conditions) {
            all.addAll(ofConditions.of(condition, () -> without(condition)));
        }
        return List.copyOf(all);
    }

    private Ledger without(Condition condition) {
        return new Ledger(
                tables,
                window,
                findings,
                conditions.stream().filter(it -> !it.equals(condition)).toList(),
                null,
                maps);
    }

    /** Whether a scrape gap was still open when this was metered, so that metering again may change the figures. */
    public boolean isProvisional() {
        return findings.keySet().stream().anyMatch(finding -> finding.code() == Finding.Code.PROVISIONAL);
    }

    /** Whether this ledger was filtered by {@link #where}. */
    @Internal
    public boolean isNarrowed() {
        return !conditions.isEmpty();
    }

    /**
     * Whether {@link #where} selected holders, as by team, and not only cards or times. The ledger then no longer
     * accounts for all of its cards' time, so its bill has no asset cost.
     */
    @Internal
    public boolean isNarrowedToHolders() {
        return conditions.stream().anyMatch(condition -> condition.dimension().picksHolders());
    }

    /** The built-in dimensions, and every label that an owner has. */
    public SortedSet<String> dimensions() {
        SortedSet<String> names = new TreeSet<>(Dimension.BUILT_IN);
        for (String label : tables.outline.table().owners().labelNames()) {
            names.add(Dimension.BUILT_IN.contains(label) ? Dimension.LABEL_PREFIX + label : label);
        }
        if (!Collections.disjoint(names, JobDetails.JOB_LABELS)) {
            names.add(JobDetails.JOB);
        }
        if (!tables.outline.table().counts(TokenKey.Source.ENDING).isEmpty()) {
            names.add(JobDetails.OUTCOME);
        }
        return Collections.unmodifiableSortedSet(names);
    }

    /** Keeps the time that has one of these values for the dimension. The empty string matches a missing value. */
    public Ledger where(String dimension, String... values) {
        Dimension resolved = tables.dimension(dimension);
        UnaryOperator<String> spelling =
                resolved instanceof Dimension.OfCardShare it ? it.spelling() : UnaryOperator.identity();
        Set<@Nullable String> kept = new HashSet<>();
        for (String value : values) {
            kept.add(value.isEmpty() ? null : spelling.apply(value));
        }
        List<Condition> narrower = Lists.concat(conditions, List.of(new Condition(dimension, resolved, kept)));
        return new Ledger(tables, window, findings, narrower, null, maps);
    }

    /** Narrows the window, and keeps this ledger's zone. It rejects time outside the current window. */
    public Ledger during(Window part) {
        if (part.start().isBefore(window.start()) || part.end().isAfter(window.end())) {
            throw new BadInputException("This ledger covers " + window + ", which does not hold all of " + part);
        }
        return new Ledger(tables, part.withZone(window.zone()), findings, conditions, subtotals, maps);
    }

    /** The totals of everything in this ledger. */
    public Usage usage() {
        SortedMap<Key, Usage> all = by();
        return all.isEmpty()
                ? new Usage(new UsageSums(), new CapacitySums(lacksCapacity(List.of())).totals(), false)
                : all.values().iterator().next();
    }

    /** Groups by the dimensions. If one of them describes holders, as a label does, only held time forms groups. */
    public SortedMap<Key, Usage> by(String... dimensions) {
        List<String> names = List.of(dimensions);
        List<Dimension> resolved = tables.dimensions(names);
        boolean ofHoldersOnly = isNarrowedToHolders() || resolved.stream().anyMatch(Dimension::picksHolders);
        return Collections.unmodifiableSortedMap(
                subtotalsAt(List.of()).by(names).sum(Span.of(window), names, ofHoldersOnly, lacksCapacity(resolved)));
    }

    /**
     * Returns the same ledger, which keeps its sums between these times. {@link #by} then reads the rows once for all
     * the windows that begin and end at them, and once in all for these lists of dimensions.
     */
    @Internal
    public Ledger withSubtotals(List<Instant> times, List<List<String>> groupings) {
        Subtotals kept = subtotalsAt(times);
        kept.prepare(groupings);
        return new Ledger(tables, window, findings, conditions, kept, maps);
    }

    /** Returns the same ledger with only these of its sums, since those by pod take much memory. */
    @Internal
    public Ledger keepingSubtotals(List<List<String>> groupings) {
        return new Ledger(
                tables, window, findings, conditions, subtotalsAt(List.of()).keeping(groupings), maps);
    }

    private Subtotals subtotalsAt(List<Instant> times) {
        Periods cuts = Periods.of(window, times.stream().mapToLong(Instant::toEpochMilli));
        return subtotals != null && subtotals.areCutAtAll(cuts) ? subtotals : new Subtotals(tables, conditions, cuts);
    }

    /** Whether the view includes a source that lists only jobs, so that capacity is unknown even when no job ran. */
    private boolean lacksCapacity(List<Dimension> groupedBy) {
        return tables.outline.periods().stream()
                        .anyMatch(it -> (it.kind() == MeteredPeriod.Kind.SACCT || it.kind() == MeteredPeriod.Kind.USAGE)
                                && it.span().overlaps(Span.of(window)))
                && Stream.concat(conditions.stream().map(Condition::dimension), groupedBy.stream())
                        .noneMatch(it -> it instanceof Dimension.OfCardShare && !it.picksHolders());
    }

    /** The totals for each step from the window's start, in order, including steps in which nothing was held. */
    public Map<Window, Usage> overTime(Duration step) {
        if (step.toMillis() <= 0) {
            throw new BadInputException("A step must be a millisecond or more, not " + step);
        }
        Periods steps = Periods.of(window, step);
        List<UsageSums> heldSums =
                Stream.generate(UsageSums::new).limit(steps.count()).toList();
        boolean lacksCapacity = lacksCapacity(List.of());
        List<CapacitySums> capacitySums = Stream.generate(() -> new CapacitySums(lacksCapacity))
                .limit(steps.count())
                .toList();
        scans(steps.cutFor(List.of(), conditions))
                .forEach(scan -> scan.visitAll((row, period, from, to, counted) -> {
                    CardShare cardShare = scan.table.cardShareOf(row);
                    int index = steps.indexOf(from);
                    capacitySums.get(index).add(scan.table, row, cardShare, from, to);
                    if (counted) {
                        heldSums.get(index).add(scan.table, row, cardShare, from, to);
                    }
                }));
        Map<Window, Usage> series = new LinkedHashMap<>();
        for (int i = 0; i < steps.count(); i++) {
            series.put(
                    steps.window(steps.start(i), steps.end(i)),
                    new Usage(heldSums.get(i), capacitySums.get(i).totals(), isNarrowedToHolders()));
        }
        return Collections.unmodifiableMap(series);
    }

    /** The holdings, clipped to this ledger's window, in no defined order. The stream creates them lazily. */
    public Stream<Holding> holdings() {
        return new RowScan(tables.whole(), periods(List.of()), conditions).holdings();
    }

    /** Gives the holdings of each group of {@link #by}. The first call reads the rows, once for all groups. */
    @Internal
    public Function<Key, Stream<Holding>> holdingsBy(List<String> dimensions) {
        List<Dimension> resolved = tables.dimensions(dimensions);
        return new GroupedHoldings(
                dimensions, resolved, () -> new RowScan(tables.whole(), periods(resolved), conditions))::of;
    }

    /**
     * Visits the held time of many views in one pass. For the share that is held, the visitor gives what takes the
     * holding's values for the dimensions, and its time in each view that keeps some. A holding may come in pieces.
     *
     * @param views by any name; each must be narrowed from this ledger
     */
    @Internal
    public <T> void visitHeld(
            Map<T, Ledger> views, List<String> dimensions, Function<CardShare, BiConsumer<Key, Map<T, Span>>> visitor) {
        List<ViewIndex.View<T>> all = new ArrayList<>();
        views.forEach((name, view) -> all.add(new ViewIndex.View<>(
                name, Span.of(view.window), view.conditions.subList(conditions.size(), view.conditions.size()))));
        ViewIndex<T> index = new ViewIndex<>(all);
        List<Dimension> resolved = tables.dimensions(dimensions);
        List<Condition> ofViews =
                all.stream().flatMap(it -> it.conditions().stream()).toList();
        all.stream()
                .map(ViewIndex.View::span)
                .reduce(Span::hull)
                .ifPresent(span -> scans(
                                during(span.toWindow()).periods(resolved).cutFor(List.of(), ofViews))
                        .forEach(scan -> index.visitAll(
                                scan,
                                (row, period, times) -> visitor.apply(scan.table.cardShareOf(row))
                                        .accept(scan.key(dimensions, resolved, row, period), times))));
    }

    private Periods periods(List<Dimension> groupedBy) {
        return Periods.of(window, LongStream.empty()).cutFor(groupedBy, conditions);
    }

    private Stream<RowScan> scans(Periods periods) {
        return tables.during(periods.span()).map(table -> new RowScan(table, periods, conditions));
    }

    @Override
    public String toString() {
        return "Ledger " + window + ": " + (tables.isInMemory() ? usage() : "in its files");
    }
}
