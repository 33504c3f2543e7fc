package io.gpuaas.allocation.accesslog;

/** The ids seen so far, at twelve bytes each. It grows a shard at a time, so it never needs twice its room. */
final class RequestIds {
    private static final int SHARD_BITS = 10;

    /** Three ints a slot, side by side so that a look-up touches one cache line. All zero is an empty slot. */
    private final int[][] shards = new int[1 << SHARD_BITS][3 * 8];

    private final int[] sizes = new int[1 << SHARD_BITS];

    /** Reads the memory that {@link #add} will. */
    int touch(Fingerprint id) {
        int[] slots = shards[(int) (id.high >>> (Long.SIZE - SHARD_BITS))];
        return slots[slotOf(slots, (int) (id.low >>> 32))];
    }

    private static int slotOf(int[] slots, int third) {
        return 3 * (int) ((Integer.toUnsignedLong(third) * (slots.length / 3)) >>> 32);
    }

    /** Returns whether the id is new. */
    boolean add(Fingerprint id) {
        long high = id.high;
        int low = (int) (id.low >>> 32);
        int shard = (int) (high >>> (Long.SIZE - SHARD_BITS));
        if (!put(shards[shard], (int) (high >>> 32) | 1, (int) high, low)) {
            return false;
        }
        int[] old = shards[shard];
        if (4 * ++sizes[shard] > old.length) {
            shards[shard] = new int[3 * (old.length / 2)];
            for (int at = 0; at < old.length; at += 3) {
                if (old[at] != 0) {
                    put(shards[shard], old[at], old[at + 1], old[at + 2]);
                }
            }
        }
        return true;
    }

    private static boolean put(int[] slots, int first, int second, int third) {
        int at = slotOf(slots, third);
        for (; slots[at] != 0; at = at + 3 == slots.length ? 0 : at + 3) {
            if (slots[at] == first && slots[at + 1] == second && slots[at + 2] == third) {
                return false;
            }
        }
        slots[at] = first;
        slots[at + 1] = second;
        slots[at + 2] = third;
        return true;
    }
}
