package io.gpuaas.allocation.topology;

import io.gpuaas.model.finding.BadInputException;
import java.util.List;
import org.immutables.value.Value;

/** Some pods of an admitted workload, in one domain of the lowest level. */
@Value.Immutable
public abstract class PlacedPods {
    PlacedPods() {}

    /** The domain is a hostname or, if the topology does not end at hosts, the values of all its levels. */
    public static PlacedPods of(int podSet, String flavor, List<String> domain, int pods) {
        return ImmutablePlacedPods.builder()
                .podSet(podSet)
                .flavor(flavor)
                .domain(domain)
                .pods(pods)
                .build();
    }

    /** The index of their pod set in the workload. */
    public abstract int podSet();

    /** The flavor whose nodes they are on. */
    public abstract String flavor();

    /** The hostname or, if the topology does not end at hosts, the values of all its levels. */
    public abstract List<String> domain();

    /** How many: one or more. */
    public abstract int pods();

    @Value.Check
    void check() {
        if (domain().isEmpty() || pods() < 1 || podSet() < 0) {
            throw new BadInputException("Placed pods need a pod set, a domain and a count of one or more");
        }
    }
}
