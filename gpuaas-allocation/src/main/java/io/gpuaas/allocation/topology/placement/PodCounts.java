package io.gpuaas.allocation.topology.placement;

import io.gpuaas.allocation.topology.TopologyRequest;
import java.util.Arrays;
import java.util.stream.IntStream;

/** How many pods of one shape each domain has room for, and Kueue's choice among the domains. */
final class PodCounts {
    /** How many changes of the usage these counts include, or -1 before the first count. */
    long asOf = -1;

    private final PodShape shape;
    private final DomainTree tree;
    private final NodeUsage usage;
    private final long[] room;
    private long total;

    PodCounts(PodShape shape, NodeUsage usage) {
        this.shape = shape;
        this.tree = shape.tree;
        this.usage = usage;
        this.room = new long[tree.parent.length];
    }

    void recountAll() {
        tree.leaves().forEach(leaf -> recount(leaf.index));
    }

    void recount(int leaf) {
        int domain = tree.domainOfLeaf[leaf];
        if (domain >= 0 && shape.mayRunIn(domain)) {
            long change = usage.roomFor(shape.amounts, leaf) - room[domain];
            total += change;
            for (; domain >= 0 && change != 0; domain = tree.parent[domain]) {
                room[domain] += change;
            }
        }
    }

    boolean fits(Demand demand) {
        return total >= demand.pods()
                && (demand.kind() != TopologyRequest.Kind.REQUIRED || tightest(demand.level(), demand.pods()) >= 0);
    }

    long most(Demand demand) {
        return demand.kind() != TopologyRequest.Kind.REQUIRED
                ? total
                : Arrays.stream(room, tree.levelStart[demand.level()], tree.levelStart[demand.level() + 1])
                        .max()
                        .orElse(0);
    }

    /** The domain of a level with the least room that still holds all the pods, or -1. */
    private int tightest(int level, int pods) {
        return tightest(tree.levelStart[level], tree.levelStart[level + 1], pods);
    }

    private int tightest(int from, int to, int pods) {
        int best = -1;
        long least = Long.MAX_VALUE;
        for (int domain = from; domain < to && least > pods; domain++) {
            if (room[domain] >= pods && room[domain] < least) {
                best = domain;
                least = room[domain];
            }
        }
        return best;
    }

    /** Call it only if the demand {@link #fits}. */
    Assignment place(Demand demand) {
        boolean fillsGaps = demand.kind() == TopologyRequest.Kind.UNCONSTRAINED;
        int level = demand.level();
        int one = tightest(level, demand.pods());
        while (one < 0 && level > 0 && !fillsGaps) {
            one = tightest(--level, demand.pods());
        }
        int[] chosen = one >= 0
                ? new int[] {one}
                : choose(
                        IntStream.range(tree.levelStart[level], tree.levelStart[level + 1])
                                .filter(it -> room[it] > 0)
                                .toArray(),
                        demand.pods(),
                        fillsGaps);
        // Kueue chooses among the children of all chosen domains, whatever it counted for each of those.
        for (; level < tree.lowestLevel(); level++) {
            one = chosen.length == 1
                    ? tightest(tree.firstChild[chosen[0]], tree.firstChild[chosen[0] + 1], demand.pods())
                    : -1;
            chosen = one >= 0 ? new int[] {one} : choose(childrenOf(chosen), demand.pods(), fillsGaps);
        }
        Leaf[] leaves = new Leaf[chosen.length];
        int[] pods = new int[chosen.length];
        int left = demand.pods();
        for (int i = 0; i < chosen.length; i++) {
            leaves[i] = tree.leaf(chosen[i]);
            pods[i] = (int) Math.min(left, room[chosen[i]]);
            left -= pods[i];
        }
        return new Assignment(demand.podSet(), demand.flavor(), shape.amounts, leaves, pods);
    }

    private int[] childrenOf(int[] domains) {
        int count = 0;
        for (int domain : domains) {
            count += tree.firstChild[domain + 1] - tree.firstChild[domain];
        }
        int[] children = new int[count];
        for (int domain : domains) {
            for (int child = tree.firstChild[domain]; child < tree.firstChild[domain + 1]; child++) {
                children[--count] = child;
            }
        }
        return children;
    }

    /**
     * Fills the roomiest domains, and ends with the tightest that holds the rest. Pods that fill gaps take the fullest domains first
     * instead. All chosen domains but the last are filled.
     */
    private int[] choose(int[] domains, int pods, boolean fillsGaps) {
        long[] order = new long[domains.length];
        int count = 0;
        for (int domain : domains) {
            if (room[domain] > 0) {
                long size = Math.min(room[domain], Integer.MAX_VALUE);
                order[count++] = (fillsGaps ? size : -size) << Integer.SIZE | domain;
            }
        }
        Arrays.sort(order, 0, count);
        int[] chosen = new int[Math.min(count, pods)];
        int taken = 0;
        long left = pods;
        for (; room[(int) order[taken]] < left; taken++) {
            chosen[taken] = (int) order[taken];
            left -= room[chosen[taken]];
        }
        chosen[taken] = (int) order[taken];
        for (int i = taken + 1; !fillsGaps && i < count && room[(int) order[i]] >= left; i++) {
            chosen[taken] = room[(int) order[i]] < room[chosen[taken]] ? (int) order[i] : chosen[taken];
        }
        return Arrays.copyOf(chosen, taken + 1);
    }
}
