package com.example.policy;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.books.Chargeback;
import io.gpuaas.cost.fixture.Fixture;
import io.gpuaas.cost.policy.CostPolicy;
import io.gpuaas.cost.policy.Sharing;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.model.quantity.Money;
import java.nio.file.Path;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class PolicyTest {
    private static final CostPolicy POLICY = CostPolicy.read(Path.of("src/test/resources/policy.yaml"));
    private static final RateCard RATES = RateCard.flat("USD 2.50");
    private static final Fixture EIGHT_CARDS = Fixture.withCards(8, "NVIDIA H100 80GB HBM3");

    @Test
    void teamsPayForFreeCardsByTheirHours() {
        Ledger ledger = EIGHT_CARDS
                .team("search")
                .holds(3)
                .forHours(4)
                .team("ads")
                .holds(1)
                .forHours(4)
                .ledger();

        Chargeback books = Chargeback.of(ledger, RATES, POLICY);

        assertEquals(Money.parse("USD 60.00"), books.line("search").cost());
        assertEquals(Money.parse("USD 20.00"), books.line("ads").cost());
        assertEquals(
                Money.parse("USD 10.00"),
                books.versus(POLICY.withUnallocated(Sharing.evenly())).difference("ads"));
    }

    @Test
    void thePlatformPaysForTimeOnAFaultyCard() {
        Chargeback books =
                Chargeback.of(EIGHT_CARDS.team("search").holds(8).forHours(10).ledger(), RATES, POLICY);

        assertEquals(Money.parse("USD 195.00"), books.line("search").cost());
        assertEquals(Money.parse("USD 5.00"), books.platform().cost());
    }

    @Property(seed = "1", tries = 100)
    void teamsPayForTheWholeFleet(
            @ForAll @IntRange(min = 1, max = 4) int search,
            @ForAll @IntRange(min = 1, max = 3) int ads,
            @ForAll @IntRange(min = 1, max = 6) int hours) {
        Ledger ledger = EIGHT_CARDS
                .team("search")
                .holds(search)
                .forHours(6)
                .team("ads")
                .holds(ads)
                .forHours(hours)
                .team("ops")
                .labelled("namespace", "monitoring")
                .holds(0.25)
                .forHours(hours)
                .ledger();

        Chargeback books = Chargeback.of(ledger, RATES, POLICY);

        assertEquals(
                Money.parse("USD 120.00"),
                books.line("search").cost().plus(books.line("ads").cost()));
    }
}
