package io.gpuaas.cost.review.explanation;

import io.gpuaas.allocation.cause.rules.Reason;
import io.gpuaas.allocation.ledger.Key;
import io.gpuaas.allocation.ledger.table.ExactSum;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.value.LargestRemainder;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Currency;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The time and cost of each group and cause, or reason. It rounds as a statement does: the total, then the causes, the
 * reasons and each dimension in turn. A statement keeps kilobytes for each line, and here each pod may have several.
 */
final class CauseCosts {
    private static final BigDecimal HOUR = new BigDecimal(GpuTime.ofHours(1).partMillis());

    /** One group's sums for a cause or a reason. */
    static final class Sum {
        /** Any one of the reasons, if the sums are by cause. */
        final Reason reason;

        final int group;
        private final ExactSum time = new ExactSum();

        /** The cost before rounding is {@code base + time x perHour}, over {@link #HOUR}. */
        private BigDecimal base = BigDecimal.ZERO;

        private BigDecimal perHour;
        private BigDecimal minorUnits = BigDecimal.ZERO;

        private Sum(Reason reason, int group, BigDecimal perHour) {
            this.reason = reason;
            this.group = group;
            this.perHour = perHour;
        }

        private void add(long millis, long parts, BigDecimal price) {
            if (price.compareTo(perHour) != 0) {
                base = base.add(perHour.subtract(price).multiply(new BigDecimal(time.value())));
                perHour = price;
            }
            time.addProduct(millis, parts);
        }

        private BigDecimal exact() {
            return base.add(perHour.multiply(new BigDecimal(time.value())));
        }

        GpuTime gpuTime() {
            return GpuTime.ofPartMillis(time.value());
        }
    }

    private final Currency currency;
    private final int decimals;
    private final List<Key> keys;
    private final List<Sum> sums = new ArrayList<>();

    /** Takes the reasons that are wanted, and whether to keep those of one cause apart. */
    CauseCosts(ReasonTable reasons, RowIndex.Groups groups, Predicate<Reason> isWanted, boolean isByReason) {
        this.currency = reasons.prices.currency();
        this.decimals = currency.getDefaultFractionDigits();
        this.keys = groups.keys();
        // Ties in rounding go to the name that sorts first.
        SortedMap<String, @Nullable Sum[]> byName = new TreeMap<>();
        Map<Reason, @Nullable Sum[]> byReason = new EnumMap<>(Reason.class);
        for (int rank = 0; rank < reasons.size(); rank++) {
            int entry = reasons.entryByPrice(rank);
            int group = groups.ofRows()[reasons.row(entry)];
            Reason reason = reasons.reason(entry);
            if (group != RowIndex.LEFT_OUT && isWanted.test(reason)) {
                @Nullable Sum[] own = byReason.get(reason);
                if (own == null) {
                    own = byName.computeIfAbsent(
                            reason.cause() + (isByReason ? " " + reason : ""), it -> new Sum[keys.size()]);
                    byReason.put(reason, own);
                }
                Sum sum = own[group];
                if (sum == null) {
                    sum = new Sum(reason, group, reasons.perHour(entry));
                    own[group] = sum;
                }
                sum.add(
                        reasons.millis(entry),
                        reasons.table.cardShareOf(reasons.row(entry)).parts(),
                        reasons.perHour(entry));
            }
        }
        byName.values().forEach(own -> Stream.of(own).filter(Objects::nonNull).forEach(sums::add));
        if (!sums.isEmpty()) {
            List<Function<Sum, @Nullable Object>> levels = new ArrayList<>();
            levels.add(sum -> sum.reason.cause());
            levels.add(sum -> isByReason ? sum.reason : null);
            IntStream.range(0, keys.get(0).values().size())
                    .forEach(i -> levels.add(sum -> keys.get(sum.group).values().get(i)));
            List<BigDecimal> exact =
                    sums.stream().map(it -> it.exact().movePointRight(decimals)).toList();
            share(Sums.total(exact, it -> it).divide(HOUR, 0, RoundingMode.HALF_EVEN), sums, exact, levels);
        }
    }

    /** Shares a rounded total among the runs of sums that are alike at the first level, and so on down. */
    private static void share(
            BigDecimal total, List<Sum> sums, List<BigDecimal> exact, List<Function<Sum, @Nullable Object>> levels) {
        if (sums.size() == 1) {
            sums.get(0).minorUnits = total;
            return;
        }
        Function<Sum, @Nullable Object> level = levels.get(0);
        int[] edges = IntStream.rangeClosed(0, sums.size())
                .filter(i -> i == 0
                        || i == sums.size()
                        || !Objects.equals(level.apply(sums.get(i - 1)), level.apply(sums.get(i))))
                .toArray();
        List<BigDecimal> runs = IntStream.range(1, edges.length)
                .mapToObj(i -> exact.subList(edges[i - 1], edges[i]).stream()
                        .reduce(BigDecimal::add)
                        .orElseThrow())
                .toList();
        List<BigDecimal> shares = LargestRemainder.round(total, runs, HOUR);
        for (int i = 0; i < shares.size(); i++) {
            share(
                    shares.get(i),
                    sums.subList(edges[i], edges[i + 1]),
                    exact.subList(edges[i], edges[i + 1]),
                    levels.subList(1, levels.size()));
        }
    }

    /** The sums by group, and within one by cause. */
    List<Sum> sums() {
        return sums.stream()
                .sorted(Comparator.comparingInt((Sum it) -> it.group).thenComparing(it -> it.reason.cause()))
                .toList();
    }

    Key keyOf(Sum sum) {
        return keys.get(sum.group);
    }

    Money costOf(Sum sum) {
        return Money.of(currency, sum.minorUnits.movePointLeft(decimals));
    }
}
