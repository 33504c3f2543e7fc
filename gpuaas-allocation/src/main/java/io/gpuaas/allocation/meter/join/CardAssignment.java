package io.gpuaas.allocation.meter.join;

import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.allocation.meter.lifecycle.DeviceUnit;
import io.gpuaas.allocation.meter.lifecycle.NodeFacts;
import io.gpuaas.allocation.meter.lifecycle.UnsizedResource;
import io.gpuaas.metrics.dialect.MigProfiles;
import io.gpuaas.metrics.dialect.Translated;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.quantity.Share;
import io.gpuaas.model.time.Span;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Assigns a node's holders to its cards, for a span in which nothing changes. A holder gets a specific card only if a
 * record or the exporter names it, or no other is possible. The rest are on "any card of the node".
 */
final class CardAssignment {
    final Map<String, AssignedCard> cards = new TreeMap<>();
    final List<HolderShare> unplaced = new ArrayList<>();
    final UnsizedHolders unsized = new UnsizedHolders(this);
    final Reservations reservations = new Reservations();

    private final int listedCards;

    /** The exporter's held rows that are not yet matched to a recorded holder. */
    private final List<SampledRow> unmatchedRows = new ArrayList<>();

    final NodeView view;
    final MigShares migShares;
    final long time;
    final Card anyCard;

    CardAssignment(NodeView view, Card anyCard, List<SampledRow> rows, long time, MigShares migShares) {
        this.view = view;
        this.anyCard = anyCard;
        this.migShares = migShares;
        this.time = time;
        boolean isGone = view.presenceAt(time) == NodeView.Presence.GONE;
        for (SampledRow row : rows) {
            if (!isGone || row.isObserved()) {
                cardFor(row.cardId(), row.card().model()).rows.add(row);
                if (row.isHeld()) {
                    unmatchedRows.add(row);
                }
            }
        }
        NodeInventory inventory = view.inventoryAt(time);
        if (view.isListedAt(time)) {
            for (NodeFacts.KnownCard card : inventory.knownCards) {
                if (!card.id().isEmpty()) {
                    cardFor(card.id(), card.model());
                }
            }
        }
        this.listedCards = view.isListedAt(time) ? inventory.cards : 0;
    }

    AssignedCard cardFor(String id, Optional<CardModel> model) {
        return cards.computeIfAbsent(id, key -> new AssignedCard(view.card(anyCard, key, model)));
    }

    /** How many of the node's cards have no known id. */
    int unnamedCards() {
        return Math.max(0, listedCards - cards.size());
    }

    /** Whether the exporter is reporting every card of the node. */
    boolean observesAllCards() {
        return unnamedCards() == 0
                && !cards.isEmpty()
                && cards.values().stream().allMatch(AssignedCard::isObserved);
    }

    /** Whether the exporter shows a card as held, and leaves out its pods' names. */
    boolean hasCardOfSeveralPods() {
        return cards.values().stream()
                .flatMap(it -> it.rows.stream())
                .anyMatch(row -> Translated.SEVERAL_PODS.equals(row.labels().get("pod")));
    }

    long capacity() {
        return (long) (cards.size() + unnamedCards()) * Share.PARTS_PER_CARD;
    }

    /** Assigns the recorded pods and jobs. Returns the exporter's held rows that match none of them. */
    List<SampledRow> assignRecorded(List<ObservedWorkload> workloads) {
        boolean namesHolders = !unmatchedRows.isEmpty();
        takeReservations(workloads);
        Map<String, Integer> sharers = new HashMap<>();
        for (ObservedWorkload workload : workloads) {
            for (DeviceUnit unit : sizingOf(workload).units) {
                if (!unit.sharedAs().isEmpty()) {
                    sharers.merge(unit.sharedAs(), 1, Integer::sum);
                }
            }
        }
        Map<HolderShare, ObservedWorkload> waiting = new LinkedHashMap<>();
        for (ObservedWorkload workload : workloads) {
            // If the pods would not fit with whole cards, the site must have set a smaller default memory.
            if (sizingOf(workload).hasDefaultMemory && capacity() > 0 && isOverfull(workloads)) {
                unsized.add(workload.name, VirtualGpuSizing.DEFAULT_MEMORY, null);
            } else {
                assignUnits(workload, sharers, waiting);
                for (UnsizedResource what : sizingOf(workload).unsized) {
                    unsized.assign(workload, what, namesHolders);
                }
            }
        }
        waiting.forEach((share, workload) -> workload.nearby().stream()
                .filter(seen -> Objects.equals(seen.profile(), share.unit.profile()))
                .map(seen -> cards.get(seen.card()))
                .filter(assigned -> assigned != null && assigned.hasRoomFor(share))
                .findFirst()
                .map(assigned -> assigned.shares)
                .orElse(unplaced)
                .add(share));
        unsized.finish();
        return unmatchedRows;
    }

    /** Ignores pods that may already have ended. */
    private boolean isOverfull(List<ObservedWorkload> workloads) {
        return workloads.stream()
                        .filter(workload -> time < workload.lifetime.certainUntil())
                        .flatMap(workload -> sizingOf(workload).units.stream())
                        .mapToLong(unit -> unit.deviceShare().parts() - 1)
                        .sum()
                > capacity();
    }

    private void takeReservations(List<ObservedWorkload> workloads) {
        for (ObservedWorkload workload : workloads) {
            if (workload.demand.reservation().isPresent()) {
                reservations.add(
                        workload,
                        workload.demand.reservation().get(),
                        takeRowsOf(workload).stream().findFirst().orElse(null));
            }
        }
        for (Iterator<SampledRow> rows = unmatchedRows.iterator(); rows.hasNext(); ) {
            SampledRow row = rows.next();
            if (row.isReservation()) {
                rows.remove();
                if (!view.isRecordedAt(time)) {
                    reservations.add(row);
                }
            }
        }
    }

    private void assignUnits(
            ObservedWorkload workload, Map<String, Integer> sharers, Map<HolderShare, ObservedWorkload> waiting) {
        boolean isEstimated = Span.anyContains(workload.lifetime.unseen(), time)
                && unmatchedRows.stream().noneMatch(row -> workload.isNamedBy(row) && row.isObserved());
        List<DeviceUnit> units = sizingOf(workload).units;
        for (int i = 0; i < units.size(); i++) {
            DeviceUnit unit = units.get(i);
            Optional<Reservations.Reserved> reserved = reservations.take(workload, i);
            SampledRow named = reserved.isPresent() ? reserved.get().row : takeRowOf(workload, unit);
            if (named != null && named.isUnsized() && unit.profile() == null) {
                unsized.add(workload.name, UnsizedHolders.INSTANCE, named.cardId());
                continue;
            }
            Optional<DeviceUnit> sized = sizedAsSeen(unit, workload, named, i);
            if (sized.isEmpty()) {
                unsized.add(workload.name, UnsizedHolders.UNTYPED, null);
                continue;
            }
            HolderShare share = shareOf(workload, sized.get(), sharers.getOrDefault(unit.sharedAs(), 1));
            share.named = named;
            share.isEstimated = isEstimated;
            String card = unit.card() != null
                    ? unit.card()
                    : named != null
                            ? named.cardId()
                            : reserved.map(it -> it.card).orElse(null);
            if (card == null) {
                waiting.put(share, workload);
            } else {
                cardFor(card, unit.model()).shares.add(share);
            }
        }
    }

    Sizing sizingOf(ObservedWorkload workload) {
        return workload.sizing(view, time);
    }

    List<SampledRow> takeRowsOf(ObservedWorkload workload) {
        List<SampledRow> rows =
                unmatchedRows.stream().filter(workload::isNamedBy).toList();
        unmatchedRows.removeAll(rows);
        return rows;
    }

    /** A whole card takes a MIG instance's row, or the reverse, only if the workload has no row of its own kind. */
    private @Nullable SampledRow takeRowOf(ObservedWorkload workload, DeviceUnit unit) {
        int found = -1;
        for (int i = 0; i < unmatchedRows.size(); i++) {
            SampledRow row = unmatchedRows.get(i);
            if (workload.isNamedBy(row) && (unit.card() == null || unit.card().equals(row.cardId()))) {
                if (unit.profile() == null
                        ? row.profile() == null
                        : AssignedCard.areAlike(unit.profile(), row.profile())) {
                    return unmatchedRows.remove(i);
                }
                found = found < 0 && (unit.profile() == null || row.profile() == null) ? i : found;
            }
        }
        return found < 0 ? null : unmatchedRows.remove(found);
    }

    /**
     * Slurm and unlabelled nodes count a MIG instance as one GPU, so the exporter's profile is used to size it. Empty if that
     * names no job, and the node has devices of several sizes.
     */
    private Optional<DeviceUnit> sizedAsSeen(
            DeviceUnit unit, ObservedWorkload workload, @Nullable SampledRow named, int index) {
        boolean isOpen = unit.profile() == null
                ? unit.card() == null && !sizingOf(workload).asksForMig
                : MigProfiles.lacksMemory(unit.profile());
        MigProfile seen = null;
        if (named != null) {
            seen = named.profile();
        } else if (!workload.nearby().isEmpty()) {
            boolean isTypedCard = unit.profile() == null
                    && unit.model().isPresent()
                    && workload.nearby().stream().anyMatch(it -> it.profile() == null);
            seen = isTypedCard ? null : workload.nearbyProfile(index);
        } else if (workload.lifetime.isJob() && unit.profile() == null && unit.isExclusive()) {
            Set<NodeDevices.Kind> possible = NodeDevices.possibleFor(unit, view.deviceKindsAt(time));
            if (possible.size() > 1) {
                return Optional.empty();
            }
            seen = possible.iterator().next().profile();
        }
        return Optional.of(
                seen != null && isOpen
                        ? migShares
                                .sized(unit.as(seen, unit.deviceShare()), anyCard)
                                .orElse(unit)
                        : unit);
    }

    private HolderShare shareOf(ObservedWorkload workload, DeviceUnit unit, int sharers) {
        DeviceUnit own = sharers == 1
                ? unit
                : unit.as(
                        unit.profile(),
                        DeviceUnit.fraction(unit.deviceShare().parts(), (long) sharers * Share.PARTS_PER_CARD));
        return new HolderShare(
                workload.owner(),
                own,
                time < workload.lifetime.certainUntil() ? HolderShare.Rank.RECORDED : HolderShare.Rank.MAYBE_ENDED,
                migShares.partsOf(own, sizingOf(workload).inventory.anyCard));
    }

    /** Assigns a holder that only the exporter sizes, capped at {@code replica} of its device. Empty if it has no size. */
    Optional<HolderShare> assignSampled(SampledRow row, Labels owner, Share replica) {
        if (row.isUnsized()) {
            unsized.add(row.holder(), UnsizedHolders.INSTANCE, row.cardId());
            return Optional.empty();
        }
        CardShare cardShare = row.cardShare();
        DeviceUnit unit =
                DeviceUnit.ofAnyCard(cardShare.profile(), Collections.min(List.of(replica, cardShare.deviceShare())));
        int parts = replica.compareTo(cardShare.deviceShare()) < 0
                ? migShares.partsOf(unit, cardShare.card())
                : cardShare.share().parts();
        HolderShare share = new HolderShare(owner, unit, HolderShare.Rank.SAMPLED, parts);
        share.named = row;
        share.isEstimated = cardShare.state() == CardShare.State.ESTIMATED;
        cardFor(row.cardId(), cardShare.card().model()).shares.add(share);
        return Optional.of(share);
    }

    /** Assigns the holders for which only one card, or one set of cards, is possible. */
    void assignByElimination() {
        if (unnamedCards() > 0 || unplaced.isEmpty()) {
            return;
        }
        boolean areOneHoldersCards = unplaced.stream()
                .allMatch(it -> it.owner.equals(unplaced.get(0).owner) && it.parts == Share.PARTS_PER_CARD);
        List<AssignedCard> empty = cards.values().stream()
                .filter(assigned -> assigned.mayHold(unplaced.get(0)))
                .toList();
        if (areOneHoldersCards && empty.size() == unplaced.size()) {
            empty.forEach(assigned -> assigned.shares.add(unplaced.remove(0)));
        }
        for (Iterator<HolderShare> shares = unplaced.iterator(); shares.hasNext(); ) {
            HolderShare share = shares.next();
            List<AssignedCard> possible = cards.size() == 1 ? List.copyOf(cards.values()) : possibleFor(share);
            if (possible.size() == 1) {
                possible.get(0).shares.add(share);
                shares.remove();
            }
        }
    }

    /** An exporter names one pod on every time-sliced card in use, so a card with no named pod is empty. */
    private List<AssignedCard> possibleFor(HolderShare share) {
        List<AssignedCard> possible = cards.values().stream()
                .filter(assigned -> assigned.mayHold(share))
                .toList();
        List<AssignedCard> inUse = possible.stream()
                .filter(assigned -> assigned.rows.stream().anyMatch(SampledRow::isHeld))
                .toList();
        boolean isReplica = !share.unit.isExclusive() && !view.inventoryAt(time).hasVirtualGpus();
        boolean seesAll = possible.stream().allMatch(AssignedCard::isObserved);
        return isReplica && seesAll && !inUse.isEmpty() ? inUse : possible;
    }

    /** Scales shares down until neither a card nor the node is over capacity. Returns the cards that were oversold. */
    List<Card> fit() {
        List<Card> oversold = new ArrayList<>(0);
        for (AssignedCard assigned : cards.values()) {
            if (HolderShare.fit(assigned.shares, Share.PARTS_PER_CARD)) {
                oversold.add(assigned.card);
            }
        }
        long capacity = capacity();
        // A node with no known cards has no limit: its capacity is then whatever is held.
        if (!unplaced.isEmpty() && capacity > 0) {
            List<HolderShare> all = new ArrayList<>(unplaced);
            cards.values().forEach(assigned -> all.addAll(assigned.shares));
            if (HolderShare.fit(all, capacity)) {
                oversold.add(anyCard);
            }
        }
        return oversold;
    }
}
