package io.gpuaas.allocation.meter.lifecycle;

import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.quantity.Share;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * What a pod or job asks for. How much of a card its containers' requests amount to depends on the node.
 *
 * @param containers init containers and sidecars in their order, then the others
 * @param devices the devices that are already known, from DRA or Slurm
 * @param unsized resources that may be GPUs but cannot be sized
 */
public record GpuDemand(
        List<Container> containers,
        List<DeviceUnit> devices,
        List<UnsizedResource> unsized,
        Optional<Fraction> fraction,
        Optional<Reservation> reservation) {

    /**
     * What a pod asks for by annotation. It is unsized if it has no share, no memory and no profile.
     *
     * @param share its share of each card
     * @param groups the groups of the reservations that hold its cards, as far as they are known
     */
    public record Fraction(
            Share share, long mebibytes, @Nullable MigProfile profile, int cards, List<String> groups) {}

    /**
     * A pod that holds a card on behalf of pods with fractions, and pays for none of it.
     *
     * @param group "" if it is not known
     * @param showsSharers whether the source would show every pod that shares the card
     */
    public record Reservation(String group, @Nullable String card, boolean showsSharers) {}

    public static GpuDemand ofDevices(List<DeviceUnit> devices, List<UnsizedResource> unsized) {
        return new GpuDemand(List.of(), devices, unsized, Optional.empty(), Optional.empty());
    }

    public GpuDemand withDevices(List<DeviceUnit> others, List<UnsizedResource> otherUnsized) {
        return new GpuDemand(containers, others, otherUnsized, fraction, reservation);
    }

    /** Keeps only the requests for these resources. */
    GpuDemand keeping(Predicate<String> resources) {
        if (resources().stream().allMatch(resources)) {
            return this;
        }
        List<Container> kept =
                containers.stream().map(it -> it.keeping(resources)).toList();
        return new GpuDemand(kept, devices, unsized, fraction, reservation);
    }

    public boolean isEmpty() {
        return containers.stream().noneMatch(Container::wantsGpus)
                && devices.isEmpty()
                && unsized.isEmpty()
                && fraction.isEmpty();
    }

    public SortedSet<String> resources() {
        SortedSet<String> resources = new TreeSet<>();
        containers.forEach(container -> resources.addAll(container.requests().keySet()));
        return resources;
    }

    /**
     * The containers whose combined request is largest, which is what the scheduler reserves: either an init container with
     * the sidecars before it, or all sidecars with the main containers.
     */
    public List<Container> peakContainers(ToLongFunction<Container> weight) {
        List<Container> running = new ArrayList<>();
        List<Container> peak = List.of();
        for (Container container : containers) {
            List<Container> step = new ArrayList<>(running);
            step.add(container);
            running = container.kind() == Container.Kind.INIT ? running : step;
            if (step.stream().mapToLong(weight).sum()
                    >= peak.stream().mapToLong(weight).sum()) {
                peak = step;
            }
        }
        return peak;
    }

    /** The name of the only container that requests GPUs, or "" if there is not exactly one. */
    public String onlyContainer() {
        Container only = null;
        for (Container container : containers) {
            if (container.wantsGpus() && only != null) {
                return "";
            }
            only = container.wantsGpus() ? container : only;
        }
        return only == null ? "" : only.name();
    }
}
