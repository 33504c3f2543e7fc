package io.gpuaas.allocation.meter.join;

import io.gpuaas.allocation.meter.lifecycle.Container;
import io.gpuaas.allocation.meter.lifecycle.DeviceUnit;
import io.gpuaas.allocation.meter.lifecycle.GpuDemand;
import io.gpuaas.allocation.meter.lifecycle.SiteResources;
import io.gpuaas.allocation.meter.lifecycle.UnsizedResource;
import io.gpuaas.metrics.dialect.GpuResources;
import io.gpuaas.metrics.dialect.Schedulers;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.quantity.Share;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.ListIterator;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Converts a pod's or job's demand into devices and shares on a given node. */
final class Sizing {
    private static final int MAX_UNITS = 4096;
    private static final Pattern GIGABYTES = Pattern.compile("(?i)(?<![\\da-z])(\\d{1,3}) ?GB");

    final List<DeviceUnit> units = new ArrayList<>();
    final List<UnsizedResource> unsized = new ArrayList<>(0);
    final SortedSet<String> assumptions = new TreeSet<>();

    /** The requested resources whose units are devices. */
    final List<String> devices;

    final boolean asksForMig;

    /** Whether it gets all of a card's memory only because it requests none and no grant is known. */
    boolean hasDefaultMemory;

    /** The parts of cards that its units take. */
    long parts;

    boolean hasMigUnits;

    /** Whether it is some of the whole cards that the node offers, and nothing about it is in doubt. */
    boolean isWholeCards;

    final GpuDemand demand;
    final NodeInventory inventory;

    Sizing(GpuDemand demand, NodeInventory inventory, MigShares migShares) {
        this.demand = demand;
        this.inventory = inventory;
        this.devices = demand.resources().stream().filter(inventory::isDevice).toList();
        this.asksForMig =
                devices.stream().anyMatch(name -> GpuResources.profileOf(name).isPresent());
        if (demand.reservation().isPresent()) {
            return;
        }
        units.addAll(demand.devices());
        unsized.addAll(demand.unsized());
        demand.fraction().ifPresent(this::addFraction);
        SortedSet<String> left = demand.resources();
        for (Schedulers.VirtualGpus scheduler : Schedulers.VIRTUAL_GPUS) {
            if (new VirtualGpuSizing(scheduler, this).add()) {
                left.remove(scheduler.cards());
                left.removeAll(scheduler.sizes());
            }
        }
        addRequests(left);
        for (ListIterator<DeviceUnit> all = units.listIterator(); all.hasNext(); ) {
            DeviceUnit unit = all.next();
            migShares.sized(unit, inventory.anyCard).ifPresentOrElse(all::set, () -> {
                all.remove();
                addUnsized("the MIG profile " + unit.profile(), UnsizedResource.Kind.PART);
            });
        }
        for (DeviceUnit unit : units) {
            parts += migShares.partsOf(unit, inventory.anyCard);
            hasMigUnits |= unit.profile() != null;
        }
        isWholeCards = !units.isEmpty()
                && units.stream().allMatch(DeviceUnit.ofAnyCard(null, Share.WHOLE)::equals)
                && unsized.isEmpty()
                && assumptions.isEmpty()
                && !hasDefaultMemory
                && demand.fraction().isEmpty()
                && inventory.offersAll(devices);
    }

    void addUnsized(String what, UnsizedResource.Kind kind) {
        if (!unsized.contains(UnsizedResource.of(what, kind))) {
            unsized.add(UnsizedResource.of(what, kind));
        }
    }

    private void addFraction(GpuDemand.Fraction fraction) {
        Share given = fraction.profile() != null ? Share.WHOLE : fraction.share();
        if (given.parts() == 0 && fraction.mebibytes() == 0) {
            addUnsized("a part of a reserved card that no annotation sizes", UnsizedResource.Kind.PART);
            return;
        }
        Optional<Share> share = given.parts() > 0 ? Optional.of(given) : shareOfMemory(fraction.mebibytes(), null);
        share.ifPresent(it -> units.addAll(copies(fraction.cards(), DeviceUnit.ofAnyCard(fraction.profile(), it))));
    }

    /** A plugin with one resource for memory and one for cores hands out a single part of a card, so the larger counts. */
    private void addRequests(Set<String> resources) {
        List<DeviceUnit> largestPart = List.of();
        for (String resource : resources) {
            Optional<NodeInventory.Offer> offer = inventory.offerOf(resource);
            long mebibytes = inventory.mebibytesPerUnit(resource);
            if (offer.isPresent() && GpuResources.isDevice(resource)) {
                DeviceUnit unit = deviceOf(resource, offer.get());
                units.addAll(peakUnits(container -> copies(container.request(resource), unit)));
            } else if (offer.isPresent() && offer.get().replicas() == 1) {
                units.addAll(parts(resource, 1, 1, offer.get().profile()));
            } else if (offer.isPresent() || mebibytes > 0) {
                List<DeviceUnit> part = offer.map(it -> parts(resource, 1, it.replicas(), it.profile()))
                        .orElseGet(() -> memoryParts(resource, mebibytes));
                largestPart = partsOf(part) > partsOf(largestPart) ? part : largestPart;
            } else if (inventory.others.includes(resource) && inventory.isOfWholeDevices(resource)) {
                addUnsized(GpuResources.spelled(resource), UnsizedResource.Kind.DEVICE);
            } else if (inventory.others.isOfItsMaker(resource)) {
                addUnsized(GpuResources.spelled(resource), UnsizedResource.Kind.PART);
            } else if (GpuResources.isOfOtherMaker(resource) || inventory.others.includes(resource)) {
                addUnsized(GpuResources.spelled(resource), UnsizedResource.Kind.OTHER_MAKER);
            } else if (devices.isEmpty() || GpuResources.namesAGpu(resource)) {
                addUnsized(
                        GpuResources.spelled(resource),
                        inventory.isOfWholeDevices(resource) ? UnsizedResource.Kind.DEVICE : UnsizedResource.Kind.PART);
            }
        }
        units.addAll(largestPart);
    }

    private static DeviceUnit deviceOf(String resource, NodeInventory.Offer offer) {
        long slices = offer.profile() == null ? 1 : offer.profile().computeSlices();
        long own = GpuResources.computeInstanceOf(resource).map(Long::valueOf).orElse(slices);
        return DeviceUnit.ofAnyCard(offer.profile(), DeviceUnit.fraction(own, slices * offer.replicas()));
    }

    private List<DeviceUnit> memoryParts(String resource, long mebibytes) {
        long perCard = inventory.memoryPerCard(resource) * mebibytes;
        long total = perCard > 0 ? perCard : cardMebibytes(null);
        return total == 0 ? List.of() : parts(resource, mebibytes, total, null);
    }

    private List<DeviceUnit> parts(String resource, long each, long whole, @Nullable MigProfile profile) {
        Optional<CardModel> model = inventory.meaningOf(resource).flatMap(SiteResources.Meaning::model);
        return peakUnits(container ->
                isWithinLimit((long) ((double) container.request(resource) * (double) each / (double) whole))
                        ? DeviceUnit.covering(container.request(resource) * each, whole, model, profile)
                        : List.of());
    }

    static long partsOf(List<DeviceUnit> units) {
        return units.stream().mapToLong(unit -> unit.deviceShare().parts()).sum();
    }

    List<DeviceUnit> peakUnits(Function<Container, List<DeviceUnit>> unitsOf) {
        return demand.peakContainers(container -> partsOf(unitsOf.apply(container))).stream()
                .flatMap(container -> unitsOf.apply(container).stream())
                .toList();
    }

    List<DeviceUnit> copies(long count, DeviceUnit unit) {
        return isWithinLimit(count) ? Collections.nCopies((int) count, unit) : List.of();
    }

    private boolean isWithinLimit(long count) {
        if (count > MAX_UNITS) {
            addUnsized("over " + MAX_UNITS + " GPUs in one container", UnsizedResource.Kind.DEVICE);
        }
        return count <= MAX_UNITS;
    }

    /** If the card's memory is not known, returns empty and marks the holder as unsized. */
    Optional<Share> shareOfMemory(long mebibytes, @Nullable String card) {
        return Optional.of(cardMebibytes(card))
                .filter(total -> total > 0)
                .map(total -> DeviceUnit.fraction(mebibytes, total));
    }

    private long cardMebibytes(@Nullable String card) {
        long total = inventory.mebibytesOf(card);
        Matcher named = GIGABYTES.matcher(inventory.model.map(CardModel::name).orElse(""));
        if (total == 0 && named.find()) {
            total = 1024 * Long.parseLong(named.group(1));
            assumptions.add("a card has the " + total + " MiB that its name says");
        }
        if (total == 0) {
            addUnsized("memory of a card whose size no label gives", UnsizedResource.Kind.PART);
        }
        return total;
    }
}
