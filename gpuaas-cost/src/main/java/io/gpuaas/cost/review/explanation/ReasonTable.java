package io.gpuaas.cost.review.explanation;

import io.gpuaas.allocation.cause.rules.Diagnosis;
import io.gpuaas.allocation.cause.rules.Reason;
import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.ledger.table.LedgerData;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.model.quantity.Share;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.function.ObjLongConsumer;
import java.util.stream.IntStream;

/**
 * A ledger's time by reason, in columns. An entry is the time of one row that has one reason and one price. Each job's
 * entries are together, and those of nobody come last. Immutable.
 */
final class ReasonTable {
    static final int NO_JOB = -1;

    private static final Reason[] REASONS = Reason.values();

    final Diagnosis diagnosis;
    final LedgerData data;
    final HoldingTable table;
    final CardPrices prices;
    private final int[] jobsOfRows;
    private int[] rows = new int[16];
    private byte[] reasons = new byte[16];
    private int[] priceIds = new int[16];
    private long[] millis = new long[16];
    private int size;

    /** The entries in the order of their prices. */
    private final int[] byPrice;

    ReasonTable(Diagnosis diagnosis, LedgerData data, RateCard rates) {
        this.diagnosis = diagnosis;
        this.data = data;
        this.table = data.table();
        this.prices = new CardPrices(data, rates);
        this.jobsOfRows = new int[table.rows()];
        Arrays.fill(jobsOfRows, NO_JOB);
        for (int job = 0; job < diagnosis.jobs().size(); job++) {
            int index = job;
            diagnosis.jobs().get(job).occupancies().forEach(occupancy -> {
                for (int row : occupancy.rows()) {
                    jobsOfRows[row] = index;
                    prices.forEachPart(row, (part, price) -> diagnosis.split(occupancy, row, part, adder(row, price)));
                }
            });
        }
        IntStream.range(0, table.rows())
                .filter(row -> table.owner(row) == HoldingTable.NOBODY)
                .forEach(row ->
                        prices.forEachPart(row, (part, price) -> diagnosis.splitUnheld(row, part, adder(row, price))));
        this.byPrice = sortedByPrice();
    }

    @SuppressWarnings("EnumOrdinal") // a byte for each entry
    private ObjLongConsumer<Reason> adder(int row, int price) {
        return (reason, time) -> {
            if (size == rows.length) {
                rows = Arrays.copyOf(rows, 2 * size);
                reasons = Arrays.copyOf(reasons, 2 * size);
                priceIds = Arrays.copyOf(priceIds, 2 * size);
                millis = Arrays.copyOf(millis, 2 * size);
            }
            rows[size] = row;
            reasons[size] = (byte) reason.ordinal();
            priceIds[size] = price;
            millis[size++] = time;
        };
    }

    private int[] sortedByPrice() {
        int[] next = new int[prices.count() + 1];
        for (int entry = 0; entry < size; entry++) {
            next[priceIds[entry] + 1]++;
        }
        for (int price = 1; price < next.length; price++) {
            next[price] += next[price - 1];
        }
        int[] sorted = new int[size];
        for (int entry = 0; entry < size; entry++) {
            sorted[next[priceIds[entry]]++] = entry;
        }
        return sorted;
    }

    int size() {
        return size;
    }

    int entryByPrice(int rank) {
        return byPrice[rank];
    }

    int row(int entry) {
        return rows[entry];
    }

    Reason reason(int entry) {
        return REASONS[reasons[entry]];
    }

    BigDecimal perHour(int entry) {
        return prices.perHour(priceIds[entry]);
    }

    long millis(int entry) {
        return millis[entry];
    }

    /** An index in {@link Diagnosis#jobs}, or {@link #NO_JOB}. */
    int jobOf(int row) {
        return jobsOfRows[row];
    }

    List<String> jobNames() {
        return diagnosis.jobs().stream().map(it -> it.name().name()).toList();
    }

    double gpuHours(int entry) {
        CardShare cardShare = table.cardShareOf(rows[entry]);
        return (double) cardShare.share().parts()
                / Share.PARTS_PER_CARD
                * cardShare.count()
                * (double) millis[entry]
                / 3_600_000;
    }
}
