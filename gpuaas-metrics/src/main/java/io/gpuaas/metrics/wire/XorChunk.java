package io.gpuaas.metrics.wire;

import static io.gpuaas.metrics.wire.SampleBuffer.STALE_MARKER;

import java.io.IOException;

/** Decodes Prometheus's XOR chunks: timestamps as deltas of deltas, and values as an XOR with the previous value. */
final class XorChunk {

    /** The width in bits of a delta of deltas, indexed by the number of ones in its prefix. */
    private static final int[] CHANGE_BITS = {0, 14, 17, 20, 64};

    /** A whole chunk of steps up to this long cannot overflow a timestamp up to {@link #MAX_TIME}. */
    private static final long MAX_STEP_MILLIS = 1L << 40;

    private static final long MAX_TIME = 1L << 62;

    // The first three bits of a sample that is on time and has a new value.
    private static final int CHANGED = 0b010;
    private static final int NEW_WIDTH = 0b011;

    private final long[] words;
    private final int endBit;
    private int bit;

    private long time;
    private long step;
    private long value;
    private int width = 64;
    private int trailingZeros;

    private XorChunk(long[] words, int offset, int length) {
        this.words = words;
        this.bit = 8 * offset;
        this.endBit = 8 * (offset + length);
    }

    /** The words are big-endian, and their count is a power of two. The offset and length are in bytes. */
    static void decode(long[] words, int offset, int length, SampleBuffer out) throws IOException {
        new XorChunk(words, offset, length).decode(out);
    }

    private void decode(SampleBuffer out) throws IOException {
        int count = (int) take(16);
        requireInside();
        int next = out.reserve(count);
        for (int done = 0; done < count; ) {
            takeTime(done++);
            if (done == 1) {
                value = take(64);
            } else {
                takeValue();
            }
            requireInside();
            if (value == STALE_MARKER || time > MAX_TIME || (done > 1 && (step <= 0 || step > MAX_STEP_MILLIS))) {
                out.keep(next);
                out.add(time, value);
                next = out.reserve(count - done);
                continue;
            }
            out.times[next] = time;
            out.values[next++] = Double.longBitsToDouble(value);
            if (done > 1) {
                int end = next + count - done;
                next = decodeRepeats(out.times, out.values, next, end);
                next = decodeChanges(out.times, out.values, next, end);
                done = count - (end - next);
                requireInside();
            }
        }
        out.keep(next);
    }

    /**
     * The fast path for a constant value, as nearly all of kube-state-metrics has. Two zero bits are a sample that is on
     * time. Stops at a new value, or at a change of spacing that is more than jitter, and returns the index reached.
     */
    private int decodeRepeats(long[] times, double[] values, int next, int end) {
        double constant = Double.longBitsToDouble(value);
        long now = time;
        while (next < end) {
            long word = peek(words, bit);
            int repeats;
            if (word >>> 62 == 0) {
                repeats = Math.min(end - next, Long.numberOfLeadingZeros(word) >>> 1);
            } else if (word >>> 62 == 0b10 && word << 16 >= 0 && step + jitter(word) > 0) {
                step += jitter(word);
                bit += 15;
                repeats = Math.min(end - next, (Long.numberOfLeadingZeros(word << 16 | 0xffff) + 1) / 2);
            } else {
                break;
            }
            bit += 2 * repeats;
            long spacing = step;
            for (int stop = next + repeats; next < stop; next++) {
                now += spacing;
                times[next] = now;
                values[next] = constant;
            }
        }
        time = now;
        return next;
    }

    /**
     * The fast path for a value that moves, which reads the bits once for most samples. Stops at a new value width, or at
     * a change of spacing that is more than jitter, and returns the index reached.
     */
    private int decodeChanges(long[] times, double[] values, int next, int end) {
        long mask = -1L >>> -width << trailingZeros;
        if (((value ^ STALE_MARKER) & ~mask) == 0) {
            // A change of this width could be to a stale marker, which this loop would not notice.
            return next;
        }
        long[] bits = words;
        int last = bits.length - 1;
        int at = bit;
        long now = time;
        long spacing = step;
        long current = value;
        int length = 3 + width;
        int shift = 64 - length - trailingZeros;
        int usualPrefix = length > 64 ? -1 : CHANGED;
        for (; next < end; next++) {
            // This is peek, which the quick compiler does not inline.
            long word = bits[at >>> 6 & last] << at | bits[((at >>> 6) + 1) & last] >>> 1 >>> ~at;
            int prefix = (int) (word >>> 61);
            if (prefix != usualPrefix) {
                if (word < 0) {
                    long nextSpacing = spacing + jitter(word);
                    prefix = (int) (word >>> 46) & 3;
                    if (word << 1 < 0 || nextSpacing <= 0 || prefix == NEW_WIDTH) {
                        break;
                    }
                    spacing = nextSpacing;
                    at += 15;
                    word = bits[at >>> 6 & last] << at | bits[((at >>> 6) + 1) & last] >>> 1 >>> ~at;
                } else if (prefix == NEW_WIDTH) {
                    break;
                }
                if (prefix != CHANGED) {
                    word = 0;
                    at += 2 - length;
                } else if (length > 64) {
                    word = Long.rotateRight(peek(bits, at + 3), 3);
                }
            }
            current ^= Long.rotateRight(word, shift) & mask;
            at += length;
            now += spacing;
            times[next] = now;
            values[next] = Double.longBitsToDouble(current);
        }
        bit = at;
        time = now;
        step = spacing;
        value = current;
        return next;
    }

    private void takeTime(int sample) throws IOException {
        if (sample == 0) {
            long zigzag = takeVarint();
            time = (zigzag >>> 1) ^ -(zigzag & 1);
            return;
        }
        if (sample == 1) {
            step = takeVarint();
        } else {
            int ones = Math.min(4, Long.numberOfLeadingZeros(~peek(words, bit)));
            bit += Math.min(4, ones + 1);
            step += ones == 0 ? 0 : stepChange(peek(words, bit), CHANGE_BITS[ones]);
            bit += CHANGE_BITS[ones];
        }
        time += step;
    }

    private void takeValue() throws IOException {
        long word = peek(words, bit);
        bit += word < 0 ? 2 : 1;
        if (word >= 0) {
            return;
        }
        if (word << 1 < 0) {
            int leadingZeros = (int) (word >>> 57) & 31;
            width = (((int) (word >>> 51) - 1) & 63) + 1;
            trailingZeros = 64 - leadingZeros - width;
            bit += 11;
            if (trailingZeros < 0) {
                throw new IOException("a chunk holds a value of over 64 bits");
            }
        }
        value ^= take(width) << trailingZeros;
    }

    private static long stepChange(long word, int width) {
        long change = word >>> (64 - width);
        // Not two's complement: exactly half the range is still positive.
        return width < 64 && change > 1L << (width - 1) ? change - (1L << width) : change;
    }

    /** The 14-bit {@link #stepChange} that follows the prefix 10, without a branch. */
    private static int jitter(long word) {
        return 0x2000 - ((0x2000 - (int) (word >>> 48)) & 0x3fff);
    }

    private long takeVarint() throws IOException {
        long number = 0;
        long word = peek(words, bit);
        for (int shift = 0; shift < 64; shift += 7) {
            number |= (word >>> 56 & 0x7f) << shift;
            bit += 8;
            if (word >= 0) {
                return number;
            }
            word = shift == 49 ? peek(words, bit) : word << 8;
        }
        throw new IOException("a chunk holds a number that never ends");
    }

    /** Wraps around after the last word, so that the hot loop needs no bounds check. */
    private static long peek(long[] words, int bit) {
        int last = words.length - 1;
        // Two shifts, because Java treats a shift by 64 as a shift by 0.
        return words[bit >>> 6 & last] << bit | words[((bit >>> 6) + 1) & last] >>> 1 >>> ~bit;
    }

    private long take(int count) {
        long word = peek(words, bit);
        bit += count;
        return word >>> (64 - count);
    }

    private void requireInside() throws IOException {
        if (bit > endBit) {
            throw new IOException("a chunk ends before its last sample");
        }
    }
}
