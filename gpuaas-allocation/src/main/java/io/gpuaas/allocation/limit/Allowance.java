package io.gpuaas.allocation.limit;

/** What one tenant has left. */
interface Allowance {
    /** Grants or refuses the permit. It returns false, and does neither, if this allowance has been forgotten. */
    boolean decide(Permit permit);

    /** Charges what was used in place of what was reserved. It returns false as {@link #decide} does. */
    boolean settle(Permit permit, long used, long now);

    void release(Permit permit);
}
