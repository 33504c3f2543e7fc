package io.gpuaas.allocation.join;

import io.gpuaas.allocation.store.Books;
import io.gpuaas.allocation.store.Origin;
import io.gpuaas.allocation.store.Seat;
import io.gpuaas.allocation.store.Span;
import io.gpuaas.allocation.store.Splicer;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.quantity.Share;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes a seating into the books. Held and vacant time together are the node's cards, exactly. */
final class SeatingWriter {
    private record Piece(Seat seat, @Nullable Labels owner, int activityRow) {}

    private static final int NO_ROW = -1;

    private final Seating seating;
    private final NodeView view;
    private final Card anyCard;
    private final Span span;
    private final Map<Piece, Integer> counts = new LinkedHashMap<>();

    SeatingWriter(Seating seating, NodeView view, Card anyCard, Span span) {
        this.seating = seating;
        this.view = view;
        this.anyCard = anyCard;
        this.span = span;
    }

    void write(Books sampled, Splicer out) {
        seating.slots
                .values()
                .forEach(slot -> slot.stakes.forEach(stake -> hold(stake, slot.card, slot.activityOf(stake))));
        seating.unplaced.forEach(stake -> hold(stake, stake.unit.on(anyCard), null));
        if (view.origin.hasCapacity()) {
            addVacancies();
        }
        counts.forEach((piece, count) -> {
            Seat seat = piece.seat().times(count * piece.seat().count());
            if (piece.activityRow() == NO_ROW) {
                out.add(seat, piece.owner(), span);
            } else {
                out.add(seat, piece.owner(), span, sampled, piece.activityRow());
            }
        });
    }

    private void hold(Stake stake, Card card, @Nullable Sampled activity) {
        if (stake.parts > 0) {
            add(stake.seat(card, activity, view.origin), stake.owner, activity);
        }
    }

    private void add(Seat seat, @Nullable Labels owner, @Nullable Sampled activity) {
        counts.merge(new Piece(seat, owner, activity == null ? NO_ROW : activity.row()), 1, Integer::sum);
    }

    /** The room of each card that an unplaced holder may be on is pooled, as it is not known which of them are free. */
    private void addVacancies() {
        long taken = Stake.sum(seating.unplaced);
        long pooled = (long) seating.unnamedCards() * Share.PARTS_PER_CARD;
        boolean isPoolSeen = pooled == 0 || view.presenceAt(span.start()) == NodeView.Presence.SEEN;
        Collection<Slot> alikeFirst = taken == 0
                ? seating.slots.values()
                : seating.slots.values().stream()
                        .sorted(Comparator.comparing(slot -> !slot.card.model().equals(anyCard.model())))
                        .toList();
        for (Slot slot : alikeFirst) {
            if (taken > 0 && (pooled < taken || slot.card.model().equals(anyCard.model()))) {
                pooled += slot.room();
                isPoolSeen &= slot.room() == 0 || isVacancySeen(slot);
            } else {
                addVacancy(slot);
            }
        }
        Seat.ofParts(anyCard, stateOf(isPoolSeen), Math.max(0, pooled - taken), Origin.FLEET)
                .forEach(seat -> add(seat, null, null));
    }

    /** A device that nobody holds keeps its own readings. The free part of a shared one has none: they are its holders'. */
    private void addVacancy(Slot slot) {
        long room = slot.room();
        if (room == 0) {
            return;
        }
        boolean isSeen = isVacancySeen(slot);
        List<@Nullable Sampled> used = new ArrayList<>();
        slot.stakes.stream()
                .filter(stake -> stake.parts > 0)
                .forEach(stake -> used.add(stake.named != null ? stake.named : slot.activityOf(stake)));
        for (Sampled row : slot.rows) {
            boolean isIdleDevice = row.seat().state() == Seat.State.FREE && !used.contains(row) && !used.contains(null);
            if (isSeen && isIdleDevice && row.seat().parts() <= room) {
                add(row.seat().on(slot.card), null, row.isMeasured() ? row : null);
                room -= row.seat().parts();
            }
        }
        Seat.ofParts(slot.card, stateOf(isSeen), room, Origin.FLEET).forEach(seat -> add(seat, null, null));
    }

    private boolean isVacancySeen(Slot slot) {
        NodeView.Presence presence = view.presenceAt(span.start());
        Inventory inventory = view.inventoryAt(span.start());
        if (presence == NodeView.Presence.SEEN && (inventory.offersGpus() || slot.rows.isEmpty())) {
            return true;
        }
        return !slot.rows.isEmpty()
                && slot.rows.stream().allMatch(Sampled::isObserved)
                && !(presence == NodeView.Presence.DARK && inventory.hidesHolders());
    }

    private static Seat.State stateOf(boolean isSeen) {
        return isSeen ? Seat.State.FREE : Seat.State.UNOBSERVED;
    }
}
