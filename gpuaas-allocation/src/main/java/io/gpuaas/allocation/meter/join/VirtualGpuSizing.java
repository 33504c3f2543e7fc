package io.gpuaas.allocation.meter.join;

import io.gpuaas.allocation.meter.lifecycle.Container;
import io.gpuaas.allocation.meter.lifecycle.DeviceUnit;
import io.gpuaas.allocation.meter.lifecycle.SiteResources;
import io.gpuaas.allocation.meter.lifecycle.UnsizedResource;
import io.gpuaas.metrics.dialect.GpuResources;
import io.gpuaas.metrics.dialect.Schedulers;
import io.gpuaas.model.quantity.Share;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Sizes a pod under a virtual GPU scheduler: on each card, the larger of its shares of memory and of cores. */
final class VirtualGpuSizing {
    /** No CUDA program starts in less. A smaller request that is also a tiny share must be in a site-specific unit. */
    private static final long MIN_MEBIBYTES = 256;

    private static final Share MIN_SHARE = Share.of(1, 50);

    static final UnsizedResource DEFAULT_MEMORY = UnsizedResource.of(
            "a default amount of memory that only the scheduler's annotation shows", UnsizedResource.Kind.PART);

    private final Schedulers.VirtualGpus scheduler;
    private final Sizing sizing;
    private final NodeInventory inventory;
    private final List<Container> containers;
    private final boolean countsMebibytes;

    VirtualGpuSizing(Schedulers.VirtualGpus scheduler, Sizing sizing) {
        this.scheduler = scheduler;
        this.sizing = sizing;
        this.inventory = sizing.inventory;
        this.containers = sizing.demand.containers();
        this.countsMebibytes = scheduler.mebibytesPerUnit() > 0;
    }

    /** Adds the pod's units to the sizing. Returns false if the pod does not use this scheduler. */
    boolean add() {
        if (containers.stream().allMatch(container -> cardsOf(container) == 0)) {
            return false;
        }
        // A pod's owner can write the annotation too, so it is trusted only if it fits the requests.
        boolean hasGrants = (inventory.schedulerOf(scheduler.cards()).isPresent() || !inventory.offersWholeCards())
                && containers.stream().allMatch(it -> it.grants().size() >= cardsOf(it));
        if (hasGrants) {
            containers.stream()
                    .flatMap(container -> container.grants().stream())
                    .map(Container.Grant::card)
                    .distinct()
                    .sorted()
                    .forEach(card -> sizing.units.addAll(sizing.peakUnits(container -> granted(card, container))));
        } else if (inventory.schedulerOf(scheduler.cards()).isPresent()
                || containers.stream().anyMatch(this::asksForSize)) {
            sizing.units.addAll(sizing.peakUnits(this::requested));
        } else {
            return false;
        }
        return true;
    }

    private boolean asksForSize(Container container) {
        return !Collections.disjoint(container.requests().keySet(), scheduler.sizes());
    }

    /** A request for memory or cores alone is for one card. */
    private long cardsOf(Container container) {
        return Math.max(container.request(scheduler.cards()), asksForSize(container) ? 1 : 0);
    }

    /** A grant never lowers a share below the request. */
    private List<DeviceUnit> granted(String card, Container container) {
        return container.grants().stream()
                .filter(grant -> grant.card().equals(card))
                .flatMap(grant ->
                        shareOf(container, Math.max(grant.memory(), memoryOf(container)), card, grant.cores()).stream())
                .map(share -> new DeviceUnit(card, Optional.empty(), null, share, ""))
                .toList();
    }

    /** A pod that requests no memory gets all of it, unless the site has set a default, which only a grant shows. */
    private List<DeviceUnit> requested(Container container) {
        long memory = memoryOf(container);
        if (cardsOf(container) == 0) {
            return List.of();
        }
        if (memory > 0
                && memory < MIN_MEBIBYTES
                && countsMebibytes
                && shareOfMemory(memory, null)
                        .filter(it -> it.compareTo(MIN_SHARE) < 0)
                        .isPresent()) {
            sizing.addUnsized(
                    GpuResources.spelled(scheduler.memory()) + " in a unit that is not MiB", UnsizedResource.Kind.PART);
            return List.of();
        }
        if (memory > 0
                && scheduler.mebibytesPerUnit() == 1
                && inventory.mayHideGrants()
                && inventory.meaningOf(scheduler.memory()).isEmpty()) {
            sizing.assumptions.add(GpuResources.spelled(scheduler.memory()) + " counts MiB, as by default");
        }
        Optional<Share> share = shareOf(container, memory, null, 0);
        if (memory == 0
                && container.request(scheduler.memoryPercent()) == 0
                && container.request(scheduler.cores()) < 100) {
            share = defaultShare(container)
                    .map(ofMemory -> Collections.max(
                            List.of(ofMemory, DeviceUnit.fraction(container.request(scheduler.cores()), 100))));
        }
        return share.map(it -> sizing.copies(cardsOf(container), DeviceUnit.ofAnyCard(null, it)))
                .orElse(List.of());
    }

    /** A pod that requests part of the cores intends to share, which works only if the site has set a default memory. */
    private Optional<Share> defaultShare(Container container) {
        Optional<Long> declared = inventory
                .meaningOf(scheduler.cards())
                .map(SiteResources.Meaning::perDevice)
                .filter(it -> it > 0);
        if (declared.isEmpty() && scheduler.defaultShare() == Schedulers.DefaultShare.ONE_SLOT) {
            return inventory.offerOf(scheduler.cards()).map(offer -> DeviceUnit.fraction(1, offer.replicas()));
        }
        if (declared.isPresent() || scheduler.defaultShare() == Schedulers.DefaultShare.WHOLE_CARD) {
            return Optional.of(DeviceUnit.fraction(1, declared.orElse(1L)));
        }
        if (container.request(scheduler.cores()) > 0 && inventory.mayHideGrants()) {
            sizing.addUnsized(DEFAULT_MEMORY.what(), DEFAULT_MEMORY.kind());
            return Optional.empty();
        }
        sizing.hasDefaultMemory = true;
        sizing.assumptions.add("a pod of " + scheduler.name() + " that names no memory has all of it, as by default");
        return Optional.of(Share.WHOLE);
    }

    private long memoryOf(Container container) {
        long factor = inventory.mebibytesPerUnit(scheduler.memory());
        return Math.min(Integer.MAX_VALUE, container.request(scheduler.memory()))
                * (countsMebibytes ? (factor > 0 ? factor : scheduler.mebibytesPerUnit()) : 1);
    }

    /** Whichever runs out first decides how many such pods fit on a card. */
    private Optional<Share> shareOf(Container container, long memory, @Nullable String card, long grantedCores) {
        long ofMemory = container.request(scheduler.memory()) > 0 ? 0 : container.request(scheduler.memoryPercent());
        long percent = Math.max(ofMemory, Math.max(grantedCores, container.request(scheduler.cores())));
        return (memory == 0 || percent >= 100 ? Optional.of(Share.NONE) : shareOfMemory(memory, card))
                .map(share -> Collections.max(List.of(share, DeviceUnit.fraction(percent, 100))));
    }

    /** Memory in a site-specific unit can only be compared with the node's capacity in the same unit. */
    private Optional<Share> shareOfMemory(long memory, @Nullable String card) {
        if (countsMebibytes) {
            return sizing.shareOfMemory(memory, card);
        }
        long total = inventory.registeredMemoryOf(card) > 0
                ? inventory.registeredMemoryOf(card)
                : inventory.memoryPerCard(scheduler.memory());
        if (total == 0) {
            sizing.addUnsized(
                    GpuResources.spelled(scheduler.memory()) + " that its node does not offer",
                    UnsizedResource.Kind.PART);
            return Optional.empty();
        }
        return Optional.of(DeviceUnit.fraction(memory, total));
    }
}
