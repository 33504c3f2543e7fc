package io.gpuaas.benchmarks;

import java.util.Arrays;
import java.util.function.IntToLongFunction;

/** Encodes samples as Prometheus's XOR chunks. */
final class XorEncoder {
    /** The samples of a full chunk. */
    static final int CHUNK = 120;

    private final byte[] bytes = new byte[20 * CHUNK];
    private int size;

    private XorEncoder() {}

    /** Encodes the samples at the indexes from {@code from} up to {@code to}. Values are given as their bits. */
    static byte[] chunk(IntToLongFunction times, IntToLongFunction values, int from, int to) {
        XorEncoder bits = new XorEncoder()
                .put(to - from, 16)
                .putVarint(times.applyAsLong(from) << 1)
                .put(values.applyAsLong(from), 64);
        int leading = -1;
        int trailing = 0;
        long lastStep = 0;
        for (int i = from + 1; i < to; i++) {
            long step = times.applyAsLong(i) - times.applyAsLong(i - 1);
            if (i == from + 1) {
                bits.putVarint(step);
            } else if (step == lastStep) {
                bits.size++;
            } else {
                bits.putChangeOfStep(step - lastStep);
            }
            lastStep = step;
            long change = values.applyAsLong(i) ^ values.applyAsLong(i - 1);
            if (change == 0) {
                bits.size++;
                continue;
            }
            int zeros = Math.min(31, Long.numberOfLeadingZeros(change));
            if (leading >= 0 && zeros >= leading && Long.numberOfTrailingZeros(change) >= trailing) {
                bits.put(0b10, 2);
            } else {
                leading = zeros;
                trailing = Long.numberOfTrailingZeros(change);
                bits.put(0b11, 2).put(leading, 5).put(64 - leading - trailing, 6);
            }
            bits.put(change >>> trailing, 64 - leading - trailing);
        }
        return Arrays.copyOf(bits.bytes, (bits.size + 7) / 8);
    }

    private XorEncoder put(long value, int width) {
        for (int left = width; left > 0; ) {
            int room = 8 - size % 8;
            int taken = Math.min(left, room);
            left -= taken;
            bytes[size / 8] |= (byte) (((value >>> left) & ((1 << taken) - 1)) << (room - taken));
            size += taken;
        }
        return this;
    }

    private void putChangeOfStep(long change) {
        for (int ones = 1, width = 14; width <= 20; ones++, width += 3) {
            if (change > -(1L << (width - 1)) && change <= 1L << (width - 1)) {
                put(-2, ones + 1).put(change, width);
                return;
            }
        }
        put(0b1111, 4).put(change, 64);
    }

    private XorEncoder putVarint(long value) {
        long rest = value;
        for (; rest >= 0x80; rest >>>= 7) {
            put(rest | 0x80, 8);
        }
        return put(rest, 8);
    }
}
