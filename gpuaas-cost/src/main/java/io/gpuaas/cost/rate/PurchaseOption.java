package io.gpuaas.cost.rate;

/** How cards were bought. Those in no {@link NodePool} are on demand. */
public enum PurchaseOption {
    ON_DEMAND,
    RESERVED,
    SPOT,
    OWNED
}
