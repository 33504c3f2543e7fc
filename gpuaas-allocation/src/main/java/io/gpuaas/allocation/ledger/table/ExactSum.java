package io.gpuaas.allocation.ledger.table;

import java.math.BigInteger;
import java.nio.ByteBuffer;

/** A 128-bit sum of non-negative products. GPU time overflows a long, and BigInteger allocates on every addition. */
public final class ExactSum {
    private long high;
    private long low;

    public void addProduct(long a, long b) {
        long product = a * b;
        low += product;
        if (low + Long.MIN_VALUE < product + Long.MIN_VALUE) {
            high++;
        }
        // Most products are small, and the high half is slow until the JVM has warmed up.
        if ((a | b) >>> 32 != 0) {
            high += Math.multiplyHigh(a, b);
        }
    }

    public void add(ExactSum other) {
        low += other.low;
        high += other.high + (Long.compareUnsigned(low, other.low) < 0 ? 1 : 0);
    }

    public BigInteger value() {
        if (high == 0 && low >= 0) {
            return BigInteger.valueOf(low);
        }
        byte[] bytes = new byte[2 * Long.BYTES];
        ByteBuffer.wrap(bytes).putLong(high).putLong(low);
        return new BigInteger(bytes);
    }
}
