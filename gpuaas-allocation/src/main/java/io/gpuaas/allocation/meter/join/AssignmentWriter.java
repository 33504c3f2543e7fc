package io.gpuaas.allocation.meter.join;

import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.allocation.ledger.table.RowMerger;
import io.gpuaas.allocation.ledger.table.RowOrigin;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.quantity.Share;
import io.gpuaas.model.time.Span;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes a {@link CardAssignment} as ledger rows. Held and vacant time add up to exactly the node's cards. */
final class AssignmentWriter {
    private record Piece(
            CardShare cardShare,
            @Nullable Labels owner,
            @Nullable SampledRow activity) {}

    /** The unassigned capacity of one model's cards, for when it is not known which of the cards are free. */
    private static final class Pool {
        final Card card;
        final List<AssignedCard> cards = new ArrayList<>();
        long unnamed;
        long room;
        boolean isUsed;

        Pool(Card card) {
            this.card = card;
        }
    }

    /** The parts of each card that were written as unobserved, although the exporter or the records show the card. */
    final Map<Card, Long> unobserved = new LinkedHashMap<>(0);

    private final CardAssignment assignment;
    private final NodeView view;
    private final Span span;
    private final boolean namesNoHolders;
    private final Map<Piece, Integer> counts = new LinkedHashMap<>();

    /** {@code namesNoHolders} is true if the exporter's pod mapping is known to be off during the span. */
    AssignmentWriter(CardAssignment assignment, Span span, boolean namesNoHolders) {
        this.assignment = assignment;
        this.view = assignment.view;
        this.span = span;
        this.namesNoHolders = namesNoHolders;
    }

    void write(RowMerger out) {
        for (AssignedCard assigned : assignment.cards.values()) {
            for (HolderShare share : assigned.shares) {
                boolean holdsSomeCores = share.parts < Share.PARTS_PER_CARD
                        && view.inventoryAt(span.start()).others.averagesCores();
                hold(share, assigned.card, holdsSomeCores ? null : assigned.activityOf(share));
            }
        }
        if (assignment.unplaced.isEmpty() && assignment.unnamedCards() == 0) {
            assignment.cards.values().forEach(this::addVacancy);
        } else {
            Collection<Pool> pools = pools();
            assignment.unplaced.forEach(share -> hold(share, share.unit.on(take(share.parts, pools)), null));
            pools.forEach(this::addVacancy);
        }
        counts.forEach((piece, count) -> {
            CardShare cardShare =
                    piece.cardShare().times(count * piece.cardShare().count());
            SampledRow activity = piece.activity();
            if (activity == null) {
                out.add(cardShare, piece.owner(), span);
            } else {
                out.add(cardShare, piece.owner(), span, activity.table(), activity.row());
            }
        });
    }

    private void hold(HolderShare share, Card card, @Nullable SampledRow activity) {
        if (share.parts > 0) {
            add(share.cardShare(card, activity, view.origin), share.owner, activity);
        }
    }

    private void add(CardShare cardShare, @Nullable Labels owner, @Nullable SampledRow activity) {
        counts.merge(new Piece(cardShare, owner, activity), 1, Integer::sum);
    }

    /** The node's own model comes first. */
    private Collection<Pool> pools() {
        Map<Optional<CardModel>, Pool> pools = new LinkedHashMap<>();
        Function<Optional<CardModel>, Pool> poolOf = model -> pools.computeIfAbsent(
                model,
                key -> new Pool(
                        Card.builder().from(assignment.anyCard).model(model).build()));
        int others = Math.min(
                assignment.unnamedCards(), view.inventoryAt(span.start()).cardsOfOtherModels());
        poolOf.apply(assignment.anyCard.model()).unnamed +=
                (long) (assignment.unnamedCards() - others) * Share.PARTS_PER_CARD;
        if (others > 0) {
            poolOf.apply(Optional.empty()).unnamed += (long) others * Share.PARTS_PER_CARD;
        }
        pools.values().forEach(pool -> pool.room = pool.unnamed);
        for (AssignedCard assigned : assignment.cards.values()) {
            Pool pool = poolOf.apply(assigned.card.model());
            pool.cards.add(assigned);
            pool.room += assigned.room();
        }
        return pools.values();
    }

    /** Takes capacity for a holder whose card is unknown, from the first model with room. Returns that model's card. */
    private Card take(int parts, Collection<Pool> pools) {
        Pool first = pools.stream()
                .filter(pool -> pool.room >= parts)
                .findFirst()
                .orElseGet(() -> pools.iterator().next());
        long left = parts;
        for (Pool pool : Stream.concat(Stream.of(first), pools.stream()).toList()) {
            long taken = Math.min(left, pool.room);
            pool.room -= taken;
            pool.isUsed |= taken > 0;
            left -= taken;
        }
        return first.card;
    }

    private void addVacancy(Pool pool) {
        boolean isSeen = pool.unnamed == 0
                || (view.presenceAt(span.start()) == NodeView.Presence.SEEN && !assignment.unsized.mayBeAnywhere());
        if (pool.isUsed) {
            boolean areAllSeen =
                    isSeen && pool.cards.stream().allMatch(assigned -> assigned.room() == 0 || isVacancySeen(assigned));
            long silent =
                    pool.cards.stream().mapToLong(AssignedCard::silentParts).sum();
            addVacancy(pool.card, areAllSeen, pool.room, silent);
        } else {
            pool.cards.forEach(this::addVacancy);
            addVacancy(pool.card, isSeen, pool.unnamed);
        }
    }

    /** A free device keeps its own readings. The free part of a shared device has none, as they belong to its holders. */
    private void addVacancy(AssignedCard assigned) {
        long room = assigned.room();
        if (room == 0 || !view.origin.hasCapacity()) {
            return;
        }
        boolean isSeen = isVacancySeen(assigned);
        // The exporter's free slices may include a held instance of unknown size, so they must leave room for a silent
        // one.
        long silent = view.isRecordedAt(span.start()) ? 0 : assigned.silentParts();
        List<@Nullable SampledRow> used = new ArrayList<>();
        for (HolderShare share : assigned.shares) {
            if (share.parts > 0) {
                used.add(share.named != null ? share.named : assigned.activityOf(share));
            }
        }
        for (SampledRow row : assigned.rows) {
            boolean isIdleDevice =
                    row.cardShare().state() == CardShare.State.FREE && !used.contains(row) && !used.contains(null);
            if (isSeen && isIdleDevice && !row.isUnsized() && row.cardShare().parts() <= room - silent) {
                add(row.cardShare().on(assigned.card), null, row.isMeasured() ? row : null);
                room -= row.cardShare().parts();
            }
        }
        addVacancy(assigned.card, isSeen, room, assigned.silentParts());
    }

    /** A silent MIG instance is unobserved, and does not make the free slices beside it so. */
    private void addVacancy(Card card, boolean isSeen, long room, long silentParts) {
        long silent = isSeen && !view.isRecordedAt(span.start()) ? Math.min(room, silentParts) : 0;
        addVacancy(card, false, silent);
        addVacancy(card, isSeen, room - silent);
    }

    private void addVacancy(Card card, boolean isSeen, long parts) {
        if (parts > 0 && view.origin.hasCapacity()) {
            CardShare.ofParts(card, isSeen ? CardShare.State.FREE : CardShare.State.UNOBSERVED, parts, RowOrigin.FLEET)
                    .forEach(cardShare -> add(cardShare, null, null));
            if (!isSeen) {
                unobserved.merge(card, parts, Long::sum);
            }
        }
    }

    private boolean isVacancySeen(AssignedCard assigned) {
        NodeView.Presence presence = view.presenceAt(span.start());
        if (assigned.hasUnknownHolder || assignment.unsized.mayBeAnywhere()) {
            return false;
        }
        if (view.isRecordedAt(span.start()) || (presence == NodeView.Presence.SEEN && assigned.rows.isEmpty())) {
            return true;
        }
        return assigned.isObserved() && !namesNoHolders && !view.hidesHoldersAt(span.start());
    }
}
