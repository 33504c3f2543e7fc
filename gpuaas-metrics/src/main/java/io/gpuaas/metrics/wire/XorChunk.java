package io.gpuaas.metrics.wire;

import java.io.IOException;

/** Decodes Prometheus's XOR chunks: timestamps as changes of their spacing, values as the bits that changed. */
final class XorChunk {
    /** The bytes that must follow a chunk in its buffer, since bits are fetched a word at a time. */
    static final int PADDING = 48;

    /** The bits of a change of spacing, by the number of ones that announce it. */
    private static final int[] CHANGE_BITS = {0, 14, 17, 20, 64};

    private final long[] words;
    private final int endBit;
    private int bit;

    private XorChunk(long[] words, int offset, int length) {
        this.words = words;
        this.bit = 8 * offset;
        this.endBit = 8 * (offset + length);
    }

    /** The words are big-endian, and the offset and length count their bytes. */
    static void decode(long[] words, int offset, int length, SampleBuffer out) throws IOException {
        new XorChunk(words, offset, length).decode(out);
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

    private long peek() {
        int index = bit >>> 6;
        // In two steps, since Java takes a shift by 64 for one by 0.
        return words[index] << bit | words[index + 1] >>> 1 >>> ~bit;
    }

    private long take(int width) {
        long word = peek();
        bit += width;
        return word >>> (64 - width);
    }

    private void requireInside() throws IOException {
        if (bit > endBit) {
            throw new IOException("a chunk ends before its last sample");
        }
    }
}
