package io.gpuaas.allocation.cause.rules;

/** Distributes whole milliseconds among reasons. No reason gets more than is left, so the parts sum exactly. */
final class TimeByReason {
    private static final Reason[] REASONS = Reason.values();

    private final long[] parts = new long[REASONS.length];

    /** A bit for each reason that has time. There are fewer than 64. */
    private long used;

    private long left;

    /** Adds time to distribute. */
    void add(long millis) {
        left += millis;
    }

    @SuppressWarnings("EnumOrdinal") // an EnumMap would box, and this runs for each quarter hour of each card
    void assign(Reason reason, double millis) {
        long assigned = millis > 0 ? Math.min(left, Math.round(millis)) : 0;
        if (assigned > 0) {
            parts[reason.ordinal()] += assigned;
            used |= 1L << reason.ordinal();
            left -= assigned;
        }
    }

    void assignRest(Reason reason) {
        assign(reason, (double) left);
    }

    /** Takes out the reasons that have time, in order, each packed with its milliseconds in one long. */
    long[] drain() {
        long[] packed = new long[Long.bitCount(used)];
        for (int i = 0; i < packed.length; i++, used &= used - 1) {
            int reason = Long.numberOfTrailingZeros(used);
            packed[i] = parts[reason] << Byte.SIZE | reason;
            parts[reason] = 0;
        }
        return packed;
    }

    static Reason reasonOf(long packed) {
        return REASONS[(byte) packed];
    }

    static long millisOf(long packed) {
        return packed >> Byte.SIZE;
    }
}
