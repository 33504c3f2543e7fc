package io.gpuaas.allocation.meter;

import java.time.Duration;
import java.util.Collection;
import java.util.Optional;

/**
 * Cuts the time to read into slices. Each read makes the server walk its index again, so slices are as long as memory
 * allows; how long that is depends on how dense the samples prove to be.
 */
final class Slicer {
    private static final long HOUR = Duration.ofHours(1).toMillis();
    private static final long LONGEST = Duration.ofDays(10).toMillis();

    /** A sample takes about 24 bytes while its slice is merged. */
    private static final long MOST_SAMPLES = 1_500_000;

    /** So the slices in flight take under a third of a small heap. */
    private static final long HEAP_BYTES_A_SAMPLE = 80;

    private final Span reach;
    private final Optional<Duration> fixed;
    private final double fewestSamplesAMilli;
    private final long samplesASlice;
    private double samplesAMilli;
    private long next;

    Slicer(Span reach, Optional<Duration> fixed, int cards, int slicesInFlight) {
        this.reach = reach;
        this.fixed = fixed;
        this.fewestSamplesAMilli = (double) Math.max(1, cards) / Cadence.USUAL_INTERVAL;
        this.samplesAMilli = fewestSamplesAMilli;
        this.samplesASlice =
                Math.min(MOST_SAMPLES, Runtime.getRuntime().maxMemory() / HEAP_BYTES_A_SAMPLE / slicesInFlight);
        this.next = reach.start();
    }

    boolean hasNext() {
        return next < reach.end();
    }

    /** The first slice is short, as nothing is known yet. */
    Span next() {
        long longest = fixed.map(Duration::toMillis)
                .orElse(
                        next == reach.start()
                                ? HOUR
                                : Math.max(HOUR, Math.min(LONGEST, (long) (samplesASlice / samplesAMilli))));
        long left = reach.end() - next;
        long count = (left + longest - 1) / longest;
        Span slice = new Span(next, next + (left + count - 1) / count);
        next = slice.end();
        return slice;
    }

    /** HA pairs, MIG, shared cards and short intervals each multiply a card's samples. */
    void learnFrom(Collection<Timeline> timelines) {
        double density = 0;
        for (Timeline timeline : timelines) {
            density +=
                    timeline.samples / (double) Math.max(HOUR, timeline.times[timeline.size() - 1] - timeline.times[0]);
        }
        // An outage says nothing of how dense the samples after it are.
        samplesAMilli = Math.max(Math.max(fewestSamplesAMilli, density), timelines.isEmpty() ? samplesAMilli : 0);
    }
}
