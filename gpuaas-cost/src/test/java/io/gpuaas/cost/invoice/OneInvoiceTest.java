package io.gpuaas.cost.invoice;

import static io.gpuaas.cost.invoice.Given.RATES;
import static io.gpuaas.cost.invoice.Given.SEPTEMBER;
import static io.gpuaas.cost.invoice.Given.billing;
import static io.gpuaas.cost.invoice.Given.held;
import static io.gpuaas.cost.invoice.Given.lines;
import static io.gpuaas.cost.invoice.Given.usage;
import static io.gpuaas.cost.invoice.Given.usd;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuaas.allocation.ledger.Holding;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.books.StatementFolder;
import io.gpuaas.cost.budget.Budget;
import io.gpuaas.cost.budget.BudgetLine;
import io.gpuaas.cost.budget.BudgetReport;
import io.gpuaas.cost.budget.ChangeLine;
import io.gpuaas.cost.budget.CostChange;
import io.gpuaas.cost.fixture.Fixture;
import io.gpuaas.cost.micrometer.GpuMetrics;
import io.gpuaas.cost.policy.CostPolicy;
import io.gpuaas.cost.policy.Credit;
import io.gpuaas.cost.policy.Sharing;
import io.gpuaas.cost.rate.TokenPrices;
import io.gpuaas.cost.review.Report;
import io.gpuaas.cost.review.Review;
import io.gpuaas.cost.token.TokenPolicy;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.party.Owner;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.quantity.Tokens;
import io.gpuaas.model.time.Window;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What an invoice charges beside GPU time, and that all else agrees with it. */
class OneInvoiceTest {
    private static final Window HOURS = Window.parse("2026-09-01T00:00:00Z", "2026-09-01T10:00:00Z");
    private static final Ledger SERVING = Ledger.builder(HOURS)
            .holding(Holding.of(
                            Card.builder().model(CardModel.of("H100")).build(),
                            Owner.team("serving").withLabel("served_model", "chat"),
                            HOURS)
                    .withCount(4))
            .holding(Holding.of(Card.builder().model(CardModel.of("L4")).build(), Owner.team("serving"), HOURS))
            .tokens("chat", "ads", HOURS, Tokens.of(5_000_000, 3_000_000).withCached(1_000_000))
            .tokens("chat", "", HOURS, Tokens.of(0, 1_000_000))
            .build();

    @Test
    void tenantsPayForTokensInPlaceOfTheServingTeam() {
        Invoices invoices =
                billing("terms: {}").withTokens(TokenPolicy.outputOnly()).invoices(SERVING);

        assertThat(lines(invoices.of("ads"))).containsExactly("8 x 9.375 = 75.00");
        assertThat(lines(invoices.of("serving"))).containsExactly("10 x 1.00 = 10.00", "1 x 25.00 = 25.00");
        assertThat(invoices.margins().lines()).map(MarginLine::margin).containsOnly(usd("0"));
        assertThat(billing("terms: {}").invoices(SERVING).all())
                .map(Invoice::total)
                .containsExactly(usd("110"));
    }

    @Test
    void committedHoursThatServedTenantsAreNotChargedAgain() {
        Invoice serving = billing("contracts: [{payer: serving, commitments: [{model: H100, gpus: 5, perHour: 2}]}]")
                .withTokens(TokenPolicy.outputOnly())
                .invoices(SERVING)
                .of("serving");

        assertThat(lines(serving)).containsExactly("10 x 2.00 = 20.00", "10 x 1.00 = 10.00", "1 x 25.00 = 25.00");
    }

    @Test
    void aCreditForTimeGivesBackWhatWasChargedToWhoeverPaid() {
        CostPolicy outage =
                CostPolicy.standard().with(Credit.forTime("Outage", "2026-09-01T00:00:00Z", "2026-09-01T02:00:00Z"));
        Function<Invoices, List<Money>> credits = all ->
                all.all().stream().map(it -> it.amount(InvoiceLine.Kind.CREDIT)).toList();

        // Two hours of the model cost 20, of which the tenant bears three quarters. The L4 cost 2.
        assertThat(credits.apply(billing("terms: {}")
                        .withTokens(TokenPolicy.outputOnly())
                        .withPolicy(outage)
                        .invoices(SERVING)))
                .containsExactly(usd("-15"), usd("-7"));
        // One H100 is committed at 2.00, and three more and the L4 are at half price.
        assertThat(credits.apply(
                        billing("terms: {rules: [{factor: 0.5}], commitments: [{model: H100, gpus: 1, perHour: 2}]}")
                                .withPolicy(outage.with(Credit.of("Goodwill", "serving", "USD 100", "2026-09-01")))
                                .invoices(SERVING)))
                .containsExactly(usd("-112.50"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "Unit price (USD)|0.05|50",
                "price per unit|0.05|50",
                "unit_price,currency|5,usd|5000",
                "unit_price,currency|5,JPY|",
                "rate (EUR)|0.05|",
                "amount|70.5|"
            })
    void noPriceOrCurrencyOfOtherUseIsIgnored(String columns, String cells, String amount) {
        Supplier<Money> charged = () -> billing("terms: {prices: [{item: storage, perUnit: 0.02}]}")
                .withOtherUse(
                        OtherUse.parse("payer,date,quantity,item," + columns + "\nads,2026-09,1000,storage," + cells))
                .invoices(held(SEPTEMBER))
                .total();

        if (amount == null) {
            assertThatThrownBy(charged::get).hasMessageMatching(".*(rate card's currency|would not be read).*");
        } else {
            assertThat(charged.get()).isEqualTo(usd(amount));
        }
    }

    @Test
    void aPriceListGivesALineForEachKindOfToken() {
        Invoices invoices = billing("terms: {}")
                .withTokens(TokenPolicy.outputOnly()
                        .withPrices(TokenPrices.parse(
                                "{currency: USD, models: [{model: chat, input: 1, cached: 0.1, output: 4}]}")))
                .invoices(SERVING);

        assertThat(lines(invoices.of("ads"))).containsExactly("4 x 1.00 = 4.00", "1 x 0.10 = 0.10", "3 x 4.00 = 12.00");
        assertThat(invoices.of("serving").total()).isEqualTo(usd("10"));
    }

    @Test
    void aPodsRequestsCountOnceAndUnknownOnesStopTheClose(@TempDir Path books) {
        Invoices invoices = billing("terms: {prices: [{item: cpu, perUnit: 0.05}, {item: memory, perUnit: 0.01}]}")
                .invoices(usage(SEPTEMBER, """
            start,end,model,gpus,team,pod,requested_cpu,requested_memory
            2026-09-01,2026-09-01T10:00,L4,2.5,a,one,8,34359738368
            2026-09-01,2026-09-01T10:00,L4,1,b,two,,
            """));

        assertThat(lines(invoices.of("a")))
                .containsExactly("25 x 1.00 = 25.00", "80 x 0.05 = 4.00", "320 x 0.01 = 3.20");
        assertThat(invoices.of("b").notes()).contains("CPU that some pods requested is not known, and is not charged.");
        assertThatThrownBy(() -> InvoiceBook.at(books).close(invoices)).hasMessageContaining("allowUnsized");
        assertThat(StatementFolder.at(books).periods()).isEmpty();
        assertThat(InvoiceBook.at(books)
                        .close(invoices, invoices.chargeback().allowUnsized())
                        .all())
                .hasSize(2);
    }

    @Test
    void otherUseIsChargedInThePeriodOfItsDate() {
        Ledger ledger = held(SEPTEMBER, "2026-09-01,2026-09-02,L4,1,ads");
        Billing billing = billing("terms: {prices: [{item: storage, unit: GB-months, perUnit: 0.02}]}");
        OtherUse use =
                OtherUse.parse("""
            Storage report
            Team;Month;Item;Quantity;Unit;Unit price
            Ads;2026-09;Storage;1200,5;GB-month;
            ads;2026-10;storage;999;;
            """).with("ads", "2026-09-30", "Support", new BigDecimal("1.5"), "hours", usd("120"));

        assertThat(lines(billing.withOtherUse(use).invoices(ledger).of("ads")))
                .containsExactly("24 x 1.00 = 24.00", "1200.5 x 0.02 = 24.01", "1.5 x 120.00 = 180.00");
        assertThatThrownBy(() -> billing.withOtherUse(use.with("ads", "2026-09", "egress", BigDecimal.ONE))
                        .invoices(ledger))
                .hasMessageContaining("no price for \"egress\"");
        assertThatThrownBy(() -> billing.withOtherUse(
                                OtherUse.parse("payer,date,item,quantity,unit\nads,2026-09-01,storage,1,TB-months"))
                        .invoices(ledger))
                .hasMessageContaining("Use one unit");
    }

    @Test
    void thePageBudgetsChangeAndGaugesAgreeWithTheInvoice() {
        Function<Window, Ledger> fleet = month -> Fixture.withCards(4, "L4")
                .during(month)
                .team("ads")
                .holds(1)
                .team("maps")
                .holds(1)
                .ledger();
        Ledger ledger = fleet.apply(SEPTEMBER);
        Billing billing = billing("terms: {markup: 0.1, tax: {rate: 0.25}}")
                .withPolicy(CostPolicy.standard().withUnallocated(Sharing.evenly()));
        Invoices invoices = billing.invoices(ledger);
        SimpleMeterRegistry registry = new SimpleMeterRegistry();

        // 720 held and 720 passed on, with 10% and then 25%.
        assertThat(invoices.of("ads").total()).isEqualTo(usd("1980"));
        assertThat(Report.of(Review.of(ledger, RATES))
                        .where("team", "ads")
                        .withBilling(billing)
                        .toHtml())
                .contains(">1,980.00<", ">1,440.00<")
                .doesNotContain("maps");
        assertThat(BudgetReport.of(
                                ledger.where("team", "ads"), billing, SEPTEMBER, List.of(Budget.of("ads", "USD 5000")))
                        .lines()
                        .get(0)
                        .spent())
                .isEqualByComparingTo("1980");
        assertThat(CostChange.between(billing.invoices(fleet.apply(Window.month("2026-08"))), invoices)
                        .line("ads"))
                .extracting(ChangeLine::before, ChangeLine::after, ChangeLine::volume, ChangeLine::other)
                .containsExactly(usd("2046"), usd("1980"), usd("-24"), usd("-42"));
        try (GpuMetrics metrics = GpuMetrics.standard()) {
            metrics.bindTo(registry);
            metrics.publish(invoices);
            assertThat(registry.get("gpuaas.team.charged")
                            .tag("team", "ads")
                            .gauge()
                            .value())
                    .isEqualTo(1980);
        }
    }

    @Test
    void aForecastFillsTheMinimumBeforeItAddsToIt() {
        Ledger tenDays = held(Window.parse("2026-09-01", "2026-09-11"), "2026-09-01,2026-09-11,L4,1,ads");
        BudgetLine line = BudgetReport.of(
                        tenDays, billing("terms: {minimum: 500}"), SEPTEMBER, List.of(Budget.of("ads", "USD 600")))
                .lines()
                .get(0);

        assertThat(List.of(line.spent(), line.burnPerDay(), line.forecast()))
                .map(BigDecimal::intValueExact)
                .containsExactly(500, 24, 720);
        assertThat(line.runsOut()).contains(LocalDate.of(2026, 9, 25));
    }
}
