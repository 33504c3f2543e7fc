package io.gpuaas.cost.invoice;

import static io.gpuaas.cost.invoice.Given.usage;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.gpuaas.allocation.io.Json;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.contract.Contracts;
import io.gpuaas.cost.rate.Rate;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.cost.statement.Statement;
import io.gpuaas.model.time.Window;
import java.math.BigDecimal;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class InvoiceProperties {
    private static final Window DAYS = Window.parse("2026-10-24", "2026-10-27", RandomContracts.ZONE);
    private static final RateCard PRICES = RateCard.of(Rate.of("H100", "USD 2.50"), Rate.of("L4", "USD 1.25"));

    private static Invoices invoicesOf(RandomContracts given) {
        return Billing.of(PRICES, Contracts.parse(given.contracts())).invoices(usage(DAYS, given.usage()));
    }

    @Property(tries = 60, seed = "20")
    void theyEqualAMinuteByMinuteCalculationToTheCent(@ForAll long seed) {
        RandomContracts given = new RandomContracts(seed);
        MinuteByMinute expected = new MinuteByMinute(given);
        Invoices invoices = invoicesOf(given);

        for (String team : RandomContracts.TEAMS) {
            Invoice it = invoices.of(team);
            assertThat(new MinuteByMinute.Sums(
                            it.subtotal().amount(),
                            it.total().amount(),
                            it.due().amount(),
                            it.prepaidLeft().amount()))
                    .as(it.toTable())
                    .isEqualTo(expected.of(team));
        }
        assertThat(invoices.find("department", "dep").orElseThrow().total().amount())
                .isEqualTo(expected.ofGpus("dep"));
    }

    @Property(tries = 40, seed = "21")
    void termsChangeNoStatementAndLoseNoHourOrCent(@ForAll long seed) {
        RandomContracts given = new RandomContracts(seed);
        Invoices invoices = invoicesOf(given);
        Statement bill = Statement.of(usage(DAYS, given.usage()), PRICES, "team");

        assertThat(invoices.chargeback().statement().toJson()).isEqualTo(bill.toJson());
        for (String team : RandomContracts.TEAMS) {
            Invoice it = invoices.of(team);
            assertThat(it.due().amount()).isNotNegative();
            assertThat(Sums.total(
                            it.grants(),
                            grant -> grant.used()
                                    .plus(grant.left())
                                    .plus(grant.lapsed())
                                    .amount()))
                    .isEqualByComparingTo(Sums.total(given.terms.get(team).grants(), RandomContracts.Prepaid::amount));
            assertThat(Sums.total(it.lines(), line -> Sums.total(line.byPod().values(), hours -> hours)))
                    .isCloseTo(
                            bill.findLine(team)
                                    .map(line -> line.gpuTime().hours())
                                    .orElse(BigDecimal.ZERO),
                            within(new BigDecimal("1e-7")));
            assertThat(it.lines())
                    .allSatisfy(line -> assertThat(line.amount().amount())
                            .isCloseTo(
                                    line.unitPrice().times(line.quantity()).amount(),
                                    within(new BigDecimal("0.005001"))));
            assertThat(InvoiceJson.read(Json.readOwnJson(it.toJson()), DAYS).toHtml())
                    .isEqualTo(it.toHtml());
        }
    }

    @Property(tries = 40, seed = "22")
    void withNoTermsTheySumToWhatWasBilled(@ForAll long seed) {
        Ledger ledger = usage(DAYS, new RandomContracts(seed).usage());
        // At these prices a quarter of a card costs whole cents a minute, so nothing is rounded.
        RateCard whole = RateCard.of(Rate.of("H100", "USD 4.80"), Rate.of("L4", "USD 2.40"));
        Invoices rounded = Billing.of(PRICES, Contracts.none()).invoices(ledger);

        assertThat(Billing.of(whole, Contracts.none()).invoices(ledger).total())
                .isEqualTo(Statement.of(ledger, whole).billedCost());
        assertThat(rounded.total().amount())
                .isCloseTo(
                        Statement.of(ledger, PRICES).billedCost().amount(),
                        within(BigDecimal.valueOf(
                                5L
                                        * (1
                                                + rounded.all().stream()
                                                        .mapToInt(
                                                                it -> it.lines().size())
                                                        .sum()),
                                3)));
    }
}
