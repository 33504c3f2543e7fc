package io.gpuaas.allocation.queue;

import java.util.IdentityHashMap;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Works out dominant resource shares from the usage as it is at each call. */
final class Shares {
    /**
     * A queue's or cohort's share. The arithmetic is Kueue's, in the same order, since ties decide who is preempted.
     *
     * @param borrowed the thousandths that it borrows of the resource that it borrows most of
     */
    record Share(double borrowed, double weight, boolean isBorrowing) implements Comparable<Share> {
        double weighted() {
            return borrowed == 0 ? 0 : borrowed / weight;
        }

        /** Borrowers of weight 0 come last, and compare by what they borrow. */
        @Override
        public int compareTo(Share other) {
            return Double.isInfinite(weighted()) && Double.isInfinite(other.weighted())
                    ? Double.compare(borrowed, other.borrowed)
                    : Double.compare(weighted(), other.weighted());
        }
    }

    /** For each resource, its slots in all flavors. */
    private final int[][] slotsByResource;

    private final IdentityHashMap<QuotaNode, long[]> lendable = new IdentityHashMap<>();

    Shares(List<FlavorResource> slots) {
        this.slotsByResource = slots.stream()
                .map(FlavorResource::resource)
                .distinct()
                .map(resource -> IntStream.range(0, slots.size())
                        .filter(it -> slots.get(it).resource().equals(resource))
                        .toArray())
                .toArray(int[][]::new);
    }

    Share of(QuotaNode node) {
        double most = 0;
        boolean isBorrowing = false;
        for (int resource = 0; node.parent != null && resource < slotsByResource.length; resource++) {
            long borrowed = 0;
            for (int slot : slotsByResource[resource]) {
                borrowed += node.listed.get(slot) ? Math.max(0, node.used[slot] - node.quota[slot]) : 0;
            }
            long all = borrowed == 0 ? 0 : lendable.computeIfAbsent(node.parent, this::lendableBy)[resource];
            isBorrowing |= borrowed > 0;
            most = all > 0 ? Math.max(most, (double) borrowed * 1000 / (double) all) : most;
        }
        return new Share(most, node.weight, isBorrowing);
    }

    private long[] lendableBy(QuotaNode cohort) {
        return Stream.of(slotsByResource)
                .mapToLong(slots ->
                        IntStream.of(slots).mapToLong(cohort::potential).reduce(0, Amounts::sum))
                .toArray();
    }
}
