package io.gpuaas.allocation.join;

import io.gpuaas.allocation.lifecycle.Container;
import io.gpuaas.allocation.lifecycle.Demand;
import io.gpuaas.allocation.lifecycle.Resources;
import io.gpuaas.allocation.lifecycle.Unit;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.quantity.Share;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a pod's or job's demand comes to on a node. */
final class Sizing {
    private static final int MOST_UNITS = 4096;
    private static final Pattern GIGABYTES = Pattern.compile("(?i)(?<![\\da-z])(\\d{1,3}) ?GB");

    final List<Unit> units = new ArrayList<>();
    final SortedSet<String> unknown = new TreeSet<>();
    final SortedSet<String> assumptions = new TreeSet<>();

    /** The resources that it asks for whose units are devices. */
    final List<String> devices;

    final boolean asksForMig;

    private final Inventory inventory;

    Sizing(Demand demand, Inventory inventory) {
        this.inventory = inventory;
        this.devices = demand.resources().stream().filter(Resources::isDevice).toList();
        this.asksForMig =
                devices.stream().anyMatch(name -> Resources.profileOf(name).isPresent());
        units.addAll(demand.devices());
        unknown.addAll(demand.unknown());
        SortedSet<String> granted = new TreeSet<>();
        // A pod's owner can write HAMi's annotation too, so it counts only where it fits the requests.
        if (!inventory.offersWholeCards() && demand.containers().stream().allMatch(Sizing::hasAGrantForEachCard)) {
            demand.containers().forEach(container -> container.grants().forEach(grant -> granted.add(grant.card())));
        }
        boolean isHamis =
                !granted.isEmpty() || inventory.isHami() || !Collections.disjoint(demand.resources(), Resources.HAMI);
        granted.forEach(card -> addHeaviest(demand, container -> grantsOn(card, container)));
        if (isHamis && granted.isEmpty()) {
            addHeaviest(demand, this::hamiRequests);
        }
        for (String resource : demand.resources()) {
            if (Resources.isDevice(resource) && !(isHamis && resource.equals(Resources.GPU))) {
                Inventory.Offer offer = inventory.offerOf(resource);
                Unit unit = Unit.ofAnyCard(offer.profile(), Unit.fraction(1, offer.replicas()));
                addHeaviest(demand, container -> copies(container.request(resource), unit));
            } else if (!Resources.isDevice(resource) && !Resources.HAMI.contains(resource)) {
                unknown.add(Resources.spelled(resource));
            }
        }
        units.stream()
                .distinct()
                .filter(unit -> !inventory.canSize(unit))
                .toList()
                .forEach(unit -> {
                    units.removeIf(unit::equals);
                    unknown.add("the MIG profile " + unit.profile());
                });
    }

    private static boolean hasAGrantForEachCard(Container container) {
        return container.grants().size() >= container.request(Resources.GPU);
    }

    private void addHeaviest(Demand demand, Function<Container, List<Unit>> unitsOf) {
        demand.heaviestStep(container -> unitsOf.apply(container).stream()
                        .mapToLong(unit -> unit.deviceShare().parts())
                        .sum())
                .forEach(container -> units.addAll(unitsOf.apply(container)));
    }

    private List<Unit> copies(long count, Unit unit) {
        if (count > MOST_UNITS) {
            unknown.add("over " + MOST_UNITS + " GPUs in one container");
            return List.of();
        }
        return Collections.nCopies((int) count, unit);
    }

    private List<Unit> grantsOn(String card, Container container) {
        return container.grants().stream()
                .filter(grant -> grant.card().equals(card))
                .map(grant -> new Unit(card, Optional.empty(), null, shareOf(grant, container), ""))
                .toList();
    }

    private Share shareOf(Container.Grant grant, Container container) {
        return Collections.max(List.of(
                larger(memory(grant.mebibytes(), grant.card()), grant.cores()),
                requested(container, grant.card(), Share.NONE)));
    }

    /** A request for memory or cores alone is for one card. */
    private List<Unit> hamiRequests(Container container) {
        long cards = Math.max(
                container.request(Resources.GPU),
                Collections.disjoint(container.requests().keySet(), Resources.HAMI) ? 0 : 1);
        return copies(cards, Unit.ofAnyCard(null, requested(container, null, Share.WHOLE)));
    }

    /** With no request for memory HAMi gives all of it, unless it is set to a default that only a grant shows. */
    private Share requested(Container container, @Nullable String card, Share usualMemory) {
        long mebibytes = container.request(Resources.HAMI_MEMORY);
        long percent = container.request(Resources.HAMI_MEMORY_PERCENT);
        Share memory =
                mebibytes > 0 ? memory(mebibytes, card) : percent > 0 ? Unit.fraction(percent, 100) : usualMemory;
        return larger(memory, container.request(Resources.HAMI_CORES));
    }

    /** Whichever runs out first decides how many such pods fit on a card. */
    private static Share larger(Share memory, long percent) {
        return Collections.max(List.of(memory, Unit.fraction(percent, 100)));
    }

    private Share memory(long mebibytes, @Nullable String card) {
        long total = inventory.mebibytesOf(card);
        Matcher named = GIGABYTES.matcher(inventory.model.map(CardModel::name).orElse(""));
        if (total == 0 && named.find()) {
            total = 1024 * Long.parseLong(named.group(1));
            assumptions.add("a card has the " + total + " MiB that its name says");
        }
        if (total == 0) {
            assumptions.add("a HAMi pod holds only its cores, as the card's memory is not known");
            return Share.NONE;
        }
        return Unit.fraction(mebibytes, total);
    }
}
