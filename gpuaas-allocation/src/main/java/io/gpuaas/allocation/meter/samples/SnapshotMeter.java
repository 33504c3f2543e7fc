package io.gpuaas.allocation.meter.samples;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.allocation.ledger.table.DatedFinding;
import io.gpuaas.allocation.ledger.table.FindingCollector;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.ledger.table.LedgerData;
import io.gpuaas.allocation.ledger.table.MeteredPeriod;
import io.gpuaas.allocation.ledger.table.RowCopier;
import io.gpuaas.allocation.meter.join.HostTables;
import io.gpuaas.allocation.meter.join.MigShares;
import io.gpuaas.allocation.meter.join.RowBoundaries;
import io.gpuaas.metrics.dialect.DcgmGauge;
import io.gpuaas.metrics.dialect.Translated;
import io.gpuaas.metrics.scrape.Scrape;
import io.gpuaas.metrics.scrape.TranslatedScrape;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Extends the scrapes of one moment over a whole window, interpreting them exactly as the meter does. */
public final class SnapshotMeter {
    private SnapshotMeter() {}

    public static Ledger of(List<Scrape> scrapes, Window window, MeterSettings settings) {
        Span span = Span.of(window);
        HostTables tables = new HostTables(false);
        FindingCollector collector = FindingCollector.timeless(span);
        MigShares migShares = new MigShares(settings.migSlices());
        List<DcgmSample> samples = translated(scrapes, settings);
        Set<String> withKnownHolders = samples.stream()
                .filter(it -> it.sample().labels().get(Translated.NO_HOLDERS_LABEL) == null)
                .map(it -> it.series().uuid())
                .collect(Collectors.toSet());
        for (List<SliceCursor> series : byCard(samples, span.start()).values()) {
            ScrapePlan plan = new ScrapePlan(series, List.of(), migShares);
            if (plan.layout.devices().stream().anyMatch(Device::isUnsized)) {
                throw new BadInputException(
                        "A MIG instance or partition of " + plan.layout.card()
                                + " has no known share. Keep the label GPU_I_PROFILE"
                                + " when scraping, and say how many compute slices an unknown model has (Meter.Builder.migSlices).");
            }
            int[] readings = new int[plan.layout.devices().size()];
            for (int i = 0; i < series.size(); i++) {
                int device = plan.deviceOf[i];
                // Other exporters' gauges have GPU_UTIL's rank, and come after it.
                if (isTranslated(series.get(i))
                        && series.stream().anyMatch(it -> it.slice.gauge.showsActivity() && !isTranslated(it))) {
                    continue;
                }
                if (device != ScrapePlan.NO_DEVICE) {
                    readings[device] =
                            PackedActivity.better(readings[device], series.get(i).slice.readings[series.get(i).at]);
                }
            }
            if (series.stream().anyMatch(cursor -> cursor.slice.impossible.length > 0)) {
                collector.note(Finding.Code.IMPOSSIBLE_VALUE, plan.layout.card(), span, "");
            }
            write(plan.layout, readings, span, tables, collector);
        }
        HoldingTable table = new HoldingTable();
        for (HoldingTable sampled : tables.all()) {
            RowCopier copier = new RowCopier(sampled, table, CardShare::withoutPartition);
            for (int row = 0; row < sampled.rows(); row++) {
                CardShare it = sampled.cardShareOf(row).withoutPartition();
                if (it.card().id().filter(withKnownHolders::contains).isPresent()) {
                    copier.copy(row);
                } else {
                    table.add(
                            it.unmeasured(CardShare.State.UNOBSERVED, it.profile(), it.share(), it.deviceShare()),
                            null,
                            span.start(),
                            span.end());
                    collector.note(Finding.Code.POD_MAPPING_OFF, it.card(), span, "");
                }
            }
        }
        ActivityFindings.note(table, collector);
        List<DatedFinding> notes = new ArrayList<>();
        if (table.rows() == 0) {
            notes.add(DatedFinding.of(
                    span,
                    Finding.Code.NO_CARDS,
                    "The scrapes have no series of dcgm-exporter or another known exporter, so nothing is known of GPUs or their cost.",
                    "Scrape dcgm-exporter on each GPU node, usually at port 9400, and check any label matchers."));
        }
        return Ledger.of(LedgerData.of(table, window, MeteredPeriod.Kind.CARDS, collector, notes));
    }

    private static boolean isTranslated(SliceCursor cursor) {
        return Translated.includes(cursor.slice.gauge.metric());
    }

    private static List<DcgmSample> translated(List<Scrape> scrapes, MeterSettings settings) {
        return DcgmSample.in(
                scrapes.stream()
                        .map(it -> TranslatedScrape.of(
                                        it,
                                        settings.site().dialects(),
                                        settings.serving().modelLabel(),
                                        settings.serving().tenantLabel())
                                .whole())
                        .toList(),
                settings.exporterPods());
    }

    private static SortedMap<String, List<SliceCursor>> byCard(List<DcgmSample> samples, long time) {
        SortedMap<String, List<SliceCursor>> cards = new TreeMap<>();
        CardScraper once = new CardScraper(new ReadBuffers.Page());
        ReadBuffers buffers = new ReadBuffers();
        for (DcgmSample sample : samples) {
            // Any other metric is treated like FB_USED: it shows the card and its holder, but no activity.
            DcgmGauge gauge = DcgmGauge.named(sample.metric()).orElse(DcgmGauge.FB_USED);
            SeriesSlice slice = new SeriesSlice(
                    sample.series(), gauge, new long[] {time}, new double[] {sample.value()}, 1, buffers);
            cards.computeIfAbsent(sample.series().uuid(), uuid -> new ArrayList<>())
                    .add(new SliceCursor(slice, once, 0));
        }
        return cards;
    }

    /** Writes the rows of one scrape for a whole span. */
    static void write(CardLayout layout, int[] readings, Span span, HostTables tables, FindingCollector collector) {
        CardRowWriter writer = new CardRowWriter(tables, collector, card -> RowBoundaries.NONE);
        writer.observe(layout, readings, 0, span.start(), span.end());
        writer.close();
        writer.instances.write(tables, collector, 0, 0);
    }
}
