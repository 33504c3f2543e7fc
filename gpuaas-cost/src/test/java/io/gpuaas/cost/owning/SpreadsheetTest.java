package io.gpuaas.cost.owning;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.gpuaas.model.quantity.Money;
import java.math.BigDecimal;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;

/** Our figures are whole cents, and the spreadsheet's are not. */
class SpreadsheetTest {
    private static Money usd(String amount) {
        return Money.parse("USD " + amount.replaceFirst("^\\+", ""));
    }

    @ParameterizedTest(name = "{0}({1})")
    @CsvFileSource(resources = "/spreadsheet/cases.csv")
    void matchesTheFunctionOfThatName(String function, String arguments, BigDecimal expected) {
        List<String> given = List.of(arguments.split(" ", -1));
        IntFunction<Money> money = i -> usd(given.get(i));
        IntFunction<Integer> count = i -> Integer.valueOf(given.get(i));
        IntFunction<Double> number = i -> Double.valueOf(given.get(i).replace("/12", ""));

        List<Money> ours = switch (function) {
            case "SLN" ->
                Depreciation.straightLine(money.apply(0), money.apply(1), count.apply(2))
                        .charges();
            case "DDB" ->
                List.of(Depreciation.decliningBalance(money.apply(0), money.apply(1), count.apply(2), number.apply(4))
                        .charges()
                        .get(count.apply(3) - 1));
            case "VDB" ->
                List.of(Depreciation.decliningThenStraight(
                                money.apply(0), money.apply(1), count.apply(2), number.apply(5))
                        .charges()
                        .get(count.apply(3)));
            case "PMT" -> {
                Money principal = usd(given.get(2).substring(1));
                yield List.of((count.apply(4) == 0
                                ? Loan.of(principal, number.apply(0), count.apply(1), money.apply(3))
                                : Loan.lease(principal, number.apply(0), count.apply(1), money.apply(3)))
                        .payment());
            }
            default ->
                List.of(CashFlows.of(
                                Stream.concat(Stream.of("0"), given.stream().skip(1))
                                        .map(SpreadsheetTest::usd)
                                        .toList())
                        .npv(number.apply(0)));
        };

        BigDecimal tolerance = new BigDecimal(function.matches("PMT|NPV") ? "0.005" : "0.01");
        assertThat(ours).isNotEmpty().allSatisfy(it -> assertThat(it.amount()).isCloseTo(expected, within(tolerance)));
    }

    @Test
    void whatADecliningBalanceLeavesIsItsResidualValue() {
        assertThat(Depreciation.decliningBalance(usd("10000"), usd("0"), 5, 2).residual())
                .isEqualTo(usd("777.60"));
    }

    @Test
    void useAnExtensionAndASaleMoveTheCharges() {
        assertThat(Depreciation.byUse(usd("1100"), usd("100"), 5000, 0, 3000, 2000)
                        .charges())
                .containsExactly(usd("500"), usd("0"), usd("300"), usd("200"));
        Depreciation four = Depreciation.straightLine(usd("1300"), usd("100"), 4);
        assertThat(four.extendedAfter(2, 5).charges())
                .containsExactly(usd("300"), usd("300"), usd("200"), usd("200"), usd("200"));
        assertThat(four.gainOnSale(3, usd("250"))).isEqualTo(usd("-150"));
        assertThatThrownBy(() -> four.extendedAfter(2, 2)).hasMessageContaining("The new life");
    }

    @Test
    void paybackIsWhenTheSumStopsBeingNegativeForGood() {
        Function<String, OptionalInt> payback = flows -> CashFlows.of(Stream.of(flows.split(" ", -1))
                        .map(SpreadsheetTest::usd)
                        .toList())
                .payback();

        assertThat(payback.apply("-100 60 40 10")).hasValue(2);
        assertThat(payback.apply("-100 120 -50 40")).hasValue(3);
        assertThat(payback.apply("-100 60 39")).isEmpty();
        assertThat(payback.apply("0 5")).hasValue(0);
    }

    @Test
    void currenciesDoNotMix() {
        Money yen = Money.parse("JPY 100");

        assertThatThrownBy(() -> Depreciation.straightLine(usd("1000"), yen, 3)).hasMessageContaining("do not mix");
        assertThatThrownBy(() -> Loan.of(usd("1000"), 0.05, 12, yen)).hasMessageContaining("do not mix");
        assertThatThrownBy(() -> CashFlows.of(List.of(usd("1"), yen))).hasMessageContaining("do not mix");
    }
}
