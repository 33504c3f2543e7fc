package io.gpuaas.allocation.topology.placement;

import io.gpuaas.allocation.topology.Topology;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** One flavor's domains. They are numbered level by level, in the order of their labels' values, which breaks Kueue's ties. */
public final class DomainTree {
    private static final Comparator<List<String>> BY_VALUES =
            (one, other) -> Arrays.compare(one.toArray(String[]::new), other.toArray(String[]::new));

    public final Topology topology;

    /** The first domain of each level, and then the number of domains. */
    final int[] levelStart;

    /** -1 at the widest level. */
    final int[] parent;

    /** A domain's children run from its entry to the next domain's. */
    final int[] firstChild;

    /** By a leaf's index, its domain, or -1 if it is not in this tree. */
    final int[] domainOfLeaf;

    private final List<Leaf> leaves;
    private final List<List<String>> values = new ArrayList<>();

    /** Takes this flavor's leaves, and how many leaves all flavors have together. */
    public DomainTree(Topology topology, Collection<Leaf> own, int allLeaves) {
        this.topology = topology;
        int levels = topology.levels().size();
        SortedMap<List<String>, Leaf> sorted = new TreeMap<>(BY_VALUES);
        for (Leaf leaf : own) {
            sorted.put(
                    topology.levels().stream()
                            .map(leaf.nodes.get(0).labels()::get)
                            .toList(),
                    leaf);
        }
        this.leaves = List.copyOf(sorted.values());
        this.levelStart = new int[levels + 1];
        for (int level = 0; level < levels; level++) {
            int depth = level + 1;
            sorted.keySet().stream().map(it -> it.subList(0, depth)).distinct().forEach(values::add);
            levelStart[depth] = values.size();
        }
        this.parent = new int[values.size()];
        this.firstChild = new int[values.size() + 1];
        Arrays.fill(parent, -1);
        int child = levelStart[1];
        for (int domain = 0; domain <= values.size(); domain++) {
            firstChild[domain] = child;
            while (child < values.size()
                    && values.get(child)
                            .subList(0, values.get(child).size() - 1)
                            .equals(values.get(domain))) {
                parent[child++] = domain;
            }
        }
        this.domainOfLeaf = new int[allLeaves];
        Arrays.fill(domainOfLeaf, -1);
        for (int i = 0; i < leaves.size(); i++) {
            domainOfLeaf[leaves.get(i).index] = firstLeaf() + i;
        }
    }

    public List<Leaf> leaves() {
        return leaves;
    }

    public int lowestLevel() {
        return levelStart.length - 2;
    }

    int firstLeaf() {
        return levelStart[lowestLevel()];
    }

    Leaf leaf(int domain) {
        return leaves.get(domain - firstLeaf());
    }

    /** The name of the domain of a level in which a leaf lies, or empty if it is not in this tree. */
    public Optional<String> domainOf(Leaf leaf, int level) {
        int domain = domainOfLeaf[leaf.index];
        for (int at = lowestLevel(); at > level && domain >= 0; at--) {
            domain = parent[domain];
        }
        return domain < 0 ? Optional.empty() : Optional.of(name(domain));
    }

    /** A rack's own value may recur in another block, so its name has the block's too. */
    String name(int domain) {
        return String.join("/", domain >= firstLeaf() ? leaf(domain).name : values.get(domain));
    }
}
