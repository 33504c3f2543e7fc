package io.gpuaas.allocation.meter;

import io.gpuaas.allocation.store.Doubts;
import io.gpuaas.allocation.store.Futures;
import io.gpuaas.allocation.store.Span;
import io.gpuaas.metrics.series.SampleReader;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.DoubleConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One pass over the exporters' samples: slices are read a few at once, and handed to each card's meter in order. */
final class Metering {
    private static final long HOUR = Duration.ofHours(1).toMillis();

    private record Pending(
            Slicer slicer,
            Span slice,
            Scratch scratch,
            Future<SortedMap<String, Timeline>> timelines,
            boolean wasDoneAtOnce) {}

    private final SampleReader reader;
    private final SliceReader slices;
    private final Survey survey;
    private final Deque<Scratch> spare = new ArrayDeque<>();
    private final Span span;
    private final Rules rules;
    private final Doubts doubts;
    private final Supplier<CardBook> books;
    private final ScrapeIntervals intervals;
    private final SortedMap<String, CardMeter> cards = new TreeMap<>();

    Metering(
            SampleReader reader,
            SliceReader slices,
            Survey survey,
            Span span,
            Rules rules,
            Doubts doubts,
            Supplier<CardBook> books) {
        this.reader = reader;
        this.slices = slices;
        this.survey = survey;
        this.span = span;
        this.rules = rules;
        this.doubts = doubts;
        this.books = books;
        this.intervals = new ScrapeIntervals(slices, rules);
    }

    /** Fills the books, and returns the times in which each card was heard. */
    List<Span> run(DoubleConsumer progress) {
        // The scrapes just outside the window say who held each card at its edges.
        Span reach = span.widened(rules.maxGap(), rules.maxGap());
        readInSlices(reach, progress);
        closeGapsAfter(reach.end());

        long now = reader.now().toEpochMilli();
        List<Span> heard = new ArrayList<>();
        cards.values().forEach(card -> heard.addAll(card.finish(now)));
        return heard;
    }

    private void readInSlices(Span reach, DoubleConsumer progress) {
        // One more than can run, so that a reader is never idle while a slice is metered here.
        int mostPending = reader.parallelism() + 1;
        Slicer whole = Slicer.ofAll(survey, reach, rules, mostPending);
        Pending first = begin(whole, whole.first());
        closeGapsBefore(first.slice(), Futures.await(first.timelines()));
        double done = meter(first) / (double) reach.length();
        progress.accept(Math.min(1, done));
        List<Slicer> slicers = whole.split(survey);
        Deque<Pending> pending = new ArrayDeque<>();
        while (true) {
            for (Slicer slicer : slicers) {
                while (slicer.hasNext() && pending.size() < mostPending && !isWaiting(pending.peekLast())) {
                    pending.add(begin(slicer, slicer.next()));
                }
            }
            Pending next = pending.poll();
            if (next == null) {
                spare.clear();
                return;
            }
            try {
                done += meter(next) / (double) reach.length();
                boolean isLast = pending.isEmpty() && slicers.stream().noneMatch(Slicer::hasNext);
                progress.accept(isLast ? 1 : Math.min(1, done));
            } catch (Slicer.TooDense e) {
                for (Pending later : pending) {
                    later.timelines().cancel(false);
                    later.slicer().rewind(later.slice());
                }
                pending.clear();
                next.slicer().retry(next.slice());
            }
        }
    }

    /** A slice that is done at once was read on this thread, and reading further ahead would only take memory. */
    private static boolean isWaiting(@Nullable Pending latest) {
        return latest != null && latest.wasDoneAtOnce();
    }

    private Pending begin(Slicer slicer, Span slice) {
        long mostSamples = slicer.mostSamplesIn(slice);
        Scratch scratch = spare.isEmpty() ? new Scratch() : spare.remove();
        FutureTask<SortedMap<String, Timeline>> task =
                new FutureTask<>(() -> slices.readAll(slicer.shard, slice, mostSamples, scratch));
        reader.executor().execute(task);
        return new Pending(slicer, slice, scratch, task, task.isDone());
    }

    /** Returns how many of the fleet's milliseconds that was. */
    private double meter(Pending read) {
        SortedMap<String, Timeline> timelines = Futures.await(read.timelines());
        timelines.keySet().removeIf(uuid -> !read.slicer().shard.has(uuid));
        read.slicer().learnFrom(timelines.values());
        timelines.forEach((uuid, timeline) -> meterOf(uuid).accept(timeline, read.slice()));
        read.scratch().clear();
        spare.add(read.scratch());
        return (double) read.slice().length()
                * Math.max(1, read.slicer().shard.cards().size())
                / Math.max(1, survey.cards().size());
    }

    /** Finds the last earlier scrape of each card that has none just before the window. */
    private void closeGapsBefore(Span firstSlice, Map<String, Timeline> timelines) {
        Span edge = new Span(firstSlice.start(), span.start() + 1).within(firstSlice);
        Set<String> open = new TreeSet<>(survey.cards());
        timelines.forEach((uuid, timeline) -> {
            if (timeline.hasScrapeIn(edge)) {
                open.remove(uuid);
            }
        });
        long limit = span.start() - rules.maxSilence();
        for (long end = edge.start(); end > limit && !open.isEmpty(); ) {
            Span earlier = new Span(Math.max(limit, end - step(edge.start() - end)), end);
            slices.read(earlier, List.copyOf(open)).forEach((uuid, timeline) -> {
                if (timeline.hasScrapeIn(earlier)) {
                    long last = timeline.times().time(timeline.times().indexOf(earlier.end()) - 1);
                    meterOf(uuid).accept(timeline, new Span(last, earlier.end()));
                    open.remove(uuid);
                }
            });
            end = earlier.start();
        }
    }

    /** Finds the next later scrape of each card that has none just after the window. */
    private void closeGapsAfter(long edge) {
        Set<String> open = new TreeSet<>(cards.keySet());
        open.removeIf(uuid -> !meterOf(uuid).endsInAGap());
        long limit = span.end() + rules.maxSilence();
        for (long start = edge; start < limit && !open.isEmpty(); ) {
            Span later = new Span(start, Math.min(limit, start + step(start - edge)));
            slices.read(later, List.copyOf(open)).forEach((uuid, timeline) -> {
                if (timeline.hasScrapeIn(later)) {
                    long first = timeline.times().time(timeline.times().indexOf(later.start()));
                    meterOf(uuid).accept(timeline, new Span(later.start(), first + 1));
                    open.remove(uuid);
                }
            });
            start = later.end();
        }
    }

    /** Most gaps are short, so the search begins with an hour and widens. */
    private static long step(long searched) {
        return Math.min(12 * HOUR, Math.max(HOUR, 4 * searched));
    }

    private CardMeter meterOf(String uuid) {
        return cards.computeIfAbsent(uuid, key -> new CardMeter(key, span, rules, intervals, doubts, books.get()));
    }
}
