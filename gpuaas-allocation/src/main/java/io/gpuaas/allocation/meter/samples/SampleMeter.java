package io.gpuaas.allocation.meter.samples;

import io.gpuaas.allocation.ledger.table.FindingCollector;
import io.gpuaas.allocation.meter.join.HostTables;
import io.gpuaas.allocation.meter.join.RowBoundaries;
import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.metrics.stream.SeriesReader;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.time.Span;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.function.Function;
import java.util.function.Predicate;

/** One pass over the exporters' samples. Slices are read in parallel, and passed to each card's meter in order. */
final class SampleMeter {

    private record Task(Slicer slicer, Span slice, long maxSamples, ReadBuffers buffers) {}

    private record Read(Task task, SortedMap<String, CardTimeline> timelines) {}

    private final SeriesReader series;
    private final SampleReader reader;
    private final SliceReader slices;
    private final SourceIndex sourceIndex;
    private final Deque<ReadBuffers> spare = new ArrayDeque<>();
    private final Span span;
    private final MeterSettings settings;
    private final FindingCollector collector;
    private final HostTables tables;
    private final Function<Card, RowBoundaries> cuts;
    private final CardGaps gaps;
    private final NearestScrapes nearest;
    private final TargetHistory targets;
    private final ScrapeIntervals intervals;
    private final SortedMap<String, CardMeter> cards = new TreeMap<>();

    SampleMeter(
            SeriesReader series,
            SliceReader slices,
            SourceIndex sourceIndex,
            Span span,
            MeterSettings settings,
            FindingCollector collector,
            HostTables tables,
            Function<Card, RowBoundaries> cuts) {
        this.series = series;
        this.tables = tables;
        this.reader = series.store();
        this.slices = slices;
        this.sourceIndex = sourceIndex;
        this.span = span;
        this.settings = settings;
        this.collector = collector;
        this.cuts = cuts;
        this.intervals = new ScrapeIntervals(slices, settings);
        this.gaps = new CardGaps(span, settings, tables, collector);
        this.nearest = new NearestScrapes(series, sourceIndex, slices);
        this.targets = new TargetHistory(series, far());
    }

    /**
     * Writes the rows, and adds to {@code scraped} the times in which each card was scraped.
     *
     * @param isRecorded whether lifecycle records name all of a card's holders
     */
    void run(DoubleConsumer progress, List<Span> scraped, Predicate<Card> isRecorded) {
        // The scrapes just outside the window show who held each card at its edges.
        Span reach = span.widened(settings.maxGap(), settings.maxGap());
        readInSlices(reach, progress);
        closeGapsAfter(reach.end());

        long now = reader.now().toEpochMilli();
        for (CardMeter card : cards.values()) {
            card.finish(now);
            scraped.addAll(card.scraped);
        }
        gaps.finish(cards.values(), targets, nearest, scraped);
        findSilentInstances(isRecorded);
        cards.values()
                .forEach(card ->
                        card.writer.instances.write(tables, collector, settings.maxGap(), settings.maxOutage()));
    }

    /** Complete after {@link #run}. */
    Map<Card, List<Span>> stops() {
        return gaps.stops;
    }

    private Span far() {
        return span.widened(settings.maxOutage(), settings.maxOutage());
    }

    private void readInSlices(Span reach, DoubleConsumer progress) {
        Slicer whole = Slicer.ofAll(sourceIndex, reach, settings, reader.parallelism() + 1);
        Read first = read(plan(whole, whole.first()));
        closeGapsBefore(first.task().slice(), first.timelines());
        double[] done = {0};
        Consumer<Read> use = read -> {
            done[0] += meter(read) / (double) reach.length();
            progress.accept(Math.min(1, done[0]));
        };
        use.accept(first);
        List<Slicer> slicers = whole.split(sourceIndex);
        while (slicers.stream().anyMatch(Slicer::hasNext)) {
            try {
                series.inOrder(
                        () -> slicers.stream()
                                .filter(Slicer::hasNext)
                                .findFirst()
                                .map(it -> plan(it, it.next())),
                        this::read,
                        use);
            } catch (Slicer.TooDense e) {
                slicers.forEach(Slicer::rewind);
                // The slices are metered in order, so the one that failed is the first that is left.
                slicers.stream()
                        .filter(Slicer::hasNext)
                        .findFirst()
                        .orElseThrow()
                        .shorten(e);
            }
        }
        spare.clear();
        progress.accept(1);
    }

    private Task plan(Slicer slicer, Span slice) {
        return new Task(
                slicer, slice, slicer.maxSamplesIn(slice), spare.isEmpty() ? new ReadBuffers() : spare.remove());
    }

    private Read read(Task task) {
        return new Read(task, slices.readAll(task.slicer().shard, task.slice(), task.maxSamples(), task.buffers()));
    }

    /** Meters a slice. Returns its length in milliseconds, weighted by its shard's part of the fleet. */
    private double meter(Read read) {
        Task task = read.task();
        Shard shard = task.slicer().shard;
        read.timelines().keySet().removeIf(uuid -> !shard.has(uuid));
        task.slicer().learnFrom(task.slice(), read.timelines().values());
        read.timelines().forEach((uuid, timeline) -> meterOf(uuid).accept(timeline, task.slice()));
        task.buffers().clear();
        spare.add(task.buffers());
        return (double) task.slice().length()
                * Math.max(1, shard.cards().size())
                / Math.max(1, sourceIndex.cards().size());
    }

    /** For each card with no scrape just before the window, finds its last earlier scrape. */
    private void closeGapsBefore(Span firstSlice, Map<String, CardTimeline> timelines) {
        Span edge = new Span(firstSlice.start(), span.start() + 1).within(firstSlice);
        // A card that is silent throughout the window may come back after it.
        Set<String> open = new TreeSet<>(sourceIndex.cards());
        open.addAll(sourceIndex.cardsIn(reader, sourceIndex.selectors(), new Span(span.end(), far().end())));
        open.addAll(cardsOfFailingTargets(timelines.values()));
        timelines.forEach((uuid, timeline) -> {
            if (timeline.hasScrapeIn(edge)) {
                open.remove(uuid);
            }
        });
        nearest.last(open, new Span(far().start(), edge.start()), List.of())
                .forEach((uuid, found) -> meterOf(uuid).accept(found.timeline(), new Span(found.time(), edge.start())));
    }

    /** The cards that went silent before the window, and whose scrape target fails during it. */
    private Set<String> cardsOfFailingTargets(Collection<CardTimeline> scrapedAtStart) {
        if (!sourceIndex.metrics().contains(ScrapeTargets.UP)) {
            return Set.of();
        }
        Span before = new Span(far().start(), span.start());
        Set<String> silent =
                new TreeSet<>(reader.labelValues("instance", sourceIndex.bestOfEachKind(), before.toWindow()));
        scrapedAtStart.forEach(timeline ->
                silent.removeAll(DcgmDialect.instancesOf(timeline.scrapers().keySet())));
        Set<String> failing = targets.failedIn(silent, span);
        if (failing.isEmpty()) {
            return Set.of();
        }
        List<LabelMatcher> ofThose = List.of(LabelMatcher.anyOf("instance", failing));
        return sourceIndex.cardsIn(reader, sourceIndex.selectors(ofThose), before);
    }

    /** For each card with no scrape just after the window, finds its next scrape. */
    private void closeGapsAfter(long edge) {
        List<String> open = cards.keySet().stream()
                .filter(uuid -> meterOf(uuid).endsInAGap())
                .toList();
        nearest.first(open, new Span(edge, far().end()), List.of())
                .forEach((uuid, found) -> meterOf(uuid).accept(found.timeline(), new Span(edge, found.time() + 1)));
    }

    /** For each MIG instance that is silent at an edge of the window, finds the other end of that silence. */
    private void findSilentInstances(Predicate<Card> isRecorded) {
        Map<String, SilentInstances> open = new TreeMap<>();
        cards.forEach((uuid, meter) -> {
            if (meter.writer.instances.hasRest()
                    && meter.card().filter(isRecorded).isEmpty()) {
                open.put(uuid, meter.writer.instances);
            }
        });
        if (open.isEmpty()) {
            return;
        }
        Span before = new Span(far().start(), span.start());
        for (String id : reader.labelValues(DcgmDialect.INSTANCE_LABEL, sourceIndex.selectors(), far().toWindow())) {
            List<LabelMatcher> instance =
                    List.of(LabelMatcher.of(DcgmDialect.INSTANCE_LABEL, LabelMatcher.Operator.EQUAL, id));
            nearest.last(cardsWhere(open, it -> it.lacksAtStart(id)), before, instance)
                    .forEach((uuid, found) ->
                            meterOf(uuid).writer.instances.wasLastSeen(id, found.layout(), found.time()));
            nearest.first(
                            cardsWhere(open, it -> it.silentAtEnd().contains(id)),
                            new Span(span.end(), far().end()),
                            instance)
                    .forEach((uuid, found) ->
                            meterOf(uuid).writer.instances.end(id, found.layout(), Math.max(span.end(), found.time())));
        }
    }

    private static List<String> cardsWhere(Map<String, SilentInstances> cards, Predicate<SilentInstances> which) {
        return cards.entrySet().stream()
                .filter(it -> which.test(it.getValue()))
                .map(Map.Entry::getKey)
                .toList();
    }

    private CardMeter meterOf(String uuid) {
        return cards.computeIfAbsent(
                uuid,
                key -> new CardMeter(
                        key, span, settings, intervals, collector, new CardRowWriter(tables, collector, cuts), gaps));
    }
}
