package io.gpuaas.cost.owning;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuaas.cost.fixture.Fixture;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.cost.statement.Statement;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.time.Window;
import java.math.BigDecimal;
import java.time.YearMonth;
import java.time.ZoneId;
import java.util.Collection;
import java.util.Currency;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class OwningProperties {
    private static Currency currency(Random random) {
        return Currency.getInstance(List.of("USD", "JPY", "KWD").get(random.nextInt(3)));
    }

    private static Money upTo(int units, Currency currency, Random random) {
        return Money.of(currency, BigDecimal.valueOf(random.nextInt(units + 1), currency.getDefaultFractionDigits()));
    }

    private static Money sum(Collection<Money> amounts) {
        assertThat(amounts)
                .allSatisfy(it ->
                        assertThat(it.amount().scale()).isEqualTo(it.currency().getDefaultFractionDigits()));
        return amounts.stream().reduce(Money::plus).orElseThrow();
    }

    @Property(seed = "61", tries = 500)
    void depreciationPlusResidualIsThePrice(@ForAll long seed) {
        Random random = new Random(seed);
        Currency currency = currency(random);
        int size = random.nextBoolean() ? 50 : 500_000_000;
        Money residual = upTo(size / 5, currency, random);
        Money price = residual.plus(upTo(size, currency, random));
        int life = random.nextInt(1, 97);
        int method = random.nextInt(4);
        Depreciation schedule = switch (method) {
            case 0 -> Depreciation.straightLine(price, residual, life);
            case 1 -> Depreciation.decliningBalance(price, residual, life, random.nextDouble(1, 3));
            case 2 -> Depreciation.decliningThenStraight(price, residual, life, random.nextDouble(1, 3));
            default -> Depreciation.byUse(price, residual, random.doubles(life).toArray());
        };
        int after = random.nextInt(life + 1);
        Depreciation extended = schedule.extendedAfter(after, life + random.nextInt(1, 37));

        for (Depreciation each : List.of(schedule, extended)) {
            assertThat(sum(each.charges()).plus(each.residual())).isEqualTo(price);
            assertThat(each.residual()).isBetween(residual, method == 1 ? price : residual);
            assertThat(each.charges()).allSatisfy(it -> assertThat(it.amount()).isNotNegative());
        }
        assertThat(extended.charges().subList(0, after))
                .isEqualTo(schedule.charges().subList(0, after));
    }

    @Property(seed = "62", tries = 300)
    void paymentsRepayTheLoanAndItsInterest(@ForAll long seed) {
        Random random = new Random(seed);
        Currency currency = currency(random);
        Money balloon = upTo(random.nextBoolean() ? 0 : 100_000, currency, random);
        Money principal = balloon.plus(upTo(random.nextBoolean() ? 100 : 100_000_000, currency, random));
        double rate = random.nextInt(20) / 100.0;
        int months = random.nextInt(1, 97);
        Loan loan = random.nextBoolean()
                ? Loan.of(principal, rate, months, balloon)
                : Loan.lease(principal, rate, months, balloon);

        assertThat(sum(loan.payments()).plus(balloon)).isEqualTo(principal.plus(sum(loan.interest())));
        assertThat(loan.payments()
                        .get(months - 1)
                        .minus(loan.payment())
                        .amount()
                        .abs())
                .isLessThanOrEqualTo(principal.amount().ulp().multiply(BigDecimal.valueOf(3L * months)));
    }

    @Property(seed = "63", tries = 60)
    void cashCostsAndBillsAgree(@ForAll long seed) {
        Random random = new Random(seed);
        int cards = random.nextInt(1, 20);
        int leased = random.nextInt(1, 9);
        TotalCost cost = TotalCost.parse("""
                currency: %s
                zone: Europe/Berlin
                electricity: {perKwh: 0.1234, pue: 1.37}
                purchases:
                  - {model: H, cards: %d, from: 2026-01, pricePerCard: %d, lifeYears: %d, residual: %d%%, watts: 433,
                     depreciation: %s, loan: {rate: 6.5%%, months: %d, down: 15%%, balloon: 5%%}%s}
                  - {model: A, cards: %d, from: 2026-02, lease: {perCardMonth: 451, months: 30}, watts: 200}
                costs:
                  - {name: Staff, perMonth: %d}
                  - {name: Fabric, perCardMonth: 17, model: H}
                  - {name: Exit, once: 10007, from: 2033-01}
                """.formatted(
                currency(random),
                cards,
                random.nextInt(1000, 50_000),
                random.nextInt(3, 7),
                random.nextInt(30),
                random.nextBoolean() ? "straightLine" : "decliningBalance",
                random.nextInt(1, 90),
                List.of("", ", extend: {from: 2028-03, lifeYears: 8}", ", sale: {from: 2028-05, pricePerCard: 900}")
                        .get(random.nextInt(3)),
                leased,
                random.nextInt(20_000)));
        YearMonth month = YearMonth.of(2026, 2).plusMonths(random.nextInt(26));
        Statement bill = Fixture.withCards(cards, "H")
                .andCards(leased, "A")
                .during(Window.month(month.toString(), ZoneId.of("Europe/Berlin")))
                .bill(RateCard.parse(cost.rates().toYaml()));

        assertThat(sum(cost.items().values())).isEqualTo(cost.total());
        assertThat(sum(cost.cashFlows().flows()).plus(cost.total()).amount()).isZero();
        assertThat(bill.assetCost()).contains(cost.byMonth().get(month));
    }
}
