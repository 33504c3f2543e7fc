package io.gpuaas.cost.review;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuaas.cost.fixture.Fixture;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.model.party.Owner;
import io.gpuaas.model.quantity.Money;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ParkedJobsTest {
    /** Four cards are parked for a week at 2 an hour, and one is enough for all. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "app#-6d4cf56db6-x7k2p",
                "app-6d4cf56db6-x7k2#",
                "embed#-x7k2p",
                "embed-#-x7k2p",
                "report-2901234#-x7k2p"
            })
    void areAdvisedAsParkedDeploymentsAre(String name) {
        Fixture fleet = Fixture.withCards(1, "NVIDIA L4").andCards(3, "NVIDIA L4");
        for (int i = 4; i < 8; i++) {
            fleet = fleet.owner(Owner.pod("ml", name.replace("#", "" + i)).withLabel("team", "dev"))
                    .forHours(168)
                    .atActivity(0.01);
        }
        assertThat(Review.of(fleet.ledger(), RateCard.flat("USD 2")).advice().changes())
                .singleElement()
                .returns(Change.Kind.TIME_SLICING, Change::kind)
                .returns(Money.parse("USD 1008"), Change::saving);
    }
}
