package io.gpuaas.allocation.ledger.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** Interns byte strings in one array. Each has a few bytes of overhead, where an object would have fifty. */
final class BytePool {

    private byte[] bytes = new byte[1024];
    private int[] starts = new int[64];
    private int size;
    private int indexed;

    /** Open addressing. A slot packs the hash and id + 1, so that misses and growth never read the bytes. */
    private long[] slots = new long[128];

    int intern(byte[] source, int from, int to) {
        int hash = 0;
        for (int i = from; i < to; i++) {
            hash = (hash ^ source[i]) * 0x01000193;
        }
        hash = (hash ^ hash >>> 15) * 0x2c1b3c6d;
        hash ^= hash >>> 12;
        int slot = hash & (slots.length - 1);
        for (; slots[slot] != 0; slot = (slot + 1) & (slots.length - 1)) {
            int id = (int) slots[slot] - 1;
            if ((int) (slots[slot] >>> 32) == hash && has(id, source, from, to)) {
                return id;
            }
        }
        append(source, from, to);
        slots[slot] = (long) hash << 32 | size;
        if (++indexed > slots.length / 4 * 3) {
            grow();
        }
        return size - 1;
    }

    /** Interns the byte string that has this id in another pool. */
    int intern(BytePool other, int id) {
        return intern(other.bytes, other.starts[id], other.starts[id + 1]);
    }

    boolean has(int id, byte[] source, int from, int to) {
        return Arrays.equals(bytes, starts[id], starts[id + 1], source, from, to);
    }

    /** Adds bytes without indexing them, for a caller that has a faster way to find them again. */
    int append(byte[] source, int from, int to) {
        int end = Math.addExact(starts[size], to - from);
        if (end > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(end, end + end / 2));
        }
        if (size + 1 == starts.length) {
            starts = Arrays.copyOf(starts, 2 * starts.length);
        }
        System.arraycopy(source, from, bytes, starts[size], to - from);
        starts[++size] = end;
        return size - 1;
    }

    private void grow() {
        long[] old = slots;
        slots = new long[2 * old.length];
        for (long entry : old) {
            int slot = (int) (entry >>> 32) & (slots.length - 1);
            while (entry != 0 && slots[slot] != 0) {
                slot = (slot + 1) & (slots.length - 1);
            }
            if (entry != 0) {
                slots[slot] = entry;
            }
        }
    }

    int length(int id) {
        return starts[id + 1] - starts[id];
    }

    String text(int id) {
        return new String(bytes, starts[id], length(id), UTF_8);
    }

    /** Reads what {@link #putInt} wrote. */
    int intAt(int id, int offset) {
        return intAt(bytes, starts[id] + offset);
    }

    static int intAt(byte[] bytes, int at) {
        return bytes[at] << 24 | (bytes[at + 1] & 0xff) << 16 | (bytes[at + 2] & 0xff) << 8 | (bytes[at + 3] & 0xff);
    }

    /** Hand-written, because a ByteBuffer is slow until the JVM has warmed up. */
    static void putInt(byte[] into, int at, int value) {
        into[at] = (byte) (value >>> 24);
        into[at + 1] = (byte) (value >>> 16);
        into[at + 2] = (byte) (value >>> 8);
        into[at + 3] = (byte) value;
    }

    int size() {
        return size;
    }

    /** About how much memory the strings and their index take. */
    long bytes() {
        return starts[size] + (long) Integer.BYTES * size + 2L * Long.BYTES * indexed;
    }
}
