package io.gpuaas.metrics.wire;

import java.io.IOException;
import java.nio.ByteBuffer;

/** Decodes Prometheus's XOR chunks: timestamps as changes of their spacing, values as the bits that changed. */
final class XorChunk {
    /** The bytes that must follow a chunk in its buffer, since bits are fetched a word at a time. */
    static final int PADDING = 32;

    /** The bits of a change of spacing, by the number of ones that announce it. */
    private static final int[] CHANGE_BITS = {0, 14, 17, 20, 64};

    private final ByteBuffer bytes;
    private final int endBit;
    private int bit;

    private XorChunk(ByteBuffer bytes, int offset, int length) {
        this.bytes = bytes;
        this.bit = 8 * offset;
        this.endBit = 8 * (offset + length);
    }

    static void decode(ByteBuffer bytes, int offset, int length, SampleBuffer out) throws IOException {
        new XorChunk(bytes, offset, length).decode(out);
    }

    private void decode(SampleBuffer out) throws IOException {
        int count = (int) take(16);
        requireInside();
        if (count == 0) {
            return;
        }
        long zigzag = takeVarint();
        long time = (zigzag >>> 1) ^ -(zigzag & 1);
        long value = take(64);
        requireInside();
        out.add(time, value);

        long step = 0;
        int width = 64;
        int trailingZeros = 0;
        for (int sample = 1; sample < count; sample++) {
            long word = peek();
            if (sample == 1) {
                step = takeVarint();
                word = peek();
            } else if (word >= 0) {
                bit++;
                word <<= 1;
            } else {
                step += takeStepChange(word);
                word = peek();
            }
            time += step;

            if (word >= 0) {
                bit++;
            } else {
                if (word << 1 >= 0) {
                    bit += 2;
                } else {
                    bit += 13;
                    width = (((int) (word >>> 51) - 1) & 63) + 1;
                    trailingZeros = 64 - ((int) (word >>> 57) & 31) - width;
                    if (trailingZeros < 0) {
                        throw new IOException("a chunk holds a value of over 64 bits");
                    }
                }
                value ^= take(width) << trailingZeros;
            }
            requireInside();
            out.add(time, value);
        }
    }

    private long takeStepChange(long word) {
        int ones = Math.min(4, Long.numberOfLeadingZeros(~word));
        bit += Math.min(4, ones + 1);
        int width = CHANGE_BITS[ones];
        long change = take(width);
        // Not two's complement: exactly half the range is still positive.
        return width < 64 && change > 1L << (width - 1) ? change - (1L << width) : change;
    }

    private long takeVarint() throws IOException {
        long value = 0;
        for (int shift = 0; shift < 64; shift += 7) {
            long next = take(8);
            value |= (next & 0x7f) << shift;
            if (next < 0x80) {
                return value;
            }
        }
        throw new IOException("a chunk holds a number that never ends");
    }

    /** Returns at least the next 57 bits, at the top of a word. */
    private long peek() {
        return bytes.getLong(bit >>> 3) << (bit & 7);
    }

    private long take(int width) {
        long word = peek();
        if (width > 57) {
            word |= (bytes.get((bit >>> 3) + 8) & 0xff) >>> (8 - (bit & 7));
        }
        bit += width;
        return word >>> (64 - width);
    }

    private void requireInside() throws IOException {
        if (bit > endBit) {
            throw new IOException("a chunk ends before its last sample");
        }
    }
}
