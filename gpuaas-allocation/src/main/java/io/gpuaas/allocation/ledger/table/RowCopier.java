package io.gpuaas.allocation.ledger.table;

import io.gpuaas.model.time.Span;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;

/** Copies rows between tables, and looks up each card share and owner once. The source must not grow meanwhile. */
public final class RowCopier {
    private final HoldingTable from;
    private final HoldingTable to;
    private final List<CardShare> cardShares;
    private final UnaryOperator<CardShare> change;
    private final int[] cardSharesPlusOne;
    private final int[] ownersPlusOne;
    private final IntUnaryOperator importOwner;

    public RowCopier(HoldingTable from, HoldingTable to) {
        this(from, to, UnaryOperator.identity());
    }

    /** The change must preserve the card share's activity metric. */
    public RowCopier(HoldingTable from, HoldingTable to, UnaryOperator<CardShare> change) {
        this.from = from;
        this.to = to;
        this.cardShares = from.cardShares();
        this.change = change;
        this.cardSharesPlusOne = new int[cardShares.size()];
        this.ownersPlusOne = new int[from.owners().size()];
        this.importOwner = to.owners().importing(from.owners());
    }

    public void copy(int row) {
        to.addCopy(cardShareFor(row), ownerFor(row), from, row);
    }

    /** Copies the part of a row that lies in the span, if there is any. */
    public void copy(int row, Span span) {
        Span part = from.span(row).within(span);
        if (part.start() == from.start(row) && part.end() == from.end(row) && !part.isEmpty()) {
            copy(row);
        } else if (!part.isEmpty()) {
            ActivityCells activity = new ActivityCells(part.start());
            from.extend(activity, row, part.end());
            to.add(cardShareFor(row), ownerFor(row), activity);
        }
    }

    private int cardShareFor(int row) {
        int cardShare = from.cardShare(row);
        if (cardSharesPlusOne[cardShare] == 0) {
            cardSharesPlusOne[cardShare] = to.idOf(change.apply(cardShares.get(cardShare))) + 1;
        }
        return cardSharesPlusOne[cardShare] - 1;
    }

    private int ownerFor(int row) {
        int owner = from.owner(row);
        if (owner == HoldingTable.NOBODY) {
            return owner;
        }
        if (ownersPlusOne[owner] == 0) {
            ownersPlusOne[owner] = importOwner.applyAsInt(owner) + 1;
        }
        return ownersPlusOne[owner] - 1;
    }
}
