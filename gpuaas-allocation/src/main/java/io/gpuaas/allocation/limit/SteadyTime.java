package io.gpuaas.allocation.limit;

import java.time.Clock;
import java.time.Instant;

/** A clock's milliseconds with its steps back taken out, which would stop all refills and abandon each new permit. */
final class SteadyTime {
    private final Clock clock;
    private volatile long latest = Long.MIN_VALUE;
    private volatile long offset;

    SteadyTime(Clock clock) {
        this.clock = clock;
    }

    long millis() {
        long now = offset + clock.millis();
        return now == latest ? now : moved();
    }

    /** It reads again, as a thread that was held up would otherwise seem to have seen a step. */
    private synchronized long moved() {
        long now = offset + clock.millis();
        if (now < latest) {
            offset += latest - now;
        } else {
            latest = now;
        }
        return latest;
    }

    /** What the clock, as it is set now, showed at that time. */
    Instant instantOf(long millis) {
        return Instant.ofEpochMilli(millis - offset);
    }
}
