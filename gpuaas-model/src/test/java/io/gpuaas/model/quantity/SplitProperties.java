package io.gpuaas.model.quantity;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Currency;
import java.util.IntSummaryStatistics;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;

/** A split sums to its whole, and no part is a whole step from its exact size. */
class SplitProperties {
    @Provide
    Arbitrary<List<BigDecimal>> weights() {
        return Arbitraries.bigDecimals()
                .between(BigDecimal.ZERO, new BigDecimal("1e9"))
                .ofScale(3)
                .list()
                .ofMinSize(1)
                .ofMaxSize(12)
                .filter(weights -> weights.stream().anyMatch(weight -> weight.signum() > 0));
    }

    @Property(seed = "1", tries = 300)
    void moneySplitsToItsWhole(@ForAll long cents, @ForAll("weights") List<BigDecimal> weights) {
        Money whole = Money.of(Currency.getInstance("USD"), BigDecimal.valueOf(cents, 2));
        BigDecimal total = weights.stream().reduce(BigDecimal.ZERO, BigDecimal::add);

        List<Money> parts = whole.split(weights);

        assertThat(parts.stream().reduce(Money::plus)).contains(whole);
        for (int i = 0; i < parts.size(); i++) {
            BigDecimal exact = whole.amount().multiply(weights.get(i)).divide(total, 30, RoundingMode.HALF_EVEN);
            assertThat(parts.get(i).amount().subtract(exact).abs()).isLessThan(new BigDecimal("0.01"));
        }
    }

    @Property(seed = "2", tries = 300)
    void aShareSplitsToItsWhole(
            @ForAll @IntRange(max = Share.PARTS_PER_CARD) int parts,
            @ForAll @IntRange(min = 1, max = 200) int ways,
            @ForAll("weights") List<BigDecimal> weights) {
        IntSummaryStatistics equal =
                Share.ofParts(parts).split(ways).stream().mapToInt(Share::parts).summaryStatistics();

        assertThat(equal.getCount()).isEqualTo(ways);
        assertThat(equal.getSum()).isEqualTo(parts);
        assertThat(equal.getMax() - equal.getMin()).isLessThanOrEqualTo(1);
        assertThat(Share.ofParts(parts).split(weights).stream()
                        .mapToInt(Share::parts)
                        .sum())
                .isEqualTo(parts);
    }
}
