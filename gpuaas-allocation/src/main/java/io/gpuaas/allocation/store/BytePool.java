package io.gpuaas.allocation.store;

import java.util.Arrays;

/** Numbers distinct byte strings and packs them end to end: a few bytes each, where an object would take fifty. */
final class BytePool {
    private byte[] bytes = new byte[1024];
    private int[] starts = new int[64];
    private int size;

    /** Open addressing; a slot holds an id plus one. */
    private int[] slots = new int[128];

    int intern(byte[] value) {
        int slot = slotOf(value, 0, value.length);
        if (slots[slot] != 0) {
            return slots[slot] - 1;
        }
        int end = Math.addExact(starts[size], value.length);
        if (end > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(end, end + end / 2));
        }
        if (size + 1 == starts.length) {
            starts = Arrays.copyOf(starts, 2 * starts.length);
        }
        System.arraycopy(value, 0, bytes, starts[size], value.length);
        starts[++size] = end;
        slots[slot] = size;
        if (2 * size > slots.length) {
            slots = new int[2 * slots.length];
            for (int id = 0; id < size; id++) {
                slots[slotOf(bytes, starts[id], starts[id + 1])] = id + 1;
            }
        }
        return size - 1;
    }

    byte[] get(int id) {
        return Arrays.copyOfRange(bytes, starts[id], starts[id + 1]);
    }

    int size() {
        return size;
    }

    /** Returns the slot that holds these bytes, or the empty one where they belong. */
    private int slotOf(byte[] source, int from, int to) {
        int hash = 0;
        for (int i = from; i < to; i++) {
            hash = (hash ^ source[i]) * 0x01000193;
        }
        int slot = (hash ^ hash >>> 15) & (slots.length - 1);
        while (slots[slot] != 0
                && !Arrays.equals(bytes, starts[slots[slot] - 1], starts[slots[slot]], source, from, to)) {
            slot = (slot + 1) & (slots.length - 1);
        }
        return slot;
    }
}
