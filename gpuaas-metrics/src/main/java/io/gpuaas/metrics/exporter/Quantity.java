package io.gpuaas.metrics.exporter;

import java.util.List;

/** What a {@link Metric} gives. The first seven are of an accelerator, and the rest of an engine. */
public enum Quantity {
    /** How busy a device is. U rests on it. */
    ACTIVITY,
    /** The device's memory that is in use. */
    MEMORY_USED,
    /** All of the device's memory. */
    MEMORY_TOTAL,
    /** The whole card's power. A reading of 0 is taken for none. */
    POWER,
    /** A counter of the whole card's energy. A reading of 0 is taken for none. */
    ENERGY,
    /** Whether the device has a fault, by {@link Metric#faultAt} or {@link Metric#faultAbove}. */
    HEALTH,
    /** Nothing but that the device is there, and who holds it. */
    PRESENCE,
    /** A counter of prompt tokens, cached ones included. For a histogram, name its {@code _sum}. */
    INPUT_TOKENS,
    /** A counter of generated tokens. */
    OUTPUT_TOKENS,
    /** A counter of the prompt tokens that came from a cache. */
    CACHED_TOKENS,
    /** A counter of finished requests. It reveals a server that only prefills. */
    REQUESTS,
    /** The {@code _bucket} of a histogram in seconds, as the next three are. */
    TIME_TO_FIRST_TOKEN,
    /** With one observation for each request. */
    TIME_PER_OUTPUT_TOKEN,
    /** With one observation for each token. */
    INTER_TOKEN_LATENCY,
    /** Of a whole request. */
    REQUEST_LATENCY,
    /** The requests that are being served now. */
    RUNNING_REQUESTS,
    /** The requests that are queued now. */
    WAITING_REQUESTS,
    /** How full the KV cache is. */
    KV_CACHE_USAGE;

    boolean isOfAccelerator() {
        return compareTo(PRESENCE) <= 0;
    }

    /** The units that it may be in. Empty if it takes none. */
    List<Unit> units() {
        return switch (this) {
            case ACTIVITY, KV_CACHE_USAGE -> List.of(Unit.RATIO, Unit.PERCENT);
            case MEMORY_USED, MEMORY_TOTAL -> List.of(Unit.BYTES, Unit.KIB, Unit.MIB, Unit.GIB);
            case POWER -> List.of(Unit.WATTS, Unit.MILLIWATTS);
            case ENERGY -> List.of(Unit.JOULES, Unit.MILLIJOULES, Unit.MICROJOULES);
            default -> List.of();
        };
    }
}
