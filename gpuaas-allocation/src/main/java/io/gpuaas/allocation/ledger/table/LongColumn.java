package io.gpuaas.allocation.ledger.table;

import java.util.Arrays;

/**
 * A growing list of longs. A full page keeps only each value's distance from the page's lowest, in as few bits as the
 * largest needs. Times, ids and activity lie close together, so this saves from a quarter to three quarters.
 */
public final class LongColumn {
    private static final int PAGE_BITS = 8;
    private static final int PAGE_SIZE = 1 << PAGE_BITS;

    // A packed page is its lowest value, the number of bits for each distance, and then the distances.
    private static final int LOWEST = 0;
    private static final int WIDTH = 1;
    private static final int FIRST_BIT = 2 * Long.SIZE;

    private long[][] packed = new long[0][];
    private long[] last = new long[PAGE_SIZE / 32];
    private int size;
    private long packedBytes;

    public void add(long value) {
        int at = size & (PAGE_SIZE - 1);
        if (at == last.length) {
            last = Arrays.copyOf(last, 2 * at);
        }
        last[at] = value;
        size = Math.incrementExact(size);
        if (at == PAGE_SIZE - 1) {
            pack((size >>> PAGE_BITS) - 1);
        }
    }

    private void pack(int index) {
        long lowest = Long.MAX_VALUE;
        long highest = Long.MIN_VALUE;
        for (long value : last) {
            lowest = value < lowest ? value : lowest;
            highest = value > highest ? value : highest;
        }
        int width = Long.SIZE - Long.numberOfLeadingZeros((highest - lowest) | 1);
        // One word more, so that every distance can be read and written as two words.
        long[] page = new long[(FIRST_BIT + PAGE_SIZE * width) / Long.SIZE + 1];
        page[LOWEST] = lowest;
        page[WIDTH] = width;
        for (int i = 0, bit = FIRST_BIT; i < PAGE_SIZE; i++, bit += width) {
            page[bit >>> 6] |= (last[i] - lowest) << bit;
            // Two shifts, because Java treats a shift by 64 as a shift by 0.
            page[(bit >>> 6) + 1] = (last[i] - lowest) >>> 1 >>> ~bit;
        }
        if (index == packed.length) {
            packed = Arrays.copyOf(packed, 2 * index + 1);
        }
        packed[index] = page;
        packedBytes += (long) Long.BYTES * (page.length + 3);
    }

    public long get(int index) {
        if (index >>> PAGE_BITS == size >>> PAGE_BITS) {
            return last[index & (PAGE_SIZE - 1)];
        }
        long[] page = packed[index >>> PAGE_BITS];
        int width = (int) page[WIDTH];
        int bit = FIRST_BIT + (index & (PAGE_SIZE - 1)) * width;
        return page[LOWEST] + ((page[bit >>> 6] >>> bit | page[(bit >>> 6) + 1] << 1 << ~bit) & (-1L >>> -width));
    }

    public int size() {
        return size;
    }

    /** About how much memory the values take. */
    long bytes() {
        return packedBytes + (long) Long.BYTES * last.length;
    }
}
