package io.gpuaas.cost.budget;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.fixture.Fixture;
import io.gpuaas.cost.policy.CostPolicy;
import io.gpuaas.cost.policy.Credit;
import io.gpuaas.cost.rate.Rate;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.cost.statement.Statement;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.time.Window;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BudgetTest {
    private static final Window SEPTEMBER = Window.month("2026-09");
    private static final RateCard RATES = RateCard.flat("USD 1");

    /** Search holds one card for three days, and then two for seven. */
    private static final Ledger TEN_DAYS = Fixture.withCards(4, "L4")
            .during(Window.parse("2026-09-01", "2026-09-11"))
            .team("search")
            .holds(1)
            .forHours(240)
            .team("search")
            .holds(1)
            .fromHour(72)
            .forHours(168)
            .team("ads")
            .holds(1)
            .forHours(60)
            .ledger();

    private static BudgetLine line(CostPolicy policy, Budget budget) {
        return BudgetReport.of(TEN_DAYS, RATES, policy, SEPTEMBER, List.of(budget))
                .lines()
                .get(0);
    }

    @Test
    void forecastsFromTheLastSevenDays() {
        for (Budget budget : List.of(Budget.of("search", "USD 600"), Budget.of("search", GpuTime.ofHours(600)))) {
            BudgetLine line = line(CostPolicy.standard(), budget);

            assertThat(Stream.of(line.spent(), line.left(), line.burnPerDay(), line.forecast())
                            .map(BigDecimal::intValueExact))
                    .containsExactly(408, 192, 48, 1368);
            assertThat(line.runsOut()).contains(LocalDate.parse("2026-09-14"));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "search, 601, 2026-09-15",
        "search, 1368, 2026-09-30",
        "search, 1369,",
        "search, 408, 2026-09-10",
        "search, 73, 2026-09-04",
        "ads, 48, 2026-09-02",
        "ads, 0, 2026-09-01",
        "ads, 61,",
        "nobody, 0,"
    })
    void namesTheDayItRunsOut(String team, int amount, LocalDate day) {
        assertThat(line(CostPolicy.standard(), Budget.of(team, "USD " + amount)).runsOut())
                .isEqualTo(Optional.ofNullable(day));
    }

    @Test
    void aCreditLowersWhatIsSpentAndNotTheBurn() {
        BudgetLine line = line(
                CostPolicy.standard().with(Credit.of("Outage", "search", "USD 100", "2026-09-09")),
                Budget.of("search", "USD 600"));

        assertThat(line.spent()).isEqualByComparingTo("308");
        assertThat(line.burnPerDay()).isEqualByComparingTo("48");
    }

    @Test
    void saysWhoHasNoBudgetAndWhichBudgetFitsNobody() {
        assertThat(BudgetReport.of(
                                TEN_DAYS,
                                RATES,
                                CostPolicy.standard(),
                                SEPTEMBER,
                                List.of(Budget.of("Search", "USD 1")))
                        .findings())
                .extracting(Finding::message)
                .contains(
                        "These have a budget, and nothing is charged to them: Search.",
                        "These are charged, and have no budget: ads, search.");
    }

    @Test
    void refusesOtherCurrenciesAndALateLedger() {
        assertThatThrownBy(() -> line(CostPolicy.standard(), Budget.of("search", "EUR 1")))
                .hasMessageContaining("do not mix");
        assertThatThrownBy(() -> BudgetReport.of(
                        TEN_DAYS, RATES, CostPolicy.standard(), Window.parse("2026-08-31", "2026-10-01"), List.of()))
                .hasMessageContaining("lacks the start");
    }

    @Test
    void splitsAChangeIntoVolumeAndPrice() {
        RateCard rates = RateCard.of(
                Rate.of("L4", "USD 2"), Rate.of("L4", "USD 3").withStart("2026-10-01"), Rate.of("H100", "USD 10"));
        Fixture fleet = Fixture.withCards(4, "L4").andCards(1, "H100");
        Statement before = fleet.during(SEPTEMBER)
                .team("search")
                .ofModel("L4")
                .holds(1)
                .forHours(100)
                .team("gone")
                .ofModel("L4")
                .holds(1)
                .forHours(5)
                .bill(rates, "team");
        Statement after = fleet.during(Window.month("2026-10"))
                .team("search")
                .ofModel("L4")
                .holds(1)
                .forHours(150)
                .team("search")
                .ofModel("H100")
                .holds(1)
                .forHours(7)
                .team("new")
                .ofModel("L4")
                .holds(1)
                .forHours(1)
                .bill(rates, "team");
        CostChange change = CostChange.between(before, after);

        assertThat(Stream.concat(change.lines().stream(), Stream.of(change.total()))
                        .map(it -> it.volume() + ", " + it.price()))
                .containsExactly(
                        "USD -10.00, USD 0.00",
                        "USD 3.00, USD 0.00",
                        "USD 170.00, USD 150.00",
                        "USD 163.00, USD 150.00");
        assertThatThrownBy(
                        () -> CostChange.between(before, fleet.during(SEPTEMBER).bill(RateCard.flat("EUR 1"), "team")))
                .hasMessageContaining("do not mix");
    }
}
