package io.gpuaas.cost.owning;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import io.gpuaas.allocation.meter.PowerUse;
import io.gpuaas.cost.fixture.Fixture;
import io.gpuaas.metrics.series.RecordedSamples;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.time.Window;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The expected figures are worked by hand. 2027 and 2026 each have 8,760 hours. */
class TotalCostTest {
    private static final String TEN_CARDS = """
            currency: USD
            discountRate: 12%
            electricity: {perKwh: 0.10, pue: 1.25}
            purchases:
              - {model: H100, cards: 10, from: 2026-01, pricePerCard: 12000, lifeYears: 1, residual: 10%, watts: 600, hostWatts: 200}
            costs:
              - {name: Staff, perMonth: 1000}
              - {name: Space, perCardMonth: 20}
              - {name: Exit, once: 240, from: 2027-01}
            compare:
              utilization: 50%
              job: {gpuHours: 100, failed: 20%}
              tokens: {perSecond: 1000, rejected: 10%}
              offers:
                - {kind: reserve, perHour: 2}
                - {kind: rent, perHour: 3, idle: 25%}
                - {name: spot, kind: rent, perHour: 1, failed: 60%}
                - {kind: serverless, perHour: 5, perMonth: 1000}
                - {kind: api, perMillionTokens: 1, rejected: 25%}
            """;

    private static Money usd(String amount) {
        return Money.parse("USD " + amount);
    }

    private static Money billed(TotalCost cost, String month) {
        return Fixture.withCards(10, "H100")
                .during(Window.month(month))
                .bill(cost.rates())
                .assetCost()
                .orElseThrow();
    }

    @Test
    void sumsEveryItem() {
        TotalCost cost = TotalCost.parse(TEN_CARDS);

        assertThat(cost.items())
                .isEqualTo(Map.of(
                        "Depreciation",
                        usd("108000"),
                        "Electricity",
                        usd("8760"),
                        "Staff",
                        usd("12000"),
                        "Space",
                        usd("2400"),
                        "Exit",
                        usd("240")));
        assertThat(cost.total()).isEqualTo(usd("131400"));
        assertThat(cost.findings()).isEmpty();
    }

    @Test
    void theRatesRecoverEachMonthAndThenOnlyRunningCosts() {
        TotalCost cost = TotalCost.parse(TEN_CARDS);

        assertThat(billed(cost, "2026-02")).isEqualTo(usd("10892"));
        assertThat(billed(cost, "2027-01")).isEqualTo(usd("1944"));
        assertThatThrownBy(() -> billed(cost, "2025-12")).hasMessageContaining("no price for 'H100' before 2026-01-01");
    }

    @Test
    void aSaleEndsTheScheduleAndItsLossIsInNoRate() {
        TotalCost cost = TotalCost.parse(
                TEN_CARDS.replace("watts: 600", "watts: 600, sale: {from: 2026-07, pricePerCard: 5000}"));

        assertThat(cost.items())
                .containsEntry("Depreciation", usd("54000"))
                .containsEntry("Loss on resale", usd("16000"));
        assertThat(billed(cost, "2026-06")).isEqualTo(usd("10960"));
    }

    @Test
    void anExtendedLifeLowersOnlyLaterMonths() {
        TotalCost cost = TotalCost.parse(TEN_CARDS
                .replace("watts: 600", "watts: 600, extend: {from: 2026-07, lifeYears: 2}")
                .replace("from: 2027-01", "from: 2026-01, to: 2027-01"));

        assertThat(billed(cost, "2026-06"))
                .isEqualTo(billed(TotalCost.parse(TEN_CARDS), "2026-06"))
                .isEqualTo(usd("10940"));
        assertThat(billed(cost, "2026-09")).isEqualTo(usd("4940"));
    }

    @Test
    void aLeaseIsPaidInAdvance() {
        // 450 x the annuity-due factor for 36 months at 8% / 12.
        assertThat(TotalCost.parse(
                                "{currency: USD, discountRate: 8%, purchases: [{model: L4, cards: 1, from: 2026-01, lease: {perCardMonth: 450, months: 36}}]}")
                        .presentCost())
                .contains(usd("14456.05"));
    }

    @Test
    void comparesOffersForTheSameWork() {
        Sourcing sourcing = TotalCost.parse(TEN_CARDS).sourcing().orElseThrow();

        assertThat(sourcing.options())
                .extracting(
                        SourcingOption::name,
                        it -> it.perUsedGpuHour().orElse(null),
                        it -> it.perFinishedJob().orElse(null),
                        it -> it.perMillionAcceptedTokens().orElseThrow())
                .containsExactly(
                        tuple("Own", usd("3"), usd("375"), usd("0.9259")),
                        tuple("reserve", usd("4"), usd("500"), usd("1.2346")),
                        tuple("rent", usd("4"), usd("500"), usd("1.2346")),
                        tuple("spot", usd("1"), usd("250"), usd("0.3086")),
                        tuple("serverless", usd("5.2740"), usd("659.2466"), usd("1.6278")),
                        tuple("api", null, null, usd("1.3333")));
        assertThat(sourcing.cheapest().name()).isEqualTo("spot");
        assertThat(sourcing.option("rent").breakEven()).hasValue(0.375);
        assertThat(sourcing.option("reserve").breakEven()).isEmpty();
    }

    @Test
    void atBreakEvenBothCostTheSame() {
        Sourcing sourcing = TotalCost.parse(TEN_CARDS).sourcing().orElseThrow();

        for (String offer : List.of("rent", "spot", "serverless", "api")) {
            assertThat(sourcing.withUtilization(
                                    sourcing.option(offer).breakEven().orElseThrow())
                            .option(offer)
                            .total())
                    .isEqualTo(usd("131400"));
        }
    }

    @Test
    void breakEvenMovesWithLifeAndResidual() {
        Sourcing sourcing = TotalCost.parse(TEN_CARDS).sourcing().orElseThrow();

        assertThat(sourcing.withLifeYears(2).option("rent").breakEven())
                .hasValueCloseTo((108_240 + 2 * 23_160) / (4 * 175_200.0), within(1e-12));
        assertThat(sourcing.withResidual(0.3).option("Own").total()).isEqualTo(usd("107400"));
        assertThat(sourcing.withUtilization(1).option("Own").perUsedGpuHour()).contains(usd("1.5"));
    }

    @Test
    void npvAndPaybackFollowTheCash() {
        SourcingOption offer = TotalCost.parse("""
                currency: USD
                discountRate: 12%
                purchases: [{model: H100, cards: 1, from: 2026-01, pricePerCard: 5000, lifeYears: 1}]
                compare: {utilization: 50%, offers: [{kind: reserve, perHour: 0, perMonth: 1000}]}
                """).sourcing().orElseThrow().option("reserve");

        // The annuity factor for 12 periods at 1% is 11.255077.
        assertThat(offer.npvOfOwning()).contains(usd("6255.08"));
        assertThat(offer.paybackMonths()).hasValue(5);
    }

    @Test
    void measuredPowerCountsOnceACardAndNotWhereItIsMissing() {
        Window day = Window.parse("2026-09-01", "2026-09-03");
        RecordedSamples samples = new RecordedSamples(Clock.fixed(day.end(), ZoneOffset.UTC));
        for (int minute = 0; minute < 1800; minute++) {
            Instant time = day.start().plusSeconds(60L * minute);
            for (String instance : List.of("1", "2", "3")) {
                samples.add(
                        "DCGM_FI_DEV_POWER_USAGE",
                        Labels.of(Map.of("UUID", "a", "modelName", "H100", "GPU_I_ID", instance)),
                        time,
                        100);
            }
            samples.add(
                    "dcgm_power_usage",
                    Labels.of(Map.of("UUID", "b", "modelName", "h100")),
                    time,
                    minute == 7 ? 140737488355328.0 : 300);
        }
        PowerUse power = PowerUse.read(samples, day);
        TotalCost cost = TotalCost.parse(TEN_CARDS);

        assertThat(power.meanWatts()).isEqualTo(Map.of(CardModel.of("H100"), 200.0));
        assertThat(cost.withPower(power).items()).containsEntry("Electricity", usd("4380"));
        assertThat(TotalCost.parse(TEN_CARDS.replace("H100", "L4"))
                        .withPower(power)
                        .findings())
                .singleElement()
                .asString()
                .contains("No power was measured for L4");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            residual: 10%       | residual: 0.1                          | as a percentage
            residual: 10%       | residual: 13000                        | above the value
            discountRate: 12%   | discountRate: 12                       | write it as 12%
            pue: 1.25           | pue: 0.25                              | The PUE must be from 1
            lifeYears: 1        | lifeYears: 60                          | The number of years
            lifeYears: 1        | lifeYears: 1, factor: 2                | decliningBalance
            lifeYears: 1        | lifeYears: 1, depreciation: byUse      | hoursByYear
            watts: 600,         | 'sale: {from: 2028-01, pricePerCard: 1},' | within the cards' life
            watts: 600,         | ''                                     | watts: missing
            perMonth: 1000}     | 'perMonth: 1000, to: 2028-01}'         | no card is in service in 2027-12
            perCardMonth: 20    | perCardMonth: 20, model: A100          | no purchase is of A100
            perCardMonth: 20    | perCardMonth: 20, once: 5              | give one of
            pricePerCard: 12000 | pricePerCard: EUR 12000                | USD
            name: spot          | name: rent                             | a name of its own
            """)
    void namesEachFault(String right, String wrong, String message) {
        assertThatThrownBy(() -> TotalCost.parse(TEN_CARDS.replace(right, wrong)))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(message);
    }

    @Test
    void readsSumsAsPeopleTypeThem() {
        for (String price : List.of("12 000", "'12.000,00'", "$12000", "'12,000.00'")) {
            assertThat(TotalCost.parse(TEN_CARDS.replace("12000", price).replace("2026-01", "Jan 2026"))
                            .total())
                    .isEqualTo(usd("131400"));
        }
    }
}
