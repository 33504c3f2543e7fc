package io.gpuaas.cost.books;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuaas.cost.fixture.Fixture;
import io.gpuaas.cost.policy.CostPolicy;
import io.gpuaas.cost.policy.Credit;
import io.gpuaas.cost.rate.Rate;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.model.time.Window;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class TimeCreditsProperties {
    private static final Window DAY = Window.parse("2026-01-01", "2026-01-02");
    private static final int CARDS = 6;

    private static String hour(int hour) {
        return DAY.start().plus(Duration.ofHours(hour)).toString();
    }

    /** Each team holds one card all day, at USD 1 an hour until noon and USD 2 from then on. */
    @Property(seed = "57", tries = 30)
    void eachHourGoesToTheFirstCreditThatCoversIt(@ForAll long seed) {
        Random random = new Random(seed);
        Fixture fleet = Fixture.withCards(CARDS, "H100").during(DAY);
        for (int team = 0; team < CARDS; team++) {
            fleet = fleet.team("t" + team)
                    .labelled("namespace", "n" + team % 2)
                    .holds(1)
                    .forHours(24);
        }
        CostPolicy policy = CostPolicy.standard();
        Set<List<Integer>> taken = new HashSet<>();
        Map<String, Integer> expected = new HashMap<>();
        for (int i = 0; i < 12; i++) {
            int from = random.nextInt(24);
            int to = random.nextInt(from, 24) + 1;
            int named = random.nextInt(CARDS);
            // The credit is for one team, for a namespace of every second team, or for all.
            int step = List.of(CARDS, CARDS, CARDS, 2, 1).get(random.nextInt(5));
            Credit credit = Credit.forTime("c" + i, hour(from), hour(to));
            credit = step == CARDS ? credit.where("team", "t" + named) : credit;
            policy = policy.with(step > 1 ? credit.where("namespace", "n" + named % 2) : credit);
            for (int team = named % step; team < CARDS; team += step) {
                for (int hour = from; hour < to; hour++) {
                    if (taken.add(List.of(team, hour))) {
                        expected.merge("t" + team + " c" + i, hour < 12 ? -1 : -2, Integer::sum);
                    }
                }
            }
        }
        RateCard rates = RateCard.of(
                List.of(),
                List.of(Rate.ofAnyModel("USD 1"), Rate.ofAnyModel("USD 2").withStart(hour(12))));

        Map<String, Integer> credited = new HashMap<>();
        for (PayerLine line : Chargeback.of(fleet.ledger(), rates, policy).lines()) {
            line.entries().stream()
                    .filter(it -> it.kind() == Entry.Kind.CREDIT)
                    .forEach(it -> credited.put(
                            line.labels().get("team") + " " + it.description(),
                            it.amount().amount().intValueExact()));
        }

        assertThat(credited).isEqualTo(expected);
    }
}
