package io.gpuaas.allocation.queue;

import java.util.Arrays;
import java.util.stream.IntStream;

/** Immutable amounts by slot. A slot is the index that {@link QuotaTrees} gives to one resource in one flavor. */
final class ResourceUsage {
    static final ResourceUsage NONE = new ResourceUsage(new int[0], new long[0]);

    final int[] slots;
    final long[] amounts;

    ResourceUsage(int[] slots, long[] amounts) {
        this.slots = slots;
        this.amounts = amounts;
    }

    private int indexOf(int slot) {
        for (int i = 0; i < slots.length; i++) {
            if (slots[i] == slot) {
                return i;
            }
        }
        return -1;
    }

    long of(int slot) {
        int index = indexOf(slot);
        return index < 0 ? 0 : amounts[index];
    }

    boolean hasAny(int[] others) {
        for (int slot : others) {
            if (indexOf(slot) >= 0) {
                return true;
            }
        }
        return false;
    }

    ResourceUsage withoutZeros() {
        for (long amount : amounts) {
            if (amount == 0) {
                int[] some = Arrays.stream(slots).filter(slot -> of(slot) > 0).toArray();
                return new ResourceUsage(
                        some, Arrays.stream(some).mapToLong(this::of).toArray());
            }
        }
        return this;
    }

    ResourceUsage plus(ResourceUsage other) {
        if (slots.length == 0) {
            return other;
        }
        int[] all = IntStream.concat(Arrays.stream(slots), Arrays.stream(other.slots))
                .distinct()
                .toArray();
        return new ResourceUsage(
                all,
                Arrays.stream(all)
                        .mapToLong(slot -> Amounts.sum(of(slot), other.of(slot)))
                        .toArray());
    }
}
