package io.gpuaas.allocation.topology.placement;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What Kueue's workloads take of each leaf, and where more would go. Not thread-safe. */
public final class NodeUsage {
    /** A history can have a shape for each job, and each has a count for every domain. */
    private static final int MAX_SHAPES_KEPT = 512;

    private final int resources;
    private final long[] free;

    /** The leaves that changed last, as a ring. Counts catch up from it, so a placement need not look at every node. */
    private final int[] changed;

    private long changes;
    private final IdentityHashMap<PodShape, PodCounts> counts = new IdentityHashMap<>();

    public NodeUsage(List<Leaf> leaves, int resources) {
        this.resources = resources;
        this.free = new long[leaves.size() * resources];
        this.changed = new int[Integer.highestOneBit(leaves.size() + 1)];
        leaves.forEach(it -> System.arraycopy(it.capacity, 0, free, it.index * resources, resources));
    }

    /** Negative where a waiting workload holds back a place that is still in use. */
    public long free(Leaf leaf, int resource) {
        return free[leaf.index * resources + resource];
    }

    public void add(List<Assignment> assignments, int sign) {
        for (int i = 0; i < assignments.size(); i++) {
            add(assignments.get(i), sign);
        }
    }

    private void add(Assignment it, int sign) {
        for (int i = 0; i < it.leaves.length; i++) {
            int leaf = it.leaves[i].index;
            for (int resource = 0; resource < resources; resource++) {
                free[leaf * resources + resource] -= it.amounts[resource] * it.pods[i] * sign;
            }
            changed[(int) changes++ & (changed.length - 1)] = leaf;
        }
    }

    /** How many more pods that take these amounts fit on a leaf. */
    int roomFor(long[] amounts, int leaf) {
        long room = Integer.MAX_VALUE;
        for (int resource = 0; resource < resources; resource++) {
            long left = free[leaf * resources + resource];
            if (amounts[resource] > 0 && left < amounts[resource]) {
                return 0;
            }
            room = amounts[resource] == 0 ? room : Math.min(room, left / amounts[resource]);
        }
        return (int) room;
    }

    private PodCounts countsOf(PodShape shape) {
        PodCounts known = counts.get(shape);
        if (known == null) {
            if (counts.size() == MAX_SHAPES_KEPT) {
                counts.clear();
            }
            known = new PodCounts(shape, this);
            counts.put(shape, known);
        }
        if (known.asOf < 0 || changes - known.asOf > changed.length) {
            known.recountAll();
        } else {
            for (long at = known.asOf; at < changes; at++) {
                known.recount(changed[(int) at & (changed.length - 1)]);
            }
        }
        known.asOf = changes;
        return known;
    }

    /** Whether these places, which were chosen earlier, are still free. */
    public boolean hasRoomAt(List<Assignment> assignments) {
        add(assignments, 1);
        boolean hasRoom = true;
        for (Assignment it : assignments) {
            for (Leaf leaf : it.leaves) {
                for (int resource = 0; resource < resources; resource++) {
                    hasRoom &= it.amounts[resource] == 0 || free(leaf, resource) >= 0;
                }
            }
        }
        add(assignments, -1);
        return hasRoom;
    }

    /** Whether one of these leaves has some left of all that such pods take. */
    public boolean hasAnyLeft(Assignment it) {
        for (Leaf leaf : it.leaves) {
            boolean hasAll = true;
            for (int resource = 0; resource < resources; resource++) {
                hasAll &= it.amounts[resource] == 0 || free(leaf, resource) > 0;
            }
            if (hasAll) {
                return true;
            }
        }
        return false;
    }

    public boolean hasRoomFor(List<Demand> demands) {
        return demands.size() == 1 ? countsOf(demands.get(0).shape()).fits(demands.get(0)) : place(demands) != null;
    }

    /** Where Kueue would put the pod sets, one after another, or null if one finds no room. It changes no usage. */
    public @Nullable List<Assignment> place(List<Demand> demands) {
        List<Assignment> placed = new ArrayList<>(demands.size());
        for (Demand demand : demands) {
            add(placed, 1);
            PodCounts room = countsOf(demand.shape());
            Assignment next = room.fits(demand) ? room.place(demand) : null;
            add(placed, -1);
            if (next == null) {
                return null;
            }
            placed.add(next);
        }
        return placed;
    }

    /** The most pods of a demand that fit: in one domain if it requires a level, or else anywhere. */
    public long mostPods(Demand demand) {
        return countsOf(demand.shape()).most(demand);
    }
}
