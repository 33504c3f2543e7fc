package io.gpuaas.allocation.limit;

/** What one tenant has left. */
interface Allowance {
    /** Grants or refuses the permit. It returns false, and does neither, if this allowance has been forgotten. */
    boolean decide(Permit permit);

    /** Charges more tokens, or gives some back if negative. It returns false as {@link #decide} does. */
    boolean adjust(long tokens, long now);

    void release(Permit permit);
}
