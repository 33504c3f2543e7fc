package io.gpuaas.allocation.store;

import java.math.BigInteger;
import java.nio.ByteBuffer;

/** A 128-bit sum of products that are zero or more. GPU time outgrows a long, and BigInteger allocates each step. */
public final class ExactSum {
    private long high;
    private long low;

    public void addProduct(long a, long b) {
        long product = a * b;
        low += product;
        high += Math.multiplyHigh(a, b) + (Long.compareUnsigned(low, product) < 0 ? 1 : 0);
    }

    public BigInteger value() {
        byte[] bytes = new byte[2 * Long.BYTES];
        ByteBuffer.wrap(bytes).putLong(high).putLong(low);
        return new BigInteger(bytes);
    }
}
