package io.gpuaas.allocation.meter.samples;

import io.gpuaas.model.time.Span;
import java.time.Duration;
import java.util.Collection;
import java.util.List;

/**
 * Divides a shard's time into slices to read. Each read makes the server walk its index again, so slices are as long as
 * memory allows, and a large fleet is read one shard at a time. The length depends on the density of samples, which HA
 * pairs, MIG, shared cards and short intervals each multiply.
 */
final class Slicer {
    private static final long HOUR = Duration.ofHours(1).toMillis();
    private static final long MAX_SLICE_MILLIS = Duration.ofDays(11).toMillis();

    /** A fleet whose slices would be shorter than this is split into shards. */
    private static final long MIN_UNSHARDED_MILLIS = Duration.ofDays(5).toMillis();

    /** A sample takes 12 bytes, or 36 once joined and merged. This leaves room for slices twice as full as planned. */
    private static final long HEAP_BYTES_PER_SAMPLE = 100;

    /** Thrown to abandon a slice that has more samples than its limit. */
    static final class TooDense extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private final long sliceLength;

        TooDense(Span slice) {
            this.sliceLength = slice.length();
        }
    }

    final Shard shard;
    private final Span reach;
    private final MeterSettings settings;
    private final double minSamplesPerMilli;
    private final long samplesPerSlice;
    private final long minLength;

    private double samplesPerMilli;
    private long next;
    private long meteredUntil;

    private Slicer(Shard shard, Span reach, MeterSettings settings, long samplesPerSlice) {
        this.shard = shard;
        this.reach = reach;
        this.settings = settings;
        // In a shorter slice, most of each read would be padding.
        this.minLength = Math.max(HOUR, settings.padded(reach).length() - reach.length());
        this.minSamplesPerMilli = (double) Math.max(1, shard.cards().size()) / Cadence.DEFAULT_INTERVAL;
        this.samplesPerMilli = minSamplesPerMilli;
        this.samplesPerSlice = samplesPerSlice;
        this.next = reach.start();
        this.meteredUntil = next;
    }

    static Slicer ofAll(SourceIndex sourceIndex, Span reach, MeterSettings settings, int slicesInFlight) {
        return new Slicer(
                Shard.ofAll(sourceIndex),
                reach,
                settings,
                Math.min(
                        settings.samplesPerSlice(),
                        Runtime.getRuntime().maxMemory() / HEAP_BYTES_PER_SAMPLE / slicesInFlight));
    }

    /** The first slice is short, because the density is not known yet. */
    Span first() {
        return take(minLength);
    }

    /** Splits the remaining work into shards if needed, once the first slice has shown the density. */
    List<Slicer> split(SourceIndex sourceIndex) {
        Span rest = new Span(next, reach.end());
        if (settings.slice().isPresent()
                || samplesPerMilli * (double) Math.min(MIN_UNSHARDED_MILLIS, rest.length())
                        <= (double) samplesPerSlice) {
            return List.of(this);
        }
        double density = samplesPerMilli / Math.max(1, shard.cards().size());
        long length = rest.length() / ((rest.length() + MAX_SLICE_MILLIS - 1) / MAX_SLICE_MILLIS) + 1;
        return Shard.of(sourceIndex, (long) ((double) samplesPerSlice / density / (double) length)).stream()
                .map(part -> {
                    Slicer own = new Slicer(part, rest, settings, samplesPerSlice);
                    own.samplesPerMilli = density * Math.max(1, part.cards().size());
                    return own;
                })
                .toList();
    }

    boolean hasNext() {
        return next < reach.end();
    }

    /** Allows 5% over the planned size, which is cheaper than one more slice. */
    Span next() {
        return take(Math.max(
                minLength, Math.min(MAX_SLICE_MILLIS, (long) (1.05 * (double) samplesPerSlice / samplesPerMilli))));
    }

    private Span take(long planned) {
        long maxLength = settings.slice().map(Duration::toMillis).orElse(planned);
        Span slice = new Span(next, reach.end()).firstSlice(maxLength);
        next = slice.end();
        return slice;
    }

    /** A slice that cannot be made shorter has no limit. */
    long maxSamplesIn(Span slice) {
        return settings.slice().isPresent() || slice.length() <= minLength ? Long.MAX_VALUE : 5 * samplesPerSlice / 2;
    }

    /** Goes back to the first slice that was not metered. */
    void rewind() {
        next = meteredUntil;
    }

    /** Shortens the following slices. */
    void shorten(TooDense slice) {
        samplesPerMilli = 6.0 * (double) samplesPerSlice / (double) slice.sliceLength;
    }

    void learnFrom(Span metered, Collection<CardTimeline> timelines) {
        meteredUntil = metered.end();
        double density = 0;
        for (CardTimeline timeline : timelines) {
            ScrapeTimes times = timeline.times();
            density += timeline.samples() / (double) Math.max(HOUR, times.last() - times.first());
        }
        // An outage says little about the density after it, so the estimate falls by half at most.
        samplesPerMilli = Math.max(density, Math.max(minSamplesPerMilli, samplesPerMilli / 2));
    }
}
