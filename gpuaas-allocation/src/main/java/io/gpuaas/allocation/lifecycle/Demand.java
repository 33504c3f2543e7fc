package io.gpuaas.allocation.lifecycle;

import java.util.ArrayList;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.ToLongFunction;

/**
 * What a pod or job asks for. What its containers' requests come to depends on the node.
 *
 * @param containers init containers and sidecars in their order, then the others
 * @param devices those that are known already, from DRA or Slurm
 * @param unknown what may be a GPU, and cannot be sized
 */
public record Demand(List<Container> containers, List<Unit> devices, List<String> unknown) {

    public boolean isEmpty() {
        return containers.stream().noneMatch(Container::wantsGpus) && devices.isEmpty() && unknown.isEmpty();
    }

    public SortedSet<String> resources() {
        SortedSet<String> resources = new TreeSet<>();
        containers.forEach(container -> resources.addAll(container.requests().keySet()));
        return resources;
    }

    /**
     * The containers that together need the most, which is what the scheduler sets aside: an init container with the
     * sidecars before it, or all sidecars with the main containers.
     */
    public List<Container> heaviestStep(ToLongFunction<Container> weight) {
        List<Container> running = new ArrayList<>();
        List<Container> heaviest = List.of();
        for (Container container : containers) {
            List<Container> step = new ArrayList<>(running);
            step.add(container);
            running = container.kind() == Container.Kind.INIT ? running : step;
            if (step.stream().mapToLong(weight).sum()
                    >= heaviest.stream().mapToLong(weight).sum()) {
                heaviest = step;
            }
        }
        return heaviest;
    }

    /** The name of the container that wants GPUs, or "" unless there is just one. */
    public String onlyContainer() {
        List<Container> wanting =
                containers.stream().filter(Container::wantsGpus).toList();
        return wanting.size() == 1 ? wanting.get(0).name() : "";
    }
}
