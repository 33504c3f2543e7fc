package io.gpuaas.allocation.meter;

import io.gpuaas.allocation.store.Span;
import java.time.Duration;
import java.util.Collection;
import java.util.Optional;

/**
 * Cuts the time to read into slices. Each read makes the server walk its index again, so slices are as long as memory
 * allows. That depends on how dense the samples are: HA pairs, MIG, shared cards and short intervals each multiply them.
 */
final class Slicer {
    private static final long HOUR = Duration.ofHours(1).toMillis();
    private static final long LONGEST = Duration.ofDays(11).toMillis();
    private static final long USUAL_SAMPLES = 2_000_000;

    /** A sample takes about 24 bytes while it is merged, so slices twice as full as planned still leave room. */
    private static final long HEAP_BYTES_A_SAMPLE = 100;

    /** A slice held more samples than it may, and was given up. */
    static final class TooDense extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    private final Span reach;
    private final Optional<Duration> fixed;
    private final double fewestSamplesAMilli;
    private final long samplesASlice;
    private final long shortest;
    private double samplesAMilli;
    private long next;

    Slicer(Span reach, Rules rules, int cards, int slicesInFlight) {
        this.reach = reach;
        this.fixed = rules.slice();
        // Any shorter, and most of each read would be its padding.
        this.shortest = Math.max(HOUR, rules.padded(reach).length() - reach.length());
        this.fewestSamplesAMilli = (double) Math.max(1, cards) / Cadence.USUAL_INTERVAL;
        this.samplesAMilli = fewestSamplesAMilli;
        this.samplesASlice =
                Math.min(USUAL_SAMPLES, Runtime.getRuntime().maxMemory() / HEAP_BYTES_A_SAMPLE / slicesInFlight);
        this.next = reach.start();
    }

    boolean hasNext() {
        return next < reach.end();
    }

    Span next() {
        long longest = longestNext();
        long left = reach.end() - next;
        long count = (left + longest - 1) / longest;
        Span slice = new Span(next, next + (left + count - 1) / count);
        next = slice.end();
        return slice;
    }

    private long longestNext() {
        if (fixed.isPresent()) {
            return fixed.get().toMillis();
        }
        // The first slice is short, as nothing is known yet.
        if (next == reach.start()) {
            return shortest;
        }
        return Math.max(shortest, Math.min(LONGEST, (long) ((double) samplesASlice / samplesAMilli)));
    }

    /** A slice that cannot be cut shorter has no limit. */
    long mostSamplesIn(Span slice) {
        return fixed.isPresent() || slice.length() <= shortest ? Long.MAX_VALUE : 5 * samplesASlice / 2;
    }

    /** Goes back to the start of a slice that was too dense. */
    void retry(Span slice) {
        next = slice.start();
        samplesAMilli = 6.0 * (double) samplesASlice / (double) slice.length();
    }

    void learnFrom(Collection<Timeline> timelines) {
        double density = 0;
        for (Timeline timeline : timelines) {
            density +=
                    timeline.samples / (double) Math.max(HOUR, timeline.times[timeline.size() - 1] - timeline.times[0]);
        }
        // An outage says little of how dense the samples after it are.
        samplesAMilli = Math.max(density, Math.max(fewestSamplesAMilli, samplesAMilli / 2));
    }
}
