package io.gpuaas.allocation.cause.rules;

import io.gpuaas.allocation.cause.Cause;
import io.gpuaas.allocation.ledger.table.ActivityCells;
import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.metrics.dialect.DcgmGauge;
import io.gpuaas.model.quantity.Share;
import io.gpuaas.model.time.Span;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;

/** One pod's continuous time on one card, and the card's gauge readings in that time. */
public final class CardOccupancy {
    private static final long[] NO_TIME = {};

    final Pod pod;
    final List<Integer> rows = new ArrayList<>(1);
    final QuarterHourMeans activity = new QuarterHourMeans();

    private final CardShare cardShare;

    /** Each cell's total is the fraction of it in which the ledger's activity comes from GPU_UTIL. */
    QuarterHourMeans fromGpuUtil = QuarterHourMeans.NONE;

    QuarterHourMeans util = QuarterHourMeans.NONE;
    QuarterHourMeans dram = QuarterHourMeans.NONE;
    Dips dips = Dips.NONE;

    /** Its time by reason, as {@link TimeByReason#drain} packs it. */
    long[] millis = NO_TIME;

    Span span;
    long firstActivity = ActivityCells.NEVER;
    List<Span> pending = List.of();

    /** When the pod, and any gang that it waited for, left Pending. If unknown, it is the start of the span. */
    long runningSince;

    long startupEnd;
    boolean hasReadyTime;
    boolean mayHaveBeenPending;
    List<Dips.Dip> checkpoints = List.of();
    List<Span> parked = List.of();
    double maxMebibytes = Double.NaN;
    double cardMebibytes = Double.NaN;

    CardOccupancy(Pod pod, CardShare cardShare, Span span) {
        this.pod = pod;
        this.cardShare = cardShare;
        this.span = span;
    }

    void beforeSignals() {
        util = new QuarterHourMeans();
        dram = new QuarterHourMeans();
        dips = new Dips();
    }

    /** By then the checkpoints have been found among the dips. */
    void afterSignals() {
        util = util.orNone();
        dram = dram.orNone();
        dips = Dips.NONE;
    }

    public List<Integer> rows() {
        return Collections.unmodifiableList(rows);
    }

    public CardShare cardShare() {
        return cardShare;
    }

    public Span span() {
        return span;
    }

    public String podName() {
        return pod.labels.getOrEmpty("pod");
    }

    public double cards() {
        return (double) cardShare.parts() / Share.PARTS_PER_CARD;
    }

    public QuarterHourMeans activity() {
        return activity;
    }

    public List<Span> parked() {
        return parked;
    }

    /** The most GPU memory that the pod used, or NaN. */
    public double maxMebibytes() {
        return maxMebibytes;
    }

    /** The card's memory, or NaN. */
    public double cardMebibytes() {
        return cardMebibytes;
    }

    public double gpuHours(Predicate<Reason> reasons) {
        long sum = 0;
        for (long part : millis) {
            sum += reasons.test(TimeByReason.reasonOf(part)) ? TimeByReason.millisOf(part) : 0;
        }
        return cards() * (double) sum / 3_600_000;
    }

    /** Whether this is a pod whose phases are unknown, so that it may have been Pending. */
    public boolean lacksPhase() {
        return !podName().isEmpty() && pod.phases.isEmpty();
    }

    /** Adds one cell's activity to a mean of several cards. */
    void addTo(QuarterHourMeans mean, long cell) {
        long end = Math.min(cell + QuarterHourMeans.MILLIS, span.end());
        mean.add(Math.max(cell, span.start()), end, activity.mean(cell), cards());
    }

    boolean isFromGpuUtil(long cell) {
        double share = fromGpuUtil.total(cell);
        return share > 0
                && 2 * share * QuarterHourMeans.MILLIS
                        > (double) QuarterHourMeans.spanOf(cell).within(span).length();
    }

    /**
     * Whether the cell's activity comes from a stuck gauge. The meter does not correct the quarter hour in which a
     * gauge sticks or recovers, and earlier releases corrected none.
     */
    boolean isContradicted(long cell) {
        double gpuUtil = util.mean(cell);
        return !Double.isNaN(gpuUtil) && DcgmGauge.isStuck(activity.mean(cell), gpuUtil) && !isFromGpuUtil(cell);
    }

    /** Whether three cells in a row are contradicted. */
    boolean isContradicted() {
        int inARow = 0;
        long end = util.isEmpty() ? Long.MIN_VALUE : span.end();
        for (long cell = QuarterHourMeans.cellAt(span.start());
                cell < end && inARow < 3;
                cell += QuarterHourMeans.MILLIS) {
            inARow = isContradicted(cell) ? inARow + 1 : 0;
        }
        return inARow == 3;
    }

    /** Whether the pod had one whole card to itself and barely used it, whatever controller it has. */
    public boolean mightShare() {
        return cardShare.parts() == Share.PARTS_PER_CARD
                && cardShare.profile() == null
                && pod.job().model().isEmpty()
                && activity.mean() < 0.1
                && gpuHours(it -> it.cause() == Cause.PARKED) >= gpuHours(it -> true) / 2
                && !pod.job().reportsTraining()
                && cards() <= 1
                && pod.occupancies.stream().filter(it -> it.span.overlaps(span)).count() == 1;
    }
}
