package io.gpuaas.allocation.ledger;

import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.allocation.ledger.table.ExactSum;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import org.jspecify.annotations.Nullable;

/** Running sums over some rows of the table, in card parts times milliseconds. */
final class UsageSums {
    static final String MIXED = "mixed";

    final ExactSum time = new ExactSum();
    final ExactSum estimated = new ExactSum();
    final ExactSum deviceTime = new ExactSum();
    final ExactSum measured = new ExactSum();

    /** Measured time times activity in billionths. */
    final ExactSum work = new ExactSum();

    @Nullable
    String metric;

    void add(HoldingTable table, int row, CardShare cardShare, long from, long to) {
        long parts = cardShare.parts();
        time.addProduct(to - from, parts);
        deviceTime.addProduct(to - from, cardShare.deviceParts());
        if (cardShare.state() == CardShare.State.ESTIMATED) {
            estimated.addProduct(to - from, parts);
        }
        if (cardShare.activityMetric() != null) {
            measured.addProduct(to - from, parts);
            table.addWork(row, from, to, parts, work);
            metric = combine(metric, cardShare.activityMetric());
        }
    }

    static @Nullable String combine(@Nullable String metric, @Nullable String other) {
        if (metric == null || other == null) {
            return metric == null ? other : metric;
        }
        return metric.equals(other) ? metric : MIXED;
    }

    void add(UsageSums other) {
        time.add(other.time);
        estimated.add(other.estimated);
        deviceTime.add(other.deviceTime);
        measured.add(other.measured);
        work.add(other.work);
        metric = combine(metric, other.metric);
    }

    UsageSums plus(UsageSums other) {
        UsageSums both = new UsageSums();
        both.add(this);
        both.add(other);
        return both;
    }
}
