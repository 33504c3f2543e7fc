package io.gpuaas.allocation.cause.rules;

import io.gpuaas.allocation.ledger.table.ActivityCells;
import io.gpuaas.model.time.Span;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Finds the short periods in which a card's activity falls far below its recent level. */
final class Dips {
    private static final long MAX_DIP_MILLIS = Duration.ofMinutes(30).toMillis();
    private static final double MIN_LEVEL = 0.1;
    private static final double START_RATIO = 0.5;

    /** A dip's mean is below this fraction of the level. Noise may halve the activity, but seldom stays this low. */
    private static final double MAX_MEAN_RATIO = 0.35;

    /** A dip sooner than this after another is noise. Keeping it would make memory grow with the number of samples. */
    private static final long MIN_APART_MILLIS = Duration.ofMinutes(2).toMillis();

    record Dip(Span span, double activity) {}

    /** Stands in for those of all cards whose gauges are not being read. */
    static final Dips NONE = new Dips();

    private List<Dip> found = List.of();
    private double level;
    private long since = ActivityCells.NEVER;
    private long lastEnd = Long.MIN_VALUE;
    private long scrapedUntil;
    private double work;

    void hold(long from, long to, double activity) {
        if (from != scrapedUntil || (since != ActivityCells.NEVER && from - since > MAX_DIP_MILLIS)) {
            since = ActivityCells.NEVER;
            level = activity;
        }
        scrapedUntil = to;
        if (level >= MIN_LEVEL && activity < START_RATIO * level) {
            work = (since == ActivityCells.NEVER ? 0 : work) + activity * (double) (to - from);
            since = Math.min(since, from);
            return;
        }
        if (since != ActivityCells.NEVER && work < MAX_MEAN_RATIO * level * (double) (from - since)) {
            if (since - MIN_APART_MILLIS >= lastEnd) {
                found = found.isEmpty() ? new ArrayList<>(1) : found;
                found.add(new Dip(new Span(since, from), work / (double) (from - since)));
            }
            lastEnd = from;
        }
        since = ActivityCells.NEVER;
        level += (activity - level) / 4;
    }

    List<Dip> all() {
        return found;
    }
}
