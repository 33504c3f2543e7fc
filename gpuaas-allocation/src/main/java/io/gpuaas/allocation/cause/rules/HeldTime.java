package io.gpuaas.allocation.cause.rules;

import io.gpuaas.allocation.cause.Threshold;
import io.gpuaas.allocation.ledger.table.ActivityCells;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.model.time.Span;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;

/**
 * Splits held time by reason, a quarter hour at a time. Work comes from the ledger. Start-up, checkpoints and hangs
 * take the inactive part of their own spans, and the first matching rule takes the rest of the quarter hour.
 */
record HeldTime(HoldingTable table, Thresholds thresholds) {
    /** Memory-bound work has DRAM this much busier than the SMs. Normal training keeps both about equally busy. */
    private static final double DRAM_LEAD = 0.15;

    /** A quarter hour with less than this left to explain uses the rule of the next one, which has more evidence. */
    private static final long MIN_EVIDENCE_MILLIS = Duration.ofMinutes(2).toMillis();

    void split(CardOccupancy occupancy, int row, Span span, TimeByReason byReason) {
        if (table.cardShareOf(row).activityMetric() == null) {
            byReason.add(span.length());
            byReason.assign(Reason.PENDING_UNMEASURED, overlap(occupancy.pending, span.start(), span.end()));
            byReason.assignRest(Reason.NO_READING);
            return;
        }
        // This runs for every quarter hour of every card, so it works on times and makes no spans.
        List<Span> hangs = occupancy.pod.job().hangs;
        boolean isFromGpuUtil = Holders.isFromGpuUtil(table.cardShareOf(row));
        Span ofRow = table.span(row);
        double worked = 0;
        long assigned = 0;
        for (long cell = QuarterHourMeans.cellAt(span.start()); cell < span.end(); cell += QuarterHourMeans.MILLIS) {
            long from = Math.max(cell, span.start());
            long to = Math.min(cell + QuarterHourMeans.MILLIS, span.end());
            long length = to - from;
            byReason.add(length);
            // Rounded as a running sum, so that a month of cells is off by at most a millisecond.
            worked += Holders.activeMillis(table, row, ofRow, cell, from, to);
            long work = Math.min(length, Math.round(worked) - assigned);
            assigned += work;
            long started = Math.min(to, Math.max(from, occupancy.startupEnd));
            double hung = overlap(hangs, started, to);
            double pending = overlap(occupancy.pending, from, to);
            double early = (double) (started - from) + overlap(occupancy.pending, started, to);
            long earlyWork = early >= (double) length ? work : 0;
            // GPU_UTIL counts a waiting rank as busy. Work that exceeds the time outside the hang must lie inside it.
            long hungWork = isFromGpuUtil ? Math.max(0, work - earlyWork - (length - Math.round(hung))) : 0;
            byReason.assign(Reason.WORK_WHILE_STARTING, (double) earlyWork);
            byReason.assign(Reason.WORK_WHILE_HUNG, (double) hungWork);
            byReason.assign(Reason.WORK, (double) (work - earlyWork - hungWork));
            if (occupancy.isContradicted(cell)) {
                byReason.assign(Reason.HANG, overlap(hangs, from, to));
                byReason.assignRest(Reason.CONTRADICTED);
                continue;
            }
            byReason.assign(Reason.PENDING, pending);
            byReason.assign(occupancy.hasReadyTime ? Reason.BEFORE_READY : Reason.BEFORE_ACTIVITY, early - pending);
            List<Dips.Dip> dips = checkpointsIn(occupancy, started, to);
            for (int i = 0; i < dips.size(); i++) {
                Dips.Dip dip = dips.get(i);
                byReason.assign(Reason.DIPS, overlap(dip.span(), started, to) * (1 - dip.activity()));
            }
            byReason.assign(Reason.HANG, hung);
            byReason.assignRest(hung >= (double) (to - started) && hung > 0 ? Reason.HANG : reasonFor(occupancy, cell));
        }
    }

    private static double overlap(Span span, long from, long to) {
        return (double) Math.max(0, Math.min(span.end(), to) - Math.max(span.start(), from));
    }

    private static double overlap(List<Span> spans, long from, long to) {
        if (spans.isEmpty()) {
            return 0;
        }
        double millis = 0;
        for (int i = firstEndingAfter(spans, Function.identity(), from);
                i < spans.size() && spans.get(i).start() < to;
                i++) {
            millis += overlap(spans.get(i), from, to);
        }
        return millis;
    }

    private static List<Dips.Dip> checkpointsIn(CardOccupancy occupancy, long from, long to) {
        return overlapping(occupancy.checkpoints, Dips.Dip::span, from, to);
    }

    /** The spans must be sorted and disjoint. */
    static <T> List<T> overlapping(List<T> items, Function<T, Span> spanOf, long from, long to) {
        if (items.isEmpty()) {
            return items;
        }
        int first = firstEndingAfter(items, spanOf, from);
        int last = first;
        while (last < items.size() && spanOf.apply(items.get(last)).start() < to) {
            last++;
        }
        return items.subList(first, last);
    }

    /** A binary search. The spans must be sorted and disjoint. */
    private static <T> int firstEndingAfter(List<T> items, Function<T, Span> spanOf, long time) {
        int low = 0;
        for (int high = items.size(); low < high; ) {
            int middle = (low + high) >>> 1;
            if (spanOf.apply(items.get(middle)).end() <= time) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    private Reason reasonFor(CardOccupancy occupancy, long cell) {
        long from = Math.max(cell, occupancy.span.start());
        long to = Math.min(cell + QuarterHourMeans.MILLIS, occupancy.span.end());
        long started = Math.min(to, Math.max(from, occupancy.startupEnd));
        double left = (double) (to - started) - overlap(occupancy.pod.job().hangs, started, to);
        List<Dips.Dip> dips = checkpointsIn(occupancy, started, to);
        for (int i = 0; i < dips.size(); i++) {
            left -= overlap(dips.get(i).span(), started, to);
        }

        if (left < (double) MIN_EVIDENCE_MILLIS
                && !Double.isNaN(occupancy.activity.mean(cell + QuarterHourMeans.MILLIS))) {
            return ruleFor(occupancy, cell + QuarterHourMeans.MILLIS, 1);
        }
        // Scales up the gauges' means, which include near-zero time that was already assigned to other causes.
        return ruleFor(occupancy, cell, (double) (to - from) / Math.max((double) MIN_EVIDENCE_MILLIS, left));
    }

    private Reason ruleFor(CardOccupancy occupancy, long cell, double dilution) {
        Job job = occupancy.pod.job();
        double scale = Math.max(1, dilution);
        double activity = occupancy.activity.mean(cell) * scale;
        double dram = occupancy.dram.mean(cell) * scale;
        boolean isLow = activity < thresholds.of(Threshold.LOW_ACTIVITY);
        boolean mayBeBottlenecked = activity < thresholds.of(Threshold.BUSY_ACTIVITY);
        boolean isOffPeak = activity < (occupancy.isFromGpuUtil(cell) ? job.offPeakBelowGpuUtil : job.offPeakBelow);
        if (!job.stragglers.isEmpty() && job.straggled.at(cell) > 0) {
            return Reason.SLOW_RANK;
        }
        if (mayBeBottlenecked && dram >= thresholds.of(Threshold.HIGH_DRAM) && dram >= activity + DRAM_LEAD) {
            return Reason.MEMORY_BOUND;
        }
        if (mayBeBottlenecked && occupancy.pod.throttled(cell) >= thresholds.of(Threshold.THROTTLED)) {
            return Reason.THROTTLED;
        }
        if (job.hasDuplicate && isLow) {
            return Reason.DUPLICATE;
        }
        if (job.model().isPresent()
                ? isOffPeak
                        || (activity < thresholds.of(Threshold.QUIET_ENGINE)
                                && !(dram >= thresholds.of(Threshold.LOW_ACTIVITY)))
                : job.followsTheDay && isOffPeak && (activity >= ActivityCells.IDLE || job.isDeployment)) {
            return Reason.QUIET_HOURS;
        }
        double wait = job.waitRatio.mean(cell);
        boolean isWaiting = wait >= thresholds.of(Threshold.COMMUNICATION_WAIT);
        boolean isSpinning = Double.isNaN(wait)
                && isLow
                && occupancy.util.mean(cell) * scale >= thresholds.of(Threshold.HIGH_UTIL)
                && job.isTraining();
        if (isWaiting || isSpinning) {
            return job.talksOverPcie ? Reason.OVER_PCIE : isWaiting ? Reason.WAIT_REPORTED : Reason.SPINNING;
        }
        if (occupancy.mayHaveBeenPending && cell < occupancy.firstActivity) {
            return Reason.PENDING_OR_PARKED;
        }
        if (overlap(occupancy.parked, cell, cell + QuarterHourMeans.MILLIS) > 0) {
            return activity == 0 && Double.isNaN(occupancy.util.mean(cell)) && !occupancy.isFromGpuUtil(cell)
                    ? Reason.PARKED_UNCHECKED
                    : Reason.PARKED;
        }
        if (job.isDeployment && isOffPeak) {
            return Reason.QUIET_HOURS;
        }
        return isLow ? Reason.LOW : Reason.NORMAL;
    }
}
