package io.gpuaas.allocation.ledger;

import io.gpuaas.allocation.ledger.Dimension.Condition;
import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.model.party.Owner;
import io.gpuaas.model.time.Span;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One pass over the rows and times of a table that a ledger's conditions keep. The results of the conditions are cached. */
final class RowScan {
    /** Receives the part of a row that lies in one period. */
    interface Visitor {
        /** A row is {@code counted} if its holder meets the conditions. */
        void visit(int row, int period, long from, long to, boolean counted);
    }

    private static final byte KEPT = 1;
    private static final byte LEFT_OUT = 2;

    final HoldingTable table;
    final List<CardShare> cardShares;
    final Periods periods;

    private final List<Condition> ownerConditions = new ArrayList<>();
    private final boolean[] cardShareLeftOut;
    private final boolean[] holdersLeftOut;
    private final boolean[] periodLeftOut;
    private final byte[] owners;
    private final Span within;

    RowScan(HoldingTable table, Periods periods, List<Condition> conditions) {
        this.table = table;
        this.periods = periods;
        this.within = periods.span();
        this.cardShares = table.cardShares();
        this.cardShareLeftOut = new boolean[cardShares.size()];
        this.holdersLeftOut = new boolean[cardShares.size()];
        this.periodLeftOut = new boolean[periods.count()];
        this.owners = new byte[table.owners().size()];
        conditions.forEach(this::apply);
    }

    private void apply(Condition condition) {
        Dimension dimension = condition.dimension();
        if (dimension instanceof Dimension.OfOwner) {
            ownerConditions.add(condition);
            return;
        }
        boolean[] leftOut = dimension instanceof Dimension.OfTime
                ? periodLeftOut
                : dimension.picksHolders() ? holdersLeftOut : cardShareLeftOut;
        for (int i = 0; i < leftOut.length; i++) {
            leftOut[i] |= !condition.values().contains(value(dimension, i));
        }
    }

    /** The value of a dimension. The index is that of a card share, period or owner, depending on the dimension. */
    @Nullable
    String value(Dimension dimension, int index) {
        if (dimension instanceof Dimension.OfCardShare ofCardShare) {
            return ofCardShare.value().apply(cardShares.get(index)).orElse(null);
        }
        if (dimension instanceof Dimension.OfTime ofTime) {
            return periods.name(index, ofTime);
        }
        return ((Dimension.OfOwner) dimension).valueOf(index, table);
    }

    /** The value of a dimension for the part of a held row that lies in a period. */
    @Nullable
    String value(Dimension dimension, int row, int period) {
        return value(
                dimension,
                dimension instanceof Dimension.OfCardShare
                        ? table.cardShare(row)
                        : dimension instanceof Dimension.OfTime ? period : table.owner(row));
    }

    Key key(List<String> names, List<Dimension> dimensions, int row, int period) {
        List<@Nullable String> values = new ArrayList<>(dimensions.size());
        dimensions.forEach(dimension -> values.add(value(dimension, row, period)));
        return new Key(names, values);
    }

    void visitAll(Visitor visitor) {
        for (int row = 0; row < table.rows(); row++) {
            visit(row, visitor);
        }
    }

    private void visit(int row, Visitor visitor) {
        long start = table.start(row);
        long end = table.end(row);
        if (end <= within.start() || start >= within.end() || cardShareLeftOut[table.cardShare(row)]) {
            return;
        }
        if (periodLeftOut.length == 1 && !periodLeftOut[0]) {
            visitor.visit(row, 0, Math.max(start, within.start()), Math.min(end, within.end()), counts(row));
            return;
        }
        for (int period = periods.indexOf(start); period < periods.count() && periods.start(period) < end; period++) {
            if (!periodLeftOut[period]) {
                long from = Math.max(start, periods.start(period));
                visitor.visit(row, period, from, Math.min(end, periods.end(period)), counts(row));
            }
        }
    }

    private boolean counts(int row) {
        int owner = table.owner(row);
        if (owner == HoldingTable.NOBODY || holdersLeftOut[table.cardShare(row)]) {
            return false;
        }
        if (ownerConditions.isEmpty()) {
            return true;
        }
        if (owners[owner] == 0) {
            owners[owner] = KEPT;
            for (Condition condition : ownerConditions) {
                if (!condition.values().contains(value(condition.dimension(), owner))) {
                    owners[owner] = LEFT_OUT;
                }
            }
        }
        return owners[owner] == KEPT;
    }

    Stream<Holding> holdings() {
        return IntStream.range(0, table.rows())
                .boxed()
                .mapMulti((index, out) -> visit(index, (row, period, from, to, counted) -> {
                    if (counted) {
                        out.accept(holding(row, period));
                    }
                }));
    }

    /** The part of a held row that lies in a period. */
    Holding holding(int row, int period) {
        long from = Math.max(table.start(row), periods.start(period));
        long to = Math.min(table.end(row), periods.end(period));
        CardShare cardShare = cardShares.get(table.cardShare(row));
        UsageSums sums = new UsageSums();
        sums.add(table, row, cardShare, from, to);
        long firstActivity = table.firstActivity(row);
        return ImmutableHolding.builder()
                .card(cardShare.card())
                .profile(Optional.ofNullable(cardShare.profile()))
                .share(cardShare.share())
                .count(cardShare.count())
                .owner(Owner.of(table.owners().labels(table.owner(row))))
                .window(periods.window(from, to))
                .isEstimated(cardShare.state() == CardShare.State.ESTIMATED)
                .utilization(new Usage(sums, new CapacitySums(true).totals(), true).utilization())
                .firstActivity(
                        firstActivity < table.end(row)
                                ? Optional.of(Instant.ofEpochMilli(firstActivity))
                                : Optional.<Instant>empty())
                .build();
    }
}
