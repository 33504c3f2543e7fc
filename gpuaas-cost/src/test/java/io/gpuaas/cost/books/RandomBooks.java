package io.gpuaas.cost.books;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.fixture.Fixture;
import io.gpuaas.cost.policy.CostPolicy;
import io.gpuaas.cost.policy.Credit;
import io.gpuaas.cost.policy.SharedCost;
import io.gpuaas.cost.policy.Sharing;
import io.gpuaas.cost.rate.NodePool;
import io.gpuaas.cost.rate.PurchaseOption;
import io.gpuaas.cost.rate.Rate;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.model.time.Window;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;

/** A seeded fleet, rate card and policy, over a month's end and a change of price. */
final class RandomBooks {
    private static final String H100 = "NVIDIA H100 80GB HBM3";
    private static final String A30 = "NVIDIA A30";

    private final Random random;
    private final String currency;

    RandomBooks(long seed) {
        random = new Random(seed);
        currency = List.of("USD ", "JPY ", "KWD ").get(random.nextInt(3));
    }

    Ledger ledger() {
        Fixture fixture =
                Fixture.withCards(12, H100).andCards(12, A30).during(Window.parse("2026-09-30", "2026-10-03"));
        for (int holdings = random.nextInt(12); holdings > 0; holdings--) {
            fixture = fixture.team("t" + random.nextInt(4))
                    .labelled("namespace", "n" + random.nextInt(4))
                    .labelled("queue", "q" + random.nextInt(3));
            fixture = switch (random.nextInt(3)) {
                case 0 -> fixture.holds(1, "1g.6gb");
                case 1 -> fixture.ofModel(H100).holds(1, "3g.40gb");
                default -> fixture.ofModel(H100).holds(random.nextDouble(0.01, 1));
            };
            fixture = fixture.fromHour(random.nextDouble(30)).forHours(random.nextDouble(0.01, 40));
        }
        return fixture.ledger();
    }

    RateCard rates() {
        Supplier<String> price =
                () -> currency + BigDecimal.valueOf(random.nextInt(50_000), 4).toPlainString();
        return RateCard.of(
                List.of(NodePool.of("burst", PurchaseOption.SPOT, "node-2")),
                List.of(
                        Rate.ofAnyModel(price.get()),
                        Rate.ofAnyModel(price.get()).withOption(PurchaseOption.SPOT),
                        Rate.of(H100, price.get()).withStart("2026-10-01T07:13:00Z"),
                        Rate.of(A30, price.get()).withProfile("1g.6gb")));
    }

    private Sharing sharing(boolean mayBeWithinModel) {
        Sharing sharing = List.of(
                        Sharing.kept(),
                        Sharing.byGpuHours(),
                        Sharing.byCost(),
                        Sharing.evenly(),
                        Sharing.byWeights(Map.of("t0", 1, "t1", 2.5, "t9", 0.7)))
                .get(random.nextInt(5));
        return mayBeWithinModel && !sharing.equals(Sharing.kept()) && random.nextBoolean()
                ? sharing.withinModel()
                : sharing;
    }

    CostPolicy policy() {
        CostPolicy policy = CostPolicy.standard().withUnallocated(sharing(true));
        if (random.nextBoolean()) {
            policy = policy.withPlatform(sharing(true), "n0");
        }
        if (random.nextBoolean()) {
            policy = policy.with(SharedCost.perMonth("Storage", currency + random.nextInt(5000), sharing(false)));
        }
        if (random.nextBoolean()) {
            policy = policy.with(Credit.forTime("Faulty card", "2026-09-30T20:00:00Z", "2026-10-01T09:00:00Z")
                            .where("card", "GPU-1"))
                    .with(Credit.forTime("Outage", "2026-10-01", "2026-10-02"))
                    .with(Credit.of("Goodwill", "t" + random.nextInt(5), currency + random.nextInt(90), "2026-10-02"));
        }
        return policy;
    }

    String[] by() {
        return List.of("team", "queue,team", "team,namespace", "day,model,team", "card,team")
                .get(random.nextInt(5))
                .split(",", -1);
    }
}
