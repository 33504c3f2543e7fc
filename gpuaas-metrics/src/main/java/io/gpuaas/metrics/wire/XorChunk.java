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
        if (count > 1) {
            decodeRest(count, time, takeVarint(), value, out);
        }
    }

    /** The loop that every sample goes through, so it keeps its state in locals and makes few calls. */
    private void decodeRest(int count, long time, long step, long value, SampleBuffer out) throws IOException {
        long[] bits = words;
        int at = bit;
        int end = endBit;
        int width = 64;
        int trailingZeros = 0;
        for (int sample = 1; sample < count; sample++) {
            long word = peek(bits, at);
            if (sample > 1 && word >= 0) {
                at++;
                word <<= 1;
            } else if (sample > 1) {
                int ones = Math.min(4, Long.numberOfLeadingZeros(~word));
                at += Math.min(4, ones + 1);
                step += stepChange(peek(bits, at), CHANGE_BITS[ones]);
                at += CHANGE_BITS[ones];
                word = peek(bits, at);
            }
            time += step;
            if (word >= 0) {
                at++;
            } else {
                if (word << 1 >= 0) {
                    at += 2;
                } else {
                    at += 13;
                    width = (((int) (word >>> 51) - 1) & 63) + 1;
                    trailingZeros = 64 - ((int) (word >>> 57) & 31) - width;
                    if (trailingZeros < 0) {
                        throw new IOException("a chunk holds a value of over 64 bits");
                    }
                }
                value ^= peek(bits, at) >>> (64 - width) << trailingZeros;
                at += width;
            }
            if (at > end) {
                throw endsEarly();
            }
            out.add(time, value);
        }
    }

    private static long stepChange(long word, int width) {
        long change = word >>> (64 - width);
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

    private static long peek(long[] words, int bit) {
        // In two steps, since Java takes a shift by 64 for one by 0.
        return words[bit >>> 6] << bit | words[(bit >>> 6) + 1] >>> 1 >>> ~bit;
    }

    private long take(int width) {
        long word = peek(words, bit);
        bit += width;
        return word >>> (64 - width);
    }

    private void requireInside() throws IOException {
        if (bit > endBit) {
            throw endsEarly();
        }
    }

    private static IOException endsEarly() {
        return new IOException("a chunk ends before its last sample");
    }
}
