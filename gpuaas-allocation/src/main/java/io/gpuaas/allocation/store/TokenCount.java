package io.gpuaas.allocation.store;

/** What a row of tokens counts. Saved ledgers rely on this order, so a new one goes last. */
public enum TokenCount {
    INPUT,
    CACHED,
    OUTPUT,
    /** Prompt tokens that came already computed, from a prefill pod or an outside cache. */
    TRANSFERRED,
    PREFILL_MILLIS,
    DECODE_MILLIS;

    public static final int KINDS = values().length;

    @SuppressWarnings("EnumOrdinal") // counts are kept in arrays, in this order
    public int index() {
        return ordinal();
    }

    public long in(long[] counts) {
        return counts[index()];
    }
}
