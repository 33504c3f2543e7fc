package io.gpuaas.allocation.ledger.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.OptionalInt;

/** Numbers byte strings, so that equal ones have one id and are stored once. */
public final class BytePool {
    private final TextColumn strings = new TextColumn();
    private int indexed;

    /** Open addressing. A slot packs the hash and id + 1, so that misses and growth never read the bytes. */
    private long[] slots = new long[16];

    public int intern(String text) {
        byte[] encoded = text.getBytes(UTF_8);
        return intern(encoded, 0, encoded.length);
    }

    public OptionalInt find(String text) {
        byte[] encoded = text.getBytes(UTF_8);
        long entry = slots[slotOf(hash(encoded, 0, encoded.length), encoded, 0, encoded.length)];
        return entry == 0 ? OptionalInt.empty() : OptionalInt.of((int) entry - 1);
    }

    private static int hash(byte[] source, int from, int to) {
        int hash = 0;
        for (int i = from; i < to; i++) {
            hash = (hash ^ source[i]) * 0x01000193;
        }
        hash = (hash ^ hash >>> 15) * 0x2c1b3c6d;
        return hash ^ hash >>> 12;
    }

    /** The slot that has these bytes, or else the empty one in which they belong. */
    private int slotOf(int hash, byte[] source, int from, int to) {
        int slot = hash & (slots.length - 1);
        while (slots[slot] != 0
                && !((int) (slots[slot] >>> 32) == hash && has((int) slots[slot] - 1, source, from, to))) {
            slot = (slot + 1) & (slots.length - 1);
        }
        return slot;
    }

    int intern(byte[] source, int from, int to) {
        int hash = hash(source, from, to);
        int slot = slotOf(hash, source, from, to);
        if (slots[slot] != 0) {
            return (int) slots[slot] - 1;
        }
        append(source, from, to);
        slots[slot] = (long) hash << 32 | size();
        if (++indexed > slots.length / 4 * 3) {
            grow();
        }
        return size() - 1;
    }

    /** Interns the byte string that has this id in another pool. */
    int intern(BytePool other, int id) {
        return intern(other.strings.page(id), other.strings.start(id), other.strings.end(id));
    }

    boolean has(int id, byte[] source, int from, int to) {
        return Arrays.equals(strings.page(id), strings.start(id), strings.end(id), source, from, to);
    }

    /** Adds bytes without indexing them, for a caller that has a faster way to find them again. */
    int append(byte[] source, int from, int to) {
        return strings.add(source, from, to);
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

    byte[] copyOf(int id) {
        return Arrays.copyOfRange(strings.page(id), strings.start(id), strings.end(id));
    }

    public String text(int id) {
        return strings.get(id);
    }

    /** Reads what {@link #putInt} wrote. */
    int intAt(int id, int offset) {
        return intAt(strings.page(id), strings.start(id) + offset);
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

    public int size() {
        return strings.size();
    }

    /** About how much memory the strings and their index take. */
    long bytes() {
        return strings.bytes() + 2L * Long.BYTES * indexed;
    }
}
