package io.gpuaas.allocation.meter.samples;

import io.gpuaas.allocation.meter.join.MigShares;
import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.dialect.DcgmGauge;
import io.gpuaas.metrics.dialect.DcgmSeries;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.series.SeriesSink;
import io.gpuaas.metrics.stream.SeriesReader;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Span;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Reads the cards' timelines for one slice of time: the best gauge first, then each fallback gauge only for the cards and
 * times that are still uncovered. Thread-safe, as each read keeps its own state.
 */
final class SliceReader {
    /** Scattered holes are merged into at most this many reads per gauge, so that a flaky fleet needs few requests. */
    private static final int MAX_RANGES = 16;

    private final SeriesReader reader;
    private final SourceIndex sourceIndex;
    private final MeterSettings settings;
    private final DcgmDialect dialect;
    private final MigShares migShares;

    private final FallbackHolders fallbackHolders;
    private final boolean hasRecords;

    /** With lifecycle records, a card that shows no holder may still have one. */
    SliceReader(
            SeriesReader reader,
            SourceIndex sourceIndex,
            DcgmDialect dialect,
            MeterSettings settings,
            Span metered,
            boolean hasRecords) {
        this.fallbackHolders = new FallbackHolders(
                reader.store(), sourceIndex, metered.widened(settings.maxSilence(), settings.maxSilence()));
        this.hasRecords = hasRecords;
        this.reader = reader;
        this.sourceIndex = sourceIndex;
        this.settings = settings;
        this.dialect = dialect;
        this.migShares = new MigShares(settings.migSlices());
    }

    /** Returns the timelines of all of a shard's cards. They extend past the slice; see {@link MeterSettings#padded}. */
    SortedMap<String, CardTimeline> readAll(Shard shard, Span slice, long maxSamples, ReadBuffers buffers) {
        Read read = new Read(slice, maxSamples, buffers);
        for (Map.Entry<DcgmGauge, List<Selector>> gauge : sourceIndex.gauges().entrySet()) {
            if (read.isBegun) {
                read.fillIn(gauge.getKey(), gauge.getValue());
            } else {
                read.takeEverything(shard, gauge.getKey(), gauge.getValue());
            }
        }
        return read.finish();
    }

    /** Returns the timelines of only these cards. */
    SortedMap<String, CardTimeline> read(Span slice, Collection<String> cards) {
        Read read = new Read(slice, Long.MAX_VALUE, new ReadBuffers());
        read.lookFor(cards);
        sourceIndex.gauges().forEach(read::fillIn);
        return read.finish();
    }

    private final class Read {
        final Span slice;
        final Span span;
        /** By card, the pieces of each series. */
        final Map<String, Map<Labels, List<SeriesSlice>>> piecesByCard = new HashMap<>();

        final SortedMap<String, CardTimeline> timelines = new TreeMap<>();
        final Set<String> changed = new HashSet<>();

        /** The cards to which a fallback gauge could still add something. */
        final Set<String> incomplete = new TreeSet<>();

        boolean isBegun;

        long samplesLeft;

        final ReadBuffers buffers;

        /** Buffers for the samples of a fallback gauge that are kept. */
        long[] keptTimes = {};

        double[] keptValues = {};

        Read(Span slice, long maxSamples, ReadBuffers buffers) {
            this.slice = slice;
            this.buffers = buffers;
            samplesLeft = maxSamples;
            span = settings.padded(slice);
        }

        void takeEverything(Shard shard, DcgmGauge gauge, List<Selector> names) {
            for (Selector name : names) {
                reader.pieces(
                        name.and(shard.matchers()),
                        span,
                        (labels, times, values, count) -> add(
                                labels,
                                new SeriesSlice(dialect.interpret(labels), gauge, times, values, count, buffers)));
            }
            mergeChanged();
            lookFor(shard.cards());
            incomplete.addAll(timelines.keySet());
            isBegun = true;
        }

        /** Asks the index first, since in a changing fleet most cards have no samples in most slices. */
        void lookFor(Collection<String> cards) {
            cards.stream().filter(card -> !timelines.containsKey(card)).forEach(incomplete::add);
            if (!incomplete.isEmpty()) {
                incomplete.retainAll(sourceIndex.cardsIn(reader.store(), sourceIndex.selectors(), span));
            }
        }

        void fillIn(DcgmGauge gauge, List<Selector> names) {
            List<UncoveredTime> uncoveredTimes = new ArrayList<>();
            for (String card : incomplete) {
                CardTimeline timeline = timelines.get(card);
                uncoveredTimes.addAll(
                        timeline == null
                                ? List.of(UncoveredTime.ofWholeCard(card, span))
                                : UncoveredTime.of(card, timeline, span, gauge, settings));
            }
            incomplete.clear();
            uncoveredTimes.forEach(uncoveredTime -> incomplete.add(uncoveredTime.uuid()));
            take(gauge, names, uncoveredTimes, series -> true);
        }

        SortedMap<String, CardTimeline> finish() {
            addFallbackHolders();
            correctStuckGauges();
            return timelines;
        }

        /** These series are read as FB_USED, which has no activity, so that they cannot replace the best gauge's readings. */
        private void addFallbackHolders() {
            List<UncoveredTime> free =
                    uncoveredTimes((card, timeline) -> fallbackHolders.timesToRead(card, timeline, settings.maxGap()));
            sourceIndex.gauges().values().stream()
                    .skip(1)
                    .forEach(names -> take(DcgmGauge.FB_USED, names, free, DcgmSeries::isHeld));
        }

        /** MIG instances and some exporters have no GPU_UTIL, so the other profiling gauge is tried next. */
        private void correctStuckGauges() {
            Map<String, StuckGauges> checks = new HashMap<>();
            for (DcgmGauge fallback : List.of(DcgmGauge.GPU_UTIL, DcgmGauge.GR_ENGINE_ACTIVE)) {
                List<Selector> names = sourceIndex.gauges().getOrDefault(fallback, List.of());
                if (names.isEmpty() || names.equals(sourceIndex.bestGauge())) {
                    continue;
                }
                List<UncoveredTime> steady = uncoveredTimes((card, timeline) -> checks.computeIfAbsent(
                                card, key -> new StuckGauges(timeline, span, hasRecords))
                        .unchecked(fallback));
                Read other = new Read(span, Long.MAX_VALUE, new ReadBuffers());
                other.take(
                        fallback,
                        names,
                        steady,
                        series -> fallback != DcgmGauge.GPU_UTIL
                                || series.instance().isEmpty());
                other.timelines.forEach((card, timeline) ->
                        Objects.requireNonNull(checks.get(card)).correct(timeline));
            }
            checks.forEach(
                    (card, check) -> timelines.computeIfPresent(card, (key, own) -> own.withStuck(check.stuck())));
        }

        private List<UncoveredTime> uncoveredTimes(BiFunction<String, CardTimeline, List<Span>> spansOf) {
            return timelines.entrySet().stream()
                    .map(it -> new UncoveredTime(
                            it.getKey(), spansOf.apply(it.getKey(), it.getValue()), Set.of(), time -> true))
                    .filter(it -> !it.spans().isEmpty())
                    .toList();
        }

        private void take(
                DcgmGauge gauge,
                List<Selector> names,
                List<UncoveredTime> uncoveredTimes,
                Predicate<DcgmSeries> isWanted) {
            uncoveredTimes.stream()
                    .collect(Collectors.groupingBy(UncoveredTime::knownInstances))
                    .forEach((knownInstances, alike) -> {
                        for (Span range : ranges(alike)) {
                            take(gauge, names, range, knownInstances, alike, isWanted);
                        }
                    });
            mergeChanged();
        }

        private void take(
                DcgmGauge gauge,
                List<Selector> names,
                Span range,
                Set<String> knownInstances,
                List<UncoveredTime> all,
                Predicate<DcgmSeries> isWanted) {
            Map<String, UncoveredTime> wanted = new TreeMap<>();
            all.stream().filter(it -> it.overlaps(range)).forEach(it -> wanted.put(it.uuid(), it));
            SeriesSink sink = (labels, times, values, count) -> {
                DcgmSeries series = dialect.interpret(labels);
                UncoveredTime uncoveredTime = wanted.get(series.uuid());
                if (uncoveredTime != null && isWanted.test(series)) {
                    if (keptTimes.length < count) {
                        keptTimes = new long[2 * count];
                        keptValues = new double[2 * count];
                    }
                    int kept = uncoveredTime.keep(times, values, count, keptTimes, keptValues);
                    if (kept > 0) {
                        add(labels, new SeriesSlice(series, gauge, keptTimes, keptValues, kept, buffers));
                    }
                }
            };
            List<LabelMatcher> otherInstances = knownInstances.isEmpty()
                    ? List.of()
                    : List.of(LabelMatcher.noneOf(DcgmDialect.INSTANCE_LABEL, knownInstances));
            for (List<LabelMatcher> cards : matchersFor(List.copyOf(wanted.keySet()))) {
                names.forEach(name -> reader.pieces(name.and(cards).and(otherInstances), range, sink));
            }
        }

        private void add(Labels labels, SeriesSlice slice) {
            samplesLeft -= slice.size();
            if (samplesLeft < 0) {
                throw new Slicer.TooDense(this.slice);
            }
            piecesByCard
                    .computeIfAbsent(slice.series.uuid(), card -> new LinkedHashMap<>())
                    .computeIfAbsent(labels, series -> new ArrayList<>(1))
                    .add(slice);
            changed.add(slice.series.uuid());
        }

        private void mergeChanged() {
            piecesByCard.forEach((card, all) -> {
                if (changed.remove(card)) {
                    List<SeriesSlice> whole = new ArrayList<>(all.size());
                    for (List<SeriesSlice> pieces : all.values()) {
                        if (pieces.size() > 1) {
                            SeriesSlice joined = SeriesSlice.join(pieces, buffers);
                            // Keep the joined series, since a fallback gauge may cause another merge of this card.
                            pieces.clear();
                            pieces.add(joined);
                        }
                        whole.add(pieces.get(0));
                    }
                    timelines.put(card, TimelineMerger.merge(card, whole, migShares, settings.maxGap(), buffers));
                }
            });
        }
    }

    /** The matchers that select these cards, one list per request. */
    private List<List<LabelMatcher>> matchersFor(List<String> cards) {
        if (cards.size() >= sourceIndex.cards().size()
                && cards.size() > 1
                && sourceIndex.cards().containsAll(cards)) {
            return List.of(List.of());
        }
        return sourceIndex.naming(cards).stream().map(List::of).toList();
    }

    /** Covers all the uncovered times with a few spans, split at the widest spaces between them. */
    private List<Span> ranges(List<UncoveredTime> uncoveredTimes) {
        List<Span> spans = Span.joined(
                uncoveredTimes.stream().flatMap(it -> it.spans().stream()).toList(), settings.maxGap());
        if (spans.size() <= MAX_RANGES) {
            return spans;
        }
        long[] spaces = IntStream.range(1, spans.size())
                .mapToLong(i -> spans.get(i).start() - spans.get(i - 1).end())
                .sorted()
                .toArray();
        return Span.joined(spans, spaces[spaces.length - MAX_RANGES]);
    }
}
