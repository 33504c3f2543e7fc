package io.gpuaas.allocation.topology;

import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.text.Texts;
import java.util.List;
import java.util.Set;
import org.immutables.value.Value;

/** Kueue's Topology: the node labels that group nodes into blocks, racks and hosts. Each group is a domain. */
@Value.Immutable
public abstract class Topology {
    /** The label of the level whose domains are single nodes. */
    public static final String HOST = "kubernetes.io/hostname";

    private static final int MAX_LEVELS = 16;

    Topology() {}

    /** Takes 1 to 16 node labels, the widest level first. {@link #HOST} can only be the last. */
    public static Topology of(String name, String... levels) {
        return ImmutableTopology.builder().name(name).addLevels(levels).build();
    }

    /** The name by which a flavor refers to it. */
    public abstract String name();

    /** The node labels, the widest level first. */
    public abstract List<String> levels();

    /** Whether the lowest level is the node. If not, Kueue adds up a domain's nodes, and ignores their taints and labels. */
    public boolean endsAtHosts() {
        return levels().get(levels().size() - 1).equals(HOST);
    }

    @Value.Check
    void check() {
        String place = "Topology " + Texts.excerpt(name()) + ", spec.levels: ";
        if (levels().isEmpty()
                || levels().size() > MAX_LEVELS
                || Set.copyOf(levels()).size() < levels().size()) {
            throw new BadInputException(place + "it needs 1 to " + MAX_LEVELS + " different node labels");
        }
        if (levels().contains(HOST) && !endsAtHosts()) {
            throw new BadInputException(place + HOST + " can only be the last");
        }
    }
}
