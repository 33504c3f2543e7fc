package io.gpuaas.cost.books;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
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
import io.gpuaas.cost.statement.Statement;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.quantity.Money;
import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ChargebackTest {
    private static final RateCard RATES = RateCard.of(Rate.of("L4", "USD 1"), Rate.of("H100", "USD 4"));

    /** Over ten hours, a holds 30 for USD 30 and b 10 for USD 40. USD 10 of L4 and USD 80 of H100 stand free. */
    private static final Fixture FLEET = Fixture.withCards(4, "L4")
            .andCards(3, "H100")
            .team("a")
            .labelled("namespace", "apps")
            .ofModel("L4")
            .holds(3)
            .forHours(10)
            .team("b")
            .labelled("namespace", "batch")
            .ofModel("H100")
            .holds(1)
            .forHours(10);

    private static String costs(Chargeback chargeback) {
        return Stream.concat(chargeback.lines().stream(), Stream.of(chargeback.platform()))
                .map(it -> it.cost().amount().toString())
                .collect(Collectors.joining(" "));
    }

    private static Chargeback under(String yaml) {
        return Chargeback.of(FLEET.ledger(), RATES, CostPolicy.parse(yaml));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            unallocated: {share: kept}                           | 30.00 40.00 90.00
            unallocated: {share: gpuHours}                       | 97.50 62.50 0.00
            Unallocated: {Share: GPU-hours}                      | 97.50 62.50 0.00
            unallocated: {share: cost}                           | 68.57 91.43 0.00
            unallocated: {share: evenly}                         | 75.00 85.00 0.00
            unallocated: {share: weights, weights: {a: 1, b: 8}} | 40.00 120.00 0.00
            unallocated: {share: evenly, within: model}          | 40.00 120.00 0.00
            platform: {namespaces: [batch]}                      | 30.00 130.00
            platform: {namespaces: [batch], share: cost}         | 70.00 90.00
            {currency: USD, sharedCosts: [{name: Storage, perMonth: 744, share: gpuHours}]}              | 37.50 42.50 90.00
            {currency: USD, credits: [{reason: Goodwill, payer: b, amount: 5, date: 2026-01-01}]}        | 30.00 35.00 95.00
            {currency: USD, credits: [{reason: Goodwill, payer: b, amount: 5, date: 2026-02-01}]}        | 30.00 40.00 90.00
            credits: [{reason: Xid 79, from: 2026-01-01T04:00:00Z, to: 2026-01-02, where: {card: GPU-1}}] | 24.00 40.00 96.00
            """)
    void movesCostAsThePolicySays(String policy, String expected) {
        assertThat(costs(under(policy))).isEqualTo(expected);
        assertThat(CostPolicy.parse(CostPolicy.parse(policy).toYaml())).isEqualTo(CostPolicy.parse(policy));
    }

    @Test
    void timeThatTwoCreditsCoverIsGivenBackOnce() {
        CostPolicy policy = CostPolicy.standard()
                .with(Credit.forTime("First", "2026-01-01", "2026-01-01T06:00:00Z")
                        .where("team", "b"))
                .with(Credit.forTime("Second", "2026-01-01T04:00:00Z", "2026-01-01T07:00:00Z")
                        .where("model", "h100"));

        assertThat(Chargeback.of(FLEET.ledger(), RATES, policy).line("b").entries())
                .map(Entry::toString)
                .contains("First: USD -24.00", "Second: USD -4.00");
    }

    @Test
    void setsTwoPoliciesSideBySide() {
        PolicyComparison both = under("unallocated: {share: gpuHours}")
                .versus(CostPolicy.standard().withUnallocated(Sharing.evenly()));

        assertThat(both.difference("a")).hasToString("USD -22.50");
        assertThat(both.toCsv().lines())
                .containsExactly(
                        "team,first,second,difference,currency", "a,97.50,75.00,-22.50,USD", "b,62.50,85.00,22.50,USD");
    }

    @Test
    void aPoolsRateGoesBeforeItsOptionsAndThatBeforeThePlainOne() {
        Ledger ledger = Fixture.withCards(1, "L4")
                .andCards(1, "L4")
                .andCards(1, "L4")
                .team("a")
                .holds(3)
                .forHours(1)
                .ledger();
        RateCard rates = RateCard.parse("""
                currency: USD
                pools:
                  - {name: cheap, option: spot, nodes: [node-1]}
                  - {name: burst, option: spot, nodes: [node-2]}
                rates:
                  - {model: L4, perHour: 100}
                  - {model: L4, perHour: 10, option: spot}
                  - {perHour: 1, pool: cheap}
                """);

        assertThat(Statement.of(ledger, rates, "node").lines())
                .map(it -> it.cost().toString())
                .containsExactly("USD 1.00", "USD 10.00", "USD 100.00");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "unallocated: {share: weights, weights: {A: 1, b: 1}}",
                "platform: {namespaces: [btach]}",
                "credits: [{reason: Fault, from: 2026-01-01, to: 2026-01-02, where: {card: GPU-99}}]",
                "{currency: USD, credits: [{reason: Goodwill, payer: c, amount: 5, date: 2026-01-01}]}"
            })
    void aNameThatFitsNothingIsAFinding(String policy) {
        assertThat(under(policy).findings()).extracting(Finding::code).contains(Finding.Code.UNMATCHED_RULE);
    }

    @Test
    void refusesOtherCurrencies() {
        assertThatThrownBy(() -> under("{currency: EUR, sharedCosts: [{name: Storage, perMonth: 1, share: cost}]}"))
                .hasMessageContaining("do not mix");
        assertThatThrownBy(() -> SharedCost.perMonth("Storage", "JPY 10.5", Sharing.evenly()))
                .hasMessageContaining("smallest unit");
    }

    @Test
    void somePayersOweWhatTheyDoOnTheWholeBill() {
        Ledger ledger = Fixture.withCards(4, "L4")
                .team("a")
                .forHours(10)
                .team("b")
                .forHours(10)
                .ledger();
        Chargeback own = Chargeback.of(
                ledger.where("team", "a"),
                RateCard.flat("USD 1"),
                CostPolicy.standard().withUnallocated(Sharing.evenly()));

        assertThat(own.lines()).map(PayerLine::cost).containsExactly(Money.parse("USD 20"));
        assertThat(own.total()).isEqualTo(Money.parse("USD 20"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        {currency: USD, sharedCosts: [{name: S, perMonth: 83.333, share: evenly}]}          | ambiguous
        {currency: USD, credits: [{reason: R, payer: a, amount: '1,500', date: 2026-01-01}]} | ambiguous
        credits: [{reason: R, from: 2026-01-01, to: 2026-01-02, where: }]                   | where: it is empty
        credits: [{reason: R, from: 2026-01-01, to: 2026-01-02, where: {}}]                 | where: it is empty
        credits: [{reason: R, from: 2026-01-05, to: 2026-01-02T00:00:00Z}]                  | is empty
        """)
    void refusesWhatCouldMeanTwoThings(String policy, String message) {
        assertThatThrownBy(() -> CostPolicy.parse(policy)).hasMessageContaining(message);
    }

    @ParameterizedTest
    @ValueSource(strings = {", nodes: ", ", nodes: []", ", nodes: [a], clusters: []", ""})
    void aPoolOfNoNodesIsNotTheWholeFleet(String nodes) {
        assertThatThrownBy(() -> RateCard.parse("{currency: USD, default: 1, pools: [{name: p" + nodes + "}]}"))
                .hasMessageContaining("pools[0].");
    }

    @Test
    void anOptionsRateThatPricesNothingIsAFinding() {
        Fixture instance =
                Fixture.withCards(1, "NVIDIA A30").team("a").holds(1, "1g.6gb").forHours(1);
        List<Rate> rates = List.of(
                Rate.ofAnyModel("USD 1"),
                Rate.ofAnyModel("USD 0.2").withOption(PurchaseOption.SPOT),
                Rate.of("NVIDIA A30", "USD 0.3").withProfile("1g.6gb"));

        assertThat(instance.bill(RateCard.of(rates)).findings())
                .anyMatch(it -> it.message().startsWith("No pool is spot"));
        assertThat(instance.bill(RateCard.of(List.of(NodePool.of("all", PurchaseOption.SPOT)), rates))
                        .findings())
                .anyMatch(it -> it.message().contains("1g.6gb in all (spot)"));
    }

    @Test
    void whatAPolicyMovesIsClosedAndExportedOnlyWithItsPayer() {
        CostPolicy policy = CostPolicy.standard().withUnallocated(Sharing.evenly());
        Chargeback chargeback = Chargeback.of(FLEET.ledger(), RATES, policy, "namespace");

        assertThatThrownBy(chargeback::toFocus).hasMessageContaining("group by that too");
        assertThatThrownBy(() -> ClosedStatement.of(chargeback)).hasMessageContaining("group by that too");
        assertThat(ClosedStatement.of(Chargeback.of(FLEET.ledger(), RATES, policy, "Team", "Card"))
                        .dimensions())
                .containsExactly("team", "card");
    }

    @Test
    void writesOpenCostsForm() throws IOException {
        JsonNode answer =
                new ObjectMapper().readTree(under("unallocated: {share: kept}").toOpenCost());

        assertThat(answer.at("/code").asInt()).isEqualTo(200);
        assertThat(answer.at("/data/0").fieldNames()).toIterable().containsExactly("a", "b", "__idle__");
        assertThat(Stream.of("a/gpuCount", "a/gpuHours", "a/gpuCost", "a/minutes", "b/totalCost", "__idle__/totalCost")
                        .map(it -> answer.at("/data/0/" + it).asDouble()))
                .containsExactly(3.0, 30.0, 30.0, 600.0, 40.0, 90.0);
    }
}
