package io.gpuaas.allocation.ledger;

import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.allocation.ledger.table.ExactSum;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/** Running sums over all the time of some cards, whoever held them: the denominator of a group's A and E. */
final class CapacitySums {
    final ExactSum held = new ExactSum();
    final UsageSums free = new UsageSums();
    final ExactSum unobserved = new ExactSum();

    /** Whether some of the time is from a source that lists only held time, such as sacct. */
    boolean lacksCapacity;

    CapacitySums(boolean lacksCapacity) {
        this.lacksCapacity = lacksCapacity;
    }

    void add(HoldingTable table, int row, CardShare cardShare, long from, long to) {
        lacksCapacity |= !cardShare.origin().hasCapacity();
        if (cardShare.state() == CardShare.State.FREE) {
            free.add(table, row, cardShare, from, to);
        } else {
            (cardShare.isHeld() ? held : unobserved).addProduct(to - from, cardShare.parts());
        }
    }

    /** The finished sums. The usages of a pool's groups share them, since a bill by pod has two for each pod. */
    record Totals(
            BigInteger capacity,
            BigInteger free,
            BigInteger unobserved,
            BigInteger unownedWork,
            @Nullable String metric,
            boolean lacksCapacity) {}

    Totals totals() {
        BigInteger freeTime = free.time.value();
        BigInteger unobservedTime = unobserved.value();
        return new Totals(
                held.value().add(freeTime).add(unobservedTime),
                freeTime,
                unobservedTime,
                free.work.value(),
                free.metric,
                lacksCapacity);
    }

    void add(CapacitySums other) {
        lacksCapacity |= other.lacksCapacity;
        held.add(other.held);
        free.add(other.free);
        unobserved.add(other.unobserved);
    }
}
