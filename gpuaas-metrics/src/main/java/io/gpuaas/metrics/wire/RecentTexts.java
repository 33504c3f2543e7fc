package io.gpuaas.metrics.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** Decodes label names and values. Nearly all were just seen on another series, and get that same string again. */
final class RecentTexts {
    private static final int SLOTS = 4096;
    private static final int LONGEST_KEPT = 256;

    private final byte[][] encoded = new byte[SLOTS][];
    private final String[] texts = new String[SLOTS];

    String decode(byte[] bytes, int offset, int length) {
        if (length == 0 || length > LONGEST_KEPT) {
            return new String(bytes, offset, length, UTF_8);
        }
        int end = offset + length;
        int hash = length * 31 + bytes[offset];
        // Names that count up, and UUIDs, differ at their ends.
        for (int i = Math.max(offset, end - 4); i < end; i++) {
            hash = hash * 31 + bytes[i];
        }
        int slot = hash & (SLOTS - 1);
        byte[] known = encoded[slot];
        if (known == null || !Arrays.equals(known, 0, known.length, bytes, offset, end)) {
            encoded[slot] = Arrays.copyOfRange(bytes, offset, end);
            texts[slot] = new String(bytes, offset, length, UTF_8);
        }
        return texts[slot];
    }
}
