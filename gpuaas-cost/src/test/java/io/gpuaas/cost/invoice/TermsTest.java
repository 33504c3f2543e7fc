package io.gpuaas.cost.invoice;

import static io.gpuaas.cost.invoice.Given.SEPTEMBER;
import static io.gpuaas.cost.invoice.Given.billing;
import static io.gpuaas.cost.invoice.Given.held;
import static io.gpuaas.cost.invoice.Given.lines;
import static io.gpuaas.cost.invoice.Given.usage;
import static io.gpuaas.cost.invoice.Given.usd;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.contract.Commitment;
import io.gpuaas.cost.contract.Contracts;
import io.gpuaas.cost.contract.Terms;
import io.gpuaas.cost.fixture.Fixture;
import io.gpuaas.cost.rate.Rate;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.time.Window;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TermsTest {
    private static final Invoices WORKED = billing("""
            currency: USD
            contracts:
              - payer: search
                commitments: [{model: H100, gpus: 8, perHour: 2.00, from: 2026-09-01, to: 2027-09-01}]
              - payer: idle
                commitments: [{model: H100, gpus: 1, perHour: 2.00}]
              - payer: night
                rules: [{name: Nights, hours: "22:00-06:00", factor: 0.7}]
              - payer: lab
                tiers: [{above: 0, factor: 0}, {above: 100, factor: 1}, {above: 5000, factor: 0.9}]
                markup: 0.10
                minimum: 500
                tax: {name: VAT, rate: 0.19}
                prepaid: [{amount: 10000, from: 2026-09-01, to: 2027-01-01}]
            """)
            .invoices(held(
                    SEPTEMBER,
                    "2026-09-01,2026-09-05T04:00,H100,12,search",
                    "2026-09-10,2026-09-22T12:00,H100,4,search",
                    "2026-09-01T20:00,2026-09-02T08:00,H100,1,night",
                    "2026-09-07,2026-09-10T08:00,H100,2,lab"));

    @Test
    void aCommitmentIsPaidUsedOrNotAndNeverPaysForABurst() {
        assertThat(lines(WORKED.of("search")))
                .containsExactly("5760 x 2.00 = 11520.00", "2000 x 0.00 = 0.00", "400 x 2.50 = 1000.00");
        assertThat(WORKED.of("search").due()).isEqualTo(usd("12520"));
        assertThat(WORKED.of("search").commitments().get(0).unusedGpuHours()).isEqualByComparingTo("3760");
        assertThat(WORKED.of("idle").due()).isEqualTo(usd("1440"));
        assertThat(WORKED.findings()).map(Finding::message).contains("These contracts match no payer with use: idle.");
    }

    @Test
    void nightsHaveTheirOwnLine() {
        assertThat(lines(WORKED.of("night"))).containsExactly("8 x 1.75 = 14.00", "4 x 2.50 = 10.00");
    }

    @Test
    void tiersMarkupMinimumTaxAndPrepaidApplyInOrder() {
        Invoice lab = WORKED.of("lab");

        assertThat(lines(lab))
                .containsExactly(
                        "100 x 0.00 = 0.00", "60 x 2.50 = 150.00", "150 x 0.10 = 15.00", "1 x 335.00 = 335.00");
        assertThat(List.of(lab.subtotal(), lab.total(), lab.due(), lab.prepaidLeft()))
                .containsExactly(usd("500"), usd("595"), usd("0"), usd("9405"));
    }

    @Test
    void marginsSetRevenueAgainstTheStatement() {
        MarginLine search = WORKED.margins().findLine("search").orElseThrow();

        assertThat(List.of(search.revenue(), search.cost(), search.margin(), search.unusedRevenue()))
                .containsExactly(usd("12520"), usd("6000"), usd("6520"), usd("7520"));
        assertThat(WORKED.margins().total().margin()).isEqualTo(usd("8054"));
    }

    @ParameterizedTest
    @CsvSource({"2026-10-24,2026-10-25,9,2", "2026-03-28,2026-03-29,7,0"})
    void hoursGoByTheClockWhenItChanges(String evening, String morning, int night, int twoToThree) {
        Ledger ledger = held(
                Window.month(evening.substring(0, 7), ZoneId.of("Europe/Berlin")),
                evening + "T20:00," + morning + "T08:00,L4,1,a");
        Function<String, Money> outside = hours -> billing("terms: {rules: [{hours: '" + hours + "', factor: 0}]}")
                .invoices(ledger)
                .total();

        assertThat(outside.apply("06:00-22:00")).isEqualTo(usd("" + night));
        assertThat(outside.apply("03:00-02:00")).isEqualTo(usd("" + twoToThree));
    }

    @Test
    void aTierBeginsWithinAMillisecond() {
        assertThat(lines(billing("terms: {tiers: [{above: 100, factor: 0.5}]}")
                        .invoices(held(SEPTEMBER, "2026-09-01,2026-09-02,L4,7,a"))
                        .of("a")))
                .containsExactly("100 x 1.00 = 100.00", "68 x 0.50 = 34.00");
    }

    @Test
    void migIsInInstanceHoursAndTakesItsShareOfACommitment() {
        String model = "NVIDIA A100-SXM4-80GB";
        Fixture fleet = Fixture.withCards(3, model)
                .team("a")
                .holds(7, "1g.10gb")
                .forHours(10)
                .team("a")
                .holds(1)
                .forHours(10)
                .team("b")
                .holds(1, "3g.40gb")
                .forHours(7);
        Invoices invoices = fleet.invoices(
                RateCard.of(
                        Rate.of(model, "USD 1.40"), Rate.of(model, "USD 0.25").withProfile("1g.10gb")),
                Contracts.none().with("a", Terms.none().with(Commitment.of(model, 1, "USD 1"))));

        assertThat(lines(invoices.of("a")))
                .containsExactly("10 x 1.00 = 10.00", "70 x 0.00 = 0.00", "10 x 1.40 = 14.00");
        assertThat(invoices.of("b").lines())
                .map(Object::toString)
                .containsExactly("3g.40gb on " + model + ": 7 instance-hours x USD 0.60 = USD 4.20");
    }

    @Test
    void everyLineExplainsItselfDownToThePods() {
        Invoice invoice = billing("terms: {commitments: [{model: L4, gpus: 3, perHour: 0.5}]}")
                .invoices(usage(SEPTEMBER, """
            start,end,model,gpus,team,namespace,pod
            2026-09-01,2026-09-01T20:00,L4,2,a,ml,long
            2026-09-01,2026-09-01T10:00,L4,4,a,ml,wide
            2026-09-01,2026-09-01T10:00,L4,4,b,ml,other
            """))
                .of("a");

        assertThat(invoice.lines().get(1).byPod())
                .isEqualTo(Map.of("ml/long", new BigDecimal("30"), "ml/wide", new BigDecimal("20")));
        assertThat(invoice.explain())
                .contains("30 GPU-hours x USD 1.00 = USD 30.00\n    ml/wide: 20 GPU-hours\n    ml/long: 10 GPU-hours")
                .doesNotContain("other");
    }

    @Test
    void aWrongFileListsAllItsFaults() {
        assertThatThrownBy(() -> Contracts.parse("""
            terms:
              rules: [{hours: "25:00-06:00", factor: 0.7}, {days: [caturday], factor: -1}]
              markup: 10
            contracts:
              - {payer: a, commitments: [{model: H100, gpus: 8, perHour: 2, from: 2027-01-01, to: 2026-01-01}]}
              - {payer: a, minimun: 5}
            """))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll(
                        "rules[0].hours",
                        "rules[1].days",
                        "rules[1].factor",
                        "terms.markup",
                        "contracts[0].commitments[0]",
                        "minimun",
                        "two contracts");
    }

    @Test
    void aNameInAnotherCaseIsRefusedAndWhatFitsNothingIsNamed() {
        Ledger ledger = held(SEPTEMBER, "2026-09-01,2026-09-02,L4,1,search", "2026-09-01,2026-09-02,L4,1,");

        assertThatThrownBy(() ->
                        billing("contracts: [{payer: Search, markup: 0.1}]").invoices(ledger))
                .hasMessageContainingAll("\"Search\"", "\"search\"");
        Invoices invoices = billing(
                        "terms: {rules: [{name: Low, where: {priority: low}, factor: 0}], commitments: [{model: L5, gpus: 1, perHour: 1}]}")
                .invoices(ledger);
        assertThat(invoices.findings().toString()).contains("Low {priority=low}", "1 x L5 of search");
        assertThat(invoices.of("").total()).isEqualTo(usd("24"));
    }

    @Test
    void aWhatIfPricesOtherTermsAndFindsTheCheapestCommitment() {
        // A card is worth committing at 2.00 if it is held for over 576 of the 720 hours.
        Invoices now = billing("{terms: {}}")
                .invoices(held(
                        SEPTEMBER,
                        "2026-09-01,2026-10-01,H100,70,a",
                        "2026-09-01,2026-09-26,H100,3,a",
                        "2026-09-01,2026-09-24,H100,50,a",
                        "2026-09-01,2026-09-02,H100,1,b"));
        TermsComparison both = now.versus(Contracts.of(Terms.none().with(Commitment.of("H100", 1, "USD 2"))));

        assertThat(List.of(both.difference("a"), both.difference("b"))).containsExactly(usd("-360"), usd("1380"));
        assertThat(both.second().cheapestCommitments())
                .map(Object::toString)
                .containsExactly(
                        "a: 73 x H100 at USD 2.00 saves USD 25020.00", "b: 0 x H100 at USD 2.00 saves USD 1380.00");
    }
}
