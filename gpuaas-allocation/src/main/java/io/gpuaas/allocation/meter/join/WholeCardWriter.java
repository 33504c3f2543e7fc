package io.gpuaas.allocation.meter.join;

import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.allocation.ledger.table.RowMerger;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.quantity.Share;
import io.gpuaas.model.time.Span;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A shortcut for the usual state of a node: every card is whole and reported, and the exporter has shown each pod on cards
 * of its own. It writes what {@link CardAssignment} would, but does work only for the card that changed.
 */
final class WholeCardWriter {
    /** What a card has had since some time, which is not written yet. */
    private static final class Piece {
        @Nullable
        ObservedWorkload claimant;

        long claimedAt = Long.MIN_VALUE;
        long reportedAt = Long.MIN_VALUE;

        @Nullable
        SampledRow row;

        @Nullable
        Labels owner;

        long start;
        long end;
    }

    private final NodeView view;

    private final RowMerger out;
    private final Map<String, Piece> cards = new LinkedHashMap<>();
    private final List<SampledRow> unmatchedRows = new ArrayList<>();
    private @Nullable Card anyCard;

    WholeCardWriter(NodeView view, RowMerger out) {
        this.view = view;

        this.out = out;
    }

    /** If the node is in the usual state, assigns its pods and returns the held rows that name none on their card. */
    Optional<List<SampledRow>> assign(long time, List<SampledRow> rows, List<ObservedWorkload> workloads) {
        NodeInventory inventory = view.inventoryAt(time);
        if (!view.isRecordedAt(time)
                || rows.size() != inventory.cards
                || !inventory.knownCards.isEmpty()
                || !inventory.assumptions.isEmpty()) {
            return Optional.empty();
        }
        for (SampledRow row : rows) {
            Piece card = cards.computeIfAbsent(row.cardId(), id -> new Piece());
            if (!row.isWholeCard() || card.reportedAt == time) {
                return Optional.empty();
            }
            card.reportedAt = time;
        }
        for (ObservedWorkload workload : workloads) {
            if (!claimCards(workload, inventory, time)) {
                return Optional.empty();
            }
        }
        unmatchedRows.clear();
        for (SampledRow row : rows) {
            ObservedWorkload holder = holderOf(row, time);
            if (row.isHeld() && (holder == null || !holder.isNamedBy(row))) {
                unmatchedRows.add(row);
            }
        }
        return Optional.of(unmatchedRows);
    }

    private boolean claimCards(ObservedWorkload workload, NodeInventory inventory, long time) {
        Sizing sizing = workload.sizing(view, time);
        if (!sizing.isWholeCards
                || !sizing.inventory.equals(inventory)
                || workload.nearby().size() != sizing.units.size()
                || !workload.lifetime.findings().isEmpty()
                || Span.anyContains(workload.lifetime.unseen(), time)) {
            return false;
        }
        for (ObservedWorkload.Observation seen : workload.nearby()) {
            Piece card = cards.get(seen.card());
            if (card == null || card.reportedAt != time || card.claimedAt == time || seen.profile() != null) {
                return false;
            }
            card.claimant = workload;
            card.claimedAt = time;
        }
        return true;
    }

    private @Nullable ObservedWorkload holderOf(SampledRow row, long time) {
        Piece card = pieceOf(row);
        return card.claimedAt == time ? card.claimant : null;
    }

    private Piece pieceOf(SampledRow row) {
        return Objects.requireNonNull(cards.get(row.cardId()));
    }

    /** Takes the span whose start was just assigned. */
    void extend(Span span, List<SampledRow> rows, Card ofNode) {
        if (!ofNode.equals(anyCard)) {
            flush();
            anyCard = ofNode;
        }
        for (SampledRow row : rows) {
            Piece card = pieceOf(row);
            ObservedWorkload holder = holderOf(row, span.start());
            Labels owner = holder == null ? null : holder.owner();
            if (card.row == null
                    || card.row.row() != row.row()
                    || !card.row.table().equals(row.table())
                    || card.end != span.start()
                    || !Objects.equals(owner, card.owner)) {
                write(card);
                card.row = row;
                card.owner = owner;
                card.start = span.start();
            }
            card.end = span.end();
        }
    }

    /** Call this before anything else writes a later time. */
    void flush() {
        for (Piece card : cards.values()) {
            write(card);
        }
    }

    private void write(Piece piece) {
        SampledRow row = piece.row;
        if (row == null) {
            return;
        }
        piece.row = null;
        // A free card has no use for the readings of a holder that the records overrule.
        boolean isMeasured = row.isMeasured() && (piece.owner != null || !row.isHeld());
        CardShare cardShare = new CardShare(
                view.card(
                        Objects.requireNonNull(anyCard),
                        row.cardId(),
                        row.card().model()),
                piece.owner == null ? CardShare.State.FREE : CardShare.State.HELD,
                null,
                Share.WHOLE,
                Share.WHOLE,
                isMeasured ? row.cardShare().activityMetric() : null);
        if (isMeasured) {
            out.add(cardShare, piece.owner, new Span(piece.start, piece.end), row.table(), row.row());
        } else {
            out.add(cardShare, piece.owner, new Span(piece.start, piece.end));
        }
    }
}
