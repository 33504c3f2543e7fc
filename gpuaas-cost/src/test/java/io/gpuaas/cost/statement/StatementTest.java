package io.gpuaas.cost.statement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuaas.allocation.ledger.Holding;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.fixture.Fixture;
import io.gpuaas.cost.rate.Rate;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.party.Owner;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.time.Window;
import java.time.ZoneId;
import java.util.List;
import org.junit.jupiter.api.Test;

class StatementTest {
    @Test
    void teamsThatDifferOnlyInCaseAreAFinding() {
        Statement bill = Fixture.withCards(2, "H100")
                .team("Search")
                .forHours(1)
                .team("search")
                .forHours(1)
                .bill(RateCard.flat("USD 1"), "team");

        assertThat(bill.findings()).singleElement().asString().contains("ALIKE_VALUES", "Search and search");
    }

    private static final String H100 = "NVIDIA H100 80GB HBM3";
    private static final String A100 = "NVIDIA A100-SXM4-80GB";

    private static Money usd(String amount) {
        return Money.parse("USD " + amount);
    }

    @Test
    void aRateBeginsAtMidnightInTheWindowsZone() {
        RateCard rates = RateCard.of(Rate.of(H100, "USD 2.10").withStart("2026-10-01"), Rate.of(H100, "USD 2.50"));
        Window window = Window.parse("2026-09-30T20:00:00Z", "2026-10-01T06:00:00Z");
        Fixture fixture = Fixture.withCards(1, H100).team("ads");

        assertThat(fixture.during(window).bill(rates, "team").billedCost()).isEqualTo(usd("22.60"));
        assertThat(fixture.during(window.withZone(ZoneId.of("Europe/Berlin")))
                        .bill(rates, "team")
                        .billedCost())
                .isEqualTo(usd("21.80"));
    }

    @Test
    void profilePricesShowAsPriceVariance() {
        Statement bill = Fixture.withCards(1, A100)
                .team("small")
                .holds(2, "1g.10gb")
                .forHours(10)
                .team("large")
                .holds(1, "3g.40gb")
                .forHours(10)
                .bill(
                        RateCard.of(
                                Rate.of(A100, "USD 1.40"),
                                Rate.of(A100, "USD 0.25").withProfile("1g.10gb")),
                        "team");

        assertThat(bill.line("small").cost()).isEqualTo(usd("5"));
        assertThat(bill.line("large").cost()).isEqualTo(usd("6"));
        assertThat(bill.priceVariance()).isEqualTo(usd("1"));
        assertThat(bill.unallocatedCost()).contains(usd("4"));
        assertThat(bill.assetCost()).contains(usd("14"));
    }

    @Test
    void theOddCentOfATieGoesToTheFirstKey() {
        Fixture fixture = Fixture.withCards(1, H100);
        for (String team : List.of("c", "a", "b")) {
            fixture = fixture.team(team).holds(1.0 / 3).forHours(1);
        }

        assertThat(fixture.bill(RateCard.flat("USD 1"), "team").lines())
                .map(Line::cost)
                .containsExactly(usd("0.34"), usd("0.33"), usd("0.33"));
    }

    @Test
    void aCardWithNoRateIsAnErrorThatNamesItEvenIfItIsFree() {
        Fixture fixture = Fixture.withCards(1, "NVIDIA L4")
                .andCards(1, A100)
                .andCards(1, H100)
                .team("ads")
                .forHours(1);
        Rate h100 = Rate.of(H100, "USD 2");

        assertThatThrownBy(() -> fixture.bill(RateCard.of(h100), "team"))
                .hasMessageContaining("no price for '" + A100 + "', 'NVIDIA L4'");
        assertThat(fixture.bill(RateCard.of(h100, Rate.ofAnyModel("USD 1")), "team")
                        .findings())
                .map(Finding::code)
                .containsExactly(Finding.Code.DEFAULT_RATE);
    }

    @Test
    void timeBeforeTheFirstRateHasNoPrice() {
        Fixture fixture =
                Fixture.withCards(1, H100).during(Window.month("2026-09")).team("ads");

        assertThatThrownBy(() -> fixture.bill(RateCard.of(Rate.of(H100, "USD 2").withStart("2026-09-15")), "team"))
                .hasMessageContaining("before 2026-09-15T00:00:00Z");
    }

    @Test
    void aMistypedProfileIsAFinding() {
        Statement bill = Fixture.withCards(1, A100)
                .team("ads")
                .holds(1, "1g.10gb")
                .forHours(7)
                .bill(RateCard.of(Rate.of(A100, "USD 1"), Rate.of(A100, "USD 5").withProfile("1g.5gb")), "team");

        assertThat(bill.billedCost()).isEqualTo(usd("1"));
        assertThat(bill.findings()).map(Finding::code).containsExactly(Finding.Code.UNKNOWN_PROFILE);
    }

    @Test
    void idleCostWeighsActivityByPrice() {
        Line line = Fixture.withCards(1, H100)
                .team("ads")
                .forHours(10)
                .atActivity(0)
                .andCards(1, A100)
                .team("ads")
                .forHours(10)
                .atActivity(1)
                .bill(RateCard.of(Rate.of(H100, "USD 3"), Rate.of(A100, "USD 1")), "team")
                .line("ads");

        assertThat(line.usage().utilization()).hasValue(0.5);
        assertThat(line.idleCost()).contains(usd("30"));
    }

    @Test
    void timeWithNoLabelGetsALineAndAFinding() {
        Statement bill = Fixture.withCards(2, H100)
                .team("ads")
                .forHours(1)
                .owner(Owner.pod("n", "p"))
                .bill(RateCard.flat("USD 2"), "team");

        assertThat(bill.line("").cost()).isEqualTo(usd("2"));
        assertThat(bill.line("").holdings()).map(Holding::owner).containsExactly(Owner.pod("n", "p"));
        assertThat(bill.findings()).map(Finding::code).containsExactly(Finding.Code.MISSING_LABEL);
    }

    @Test
    void aStatementOfOneTeamHasNoAssetCost() {
        Ledger ledger = Fixture.withCards(4, H100)
                .team("ads")
                .forHours(1)
                .team("search")
                .ledger();
        Statement bill = Statement.of(ledger.where("team", "ads"), RateCard.flat("USD 2"));

        assertThat(bill.billedCost()).isEqualTo(usd("2"));
        assertThat(bill.assetCost()).isEmpty();
    }

    @Test
    void aMistypedFilterIsAFinding() {
        Ledger ledger = Fixture.withCards(1, H100).team("ads").forHours(1).ledger();

        assertThat(Statement.of(ledger.where("team", "ads", "adz").where("tema", "ads"), RateCard.flat("USD 2"))
                        .findings())
                .map(Finding::toString)
                .satisfiesExactly(
                        value -> assertThat(value).contains("NO_MATCH", "team=adz"),
                        name -> assertThat(name).contains("tema=ads", "by tema"));
    }

    @Test
    void aLineExplainsItself() {
        Line line = Fixture.withCards(1, A100)
                .team("ads")
                .holds(1, "3g.40gb")
                .forHours(10)
                .atActivity(0.25)
                .bill(RateCard.of(Rate.of(A100, "USD 1")), "team")
                .line("ads");

        assertThat(line.explain()).isEqualTo("""
                team=ads: 4.285714 GPU-hours, USD 4.29
                  4.285714286 GPU-hours of 3g.40gb on NVIDIA A100-SXM4-80GB x USD 1.00 = USD 4.285714286 \
                (rate: NVIDIA A100-SXM4-80GB at USD 1.00)
                  USD 4.285714286 is rounded to USD 4.29 by largest remainder, so that the lines sum to the total.
                  None of the time is estimated.
                  Utilization is 25.0% (SM_ACTIVE) over 4.285714 GPU-hours with readings, so USD 3.21 of the cost was idle.
                """);
    }
}
