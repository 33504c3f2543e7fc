package io.gpuaas.allocation.meter.samples;

import io.gpuaas.allocation.ledger.table.ActivityCells;
import io.gpuaas.allocation.ledger.table.FindingCollector;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.meter.join.HostTables;
import io.gpuaas.allocation.meter.join.LifecycleJoin;
import io.gpuaas.allocation.meter.join.RowBoundaries;
import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.dialect.ExporterPods;
import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.stream.Futures;
import io.gpuaas.metrics.stream.SeriesReader;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import java.util.function.DoubleConsumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Looks up what a store has of dcgm-exporter around a window, and meters it. */
public final class ExporterReader {
    private final SampleReader reader;
    private final Window window;
    private final MeterSettings settings;
    private final SourceIndex sourceIndex;
    private final SeriesReader series;
    private final DcgmDialect dialect;

    /** The same lookup also finds out which of {@code otherMetrics} the store has. */
    public ExporterReader(SampleReader reader, Window window, MeterSettings settings, List<String> otherMetrics) {
        this.reader = reader;
        this.window = window;
        this.settings = settings;
        Span widest = Span.of(window).widened(LifecycleJoin.MARGIN, LifecycleJoin.MARGIN);
        Span near = widest.widened(settings.maxSilence(), settings.maxSilence());
        Span far = widest.widened(settings.maxOutage(), settings.maxOutage());
        this.sourceIndex = SourceIndex.of(reader, near.toWindow(), far.toWindow(), otherMetrics);
        this.series = new SeriesReader(reader, settings.gaps(), sourceIndex.metrics()::contains, settings.slice());
        ScrapeTargets targets =
                new ScrapeTargets(reader, sourceIndex, near, far.hull(near.widened(31 * Span.DAY, 31 * Span.DAY)));
        this.dialect = new DcgmDialect(new ExporterPods(targets::isTarget, settings.exporterPods()), targets);
    }

    /** Reads the metrics that the store has, among those that the meter uses. */
    public SeriesReader series() {
        return series;
    }

    public List<Selector> gauges() {
        return sourceIndex.selectors();
    }

    /**
     * Does other reading, while a second thread makes the index lookups that the exporters' first samples will need. They
     * depend on one another, so the store would otherwise answer them one at a time with nothing else to do.
     */
    public <T> T whileLookingUp(Supplier<T> other) {
        if (reader.parallelism() == 1) {
            return other.get();
        }
        long start = window.start().toEpochMilli();
        FutureTask<Boolean> lookups = new FutureTask<>(
                () -> sourceIndex
                        .bestGauge()
                        .forEach(gauge -> series.pieces(
                                gauge,
                                new Span(start, start + settings.maxGap()),
                                (labels, times, values, count) -> dialect.interpret(labels))),
                true);
        reader.executor().execute(lookups);
        try {
            T result = other.get();
            Futures.await(lookups);
            return result;
        } finally {
            lookups.cancel(false);
        }
    }

    /** Meters the samples, and adds to {@code scraped} the times in which each card was scraped. */
    public LifecycleJoin.Exporters read(
            LifecycleJoin join,
            boolean hasRecords,
            FindingCollector collector,
            DoubleConsumer progress,
            List<Span> scraped) {
        Span span = Span.of(window);
        // Activity is stored per quarter hour, so whole quarter hours are metered even where the window cuts one.
        Span metered =
                ActivityCells.cellsOf(hasRecords ? span.widened(LifecycleJoin.MARGIN, LifecycleJoin.MARGIN) : span);
        SliceReader slices = new SliceReader(series, sourceIndex, dialect, settings, metered, hasRecords);
        Function<Card, RowBoundaries> cuts = metered.equals(span) ? card -> RowBoundaries.NONE : join::cutsOf;
        HostTables tables = new HostTables(hasRecords);
        SampleMeter meter = new SampleMeter(series, slices, sourceIndex, metered, settings, collector, tables, cuts);
        if (!sourceIndex.gauges().isEmpty()) {
            meter.run(progress, scraped, join::recordsAllHolders);
        }
        List<Span> known = Span.joined(scraped, settings.maxSilence());
        List<Span> silences =
                known.stream().reduce(Span::hull).map(all -> all.without(known)).orElse(List.of());
        return new SampledExporters(
                tables,
                silences,
                meter.stops(),
                series,
                sourceIndex,
                new NearestScrapes(series, sourceIndex, slices),
                metered,
                metered.widened(settings.maxOutage(), settings.maxOutage()));
    }

    /** Notes the findings about the finished table's activity, and returns one about the reader's matchers, if any. */
    public Optional<Finding> check(HoldingTable table, FindingCollector collector) {
        ActivityFindings.note(table, collector);
        return sourceIndex.partlyHiddenCards(reader, window);
    }
}
