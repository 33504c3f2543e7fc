package io.gpuaas.cost.rate;

import io.gpuaas.cost.file.Sums;
import io.gpuaas.cost.file.Typed;
import java.util.List;
import java.util.Locale;
import org.immutables.value.Value;

/** Some nodes that were bought alike, picked by their names and clusters. In a name, {@code *} stands for any text. */
@Value.Immutable
public abstract class NodePool {
    NodePool() {}

    /** With no nodes or clusters named, it has every card. */
    public static NodePool of(String name, PurchaseOption option, String... nodes) {
        return ImmutableNodePool.builder()
                .name(Sums.requireText("A pool's name", name))
                .option(option)
                .addNodes(nodes)
                .build();
    }

    /** Returns this pool for only these clusters, in place of any that it named. */
    public NodePool withClusters(String... names) {
        return ImmutableNodePool.builder().from(this).clusters(List.of(names)).build();
    }

    /** What {@link Rate#withPool} calls it. */
    public abstract String name();

    /** How its cards were bought, which picks their rate unless the pool has one of its own. */
    public abstract PurchaseOption option();

    /** The patterns of its nodes' names. With none, any node fits. */
    public abstract List<String> nodes();

    /** The patterns of its clusters' names. With none, any cluster fits. */
    public abstract List<String> clusters();

    /** Whether a node fits its patterns, in any letter case. A name that is not known is "". */
    public boolean has(String cluster, String node) {
        return anyFits(clusters(), cluster) && anyFits(nodes(), node);
    }

    private static boolean anyFits(List<String> patterns, String name) {
        return patterns.isEmpty()
                || patterns.stream().anyMatch(it -> fits(it.toLowerCase(Locale.ROOT), name.toLowerCase(Locale.ROOT)));
    }

    /** Takes each piece between stars at its first place, which never needs to go back. */
    private static boolean fits(String pattern, String name) {
        String[] pieces = pattern.split("\\*", -1);
        int at = name.startsWith(pieces[0]) ? pieces[0].length() : -1;
        for (int i = 1; i < pieces.length - 1 && at >= 0; i++) {
            int found = name.indexOf(pieces[i], at);
            at = found < 0 ? -1 : found + pieces[i].length();
        }
        String last = pieces[pieces.length - 1];
        return pieces.length == 1
                ? at == name.length()
                : at >= 0 && name.endsWith(last) && at <= name.length() - last.length();
    }

    @Override
    public String toString() {
        return name() + " (" + Typed.nameOf(option()) + ")";
    }
}
