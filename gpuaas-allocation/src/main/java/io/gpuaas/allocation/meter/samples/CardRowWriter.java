package io.gpuaas.allocation.meter.samples;

import io.gpuaas.allocation.ledger.table.ActivityCells;
import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.allocation.ledger.table.FindingCollector;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.meter.join.HostTables;
import io.gpuaas.allocation.meter.join.RowBoundaries;
import io.gpuaas.metrics.dialect.DcgmGauge;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.quantity.Share;
import io.gpuaas.model.time.Span;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Writes one card's rows in time order. Consecutive scrapes with the same holders and gauge extend one row. */
final class CardRowWriter {
    /** The unfinished row of one device. */
    private record OpenRow(Device device, int rank, ActivityCells cells) {}

    final SilentInstances instances = new SilentInstances();

    private final HostTables tables;
    private final FindingCollector collector;
    private @Nullable CardLayout layout;
    private @Nullable OpenRow[] open = new OpenRow[0];
    private long layoutStart;
    private long end;

    private final Function<Card, RowBoundaries> cutsOf;
    private @Nullable RowBoundaries cuts;
    private @Nullable CardLayout cutLayout;
    private long nextCut = Long.MAX_VALUE;

    CardRowWriter(HostTables tables, FindingCollector collector, Function<Card, RowBoundaries> cutsOf) {
        this.tables = tables;
        this.collector = collector;
        this.cutsOf = cutsOf;
    }

    /** Returns the first row boundary after this time, and ends the open rows if the previous boundary was reached. */
    @SuppressWarnings("ReferenceEquality") // only a shortcut
    long cutAfter(long time, CardLayout seen) {
        if (time >= nextCut) {
            close();
        }
        if (time >= nextCut || seen != cutLayout) {
            cuts = cuts == null ? cutsOf.apply(seen.card()) : cuts;
            cutLayout = seen;
            nextCut = cuts.after(time, seen.onlyHolder());
        }
        return nextCut;
    }

    /** Writes one scrape's layout and readings for a span of time, which may be empty. */
    void observe(CardLayout seen, int[] readings, int firstReading, long from, long to) {
        for (long start = from; start < to; start = end) {
            long until = Math.min(to, cutAfter(start, seen));
            begin(seen, start);
            for (int device = 0; device < open.length; device++) {
                int reading = readings[firstReading + device];
                cellsFor(seen, device, reading, start).extend(until, PackedActivity.activity(reading));
            }
            end = until;
        }
    }

    /**
     * The meter's inner loop. Writes a run's scrapes from {@code firstScrape}, each valid until the next. It stops at
     * {@code lastScrape}, or earlier if the next scrape is after {@code until} or follows a gap. It writes at least one
     * scrape, and returns the one at which it stopped.
     */
    int observe(CardTimeline.Run run, int firstScrape, int lastScrape, long until, long maxGap) {
        long[] times = run.times;
        int[] readings = run.readings;
        int first = firstScrape + run.shift;
        int last = lastScrape + run.shift;
        begin(run.layout, times[first]);
        int devices = open.length;
        for (int device = 0; device < devices; device++) {
            int at = run.readingsOf(firstScrape) + device;
            int rank = PackedActivity.rank(readings[at]);
            ActivityCells cells = cellsFor(run.layout, device, readings[at], times[first]);
            int scrape = first;
            while (scrape < last && times[scrape + 1] <= until && times[scrape + 1] - times[scrape] <= maxGap) {
                int reading = readings[at];
                if (PackedActivity.rank(reading) != rank) {
                    rank = PackedActivity.rank(reading);
                    cells = cellsFor(run.layout, device, reading, times[scrape]);
                }
                cells.extend(times[++scrape], PackedActivity.activity(reading));
                at += devices;
                int summed = sumCell(run, scrape, last, at, reading, until, maxGap, cells);
                scrape += summed;
                at += summed * devices;
            }
            last = scrape;
        }
        end = times[last];
        return last - run.shift;
    }

    /**
     * Sums in locals the scrapes that stay in the current cell, have the gauge of the previous reading, and are not the
     * row's first activity. Returns their count.
     */
    private int sumCell(
            CardTimeline.Run run,
            int first,
            int last,
            int at,
            int previous,
            long until,
            long maxGap,
            ActivityCells cells) {
        long[] times = run.times;
        int[] readings = run.readings;
        int devices = open.length;
        int idle = previous - PackedActivity.activity(previous);
        int maxActivity = cells.maxActivityBeforeFirst();
        long cellEnd = Math.min(until, cells.cellEnd());
        long time = times[first];
        long work = 0;
        int scrape = first;
        for (; scrape < last; scrape++, at += devices) {
            long next = times[scrape + 1];
            int activity = readings[at] - idle;
            if (next > cellEnd || next - time > maxGap || (activity | maxActivity - activity) < 0) {
                break;
            }
            work += (next - time) * activity;
            time = next;
        }
        if (scrape > first) {
            cells.extendBy(time, work);
        }
        return scrape - first;
    }

    /** Writes the unfinished rows. */
    void close() {
        changeTo(null, end);
    }

    @SuppressWarnings("ReferenceEquality") // a shortcut for the usual case; equal layouts are handled too
    private void begin(CardLayout seen, long from) {
        if (from != end) {
            close();
        }
        if (seen != layout) {
            changeTo(seen, from);
        }
    }

    /** Ends the rows of the devices that changed, and keeps the others open. */
    private void changeTo(@Nullable CardLayout next, long from) {
        CardLayout previous = layout;
        layout = next;
        if (previous == null ? next == null : next != null && previous.isSameAs(next)) {
            return;
        }
        @Nullable
        OpenRow[] carried = new OpenRow[next == null ? 0 : next.devices().size()];
        if (previous != null) {
            // If the card has one device before and after, that device is the one that changed.
            boolean mayCarry = next != null
                    && open.length + carried.length > 2
                    && next.card().equals(previous.card());
            for (OpenRow row : open) {
                int index =
                        row != null && next != null && mayCarry ? next.devices().indexOf(row.device()) : -1;
                if (index >= 0) {
                    carried[index] = row;
                } else if (row != null) {
                    write(previous.card(), row);
                }
            }
            endLayout(previous);
        }
        open = carried;
        layoutStart = from;
    }

    private void endLayout(CardLayout ended) {
        instances.addLayout(ended, new Span(layoutStart, end));
        if (!ended.findings().isEmpty()) {
            ended.findings()
                    .forEach((code, about) -> collector.note(code, ended.card(), new Span(layoutStart, end), about));
        }
    }

    private ActivityCells cellsFor(CardLayout seen, int device, int reading, long from) {
        OpenRow row = open[device];
        if (row == null || row.rank() != PackedActivity.rank(reading)) {
            if (row != null) {
                write(seen.card(), row);
            }
            row = new OpenRow(seen.devices().get(device), PackedActivity.rank(reading), new ActivityCells(from));
            open[device] = row;
        }
        return row.cells();
    }

    private void write(Card card, OpenRow row) {
        HoldingTable table = tables.of(card);
        Device device = row.device();
        ActivityCells cells = row.cells();

        DcgmGauge gauge = PackedActivity.gauge(row.rank());
        String metric = gauge == null
                ? null
                : gauge == DcgmGauge.GPU_UTIL && !device.gauge().isEmpty() ? device.gauge() : gauge.name();
        for (Device.Holder holder : device.holders()) {
            CardShare cardShare = new CardShare(
                    card, CardShare.State.HELD, device.profile(), holder.share(), holder.deviceShare(), metric);
            table.add(cardShare, holder.labels(), cells);
        }
        if (device.holders().isEmpty()) {
            table.add(
                    new CardShare(card, CardShare.State.FREE, device.profile(), device.share(), Share.WHOLE, metric),
                    null,
                    cells);
        }
    }
}
