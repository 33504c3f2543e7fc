package io.gpuaas.cost.invoice;

import static io.gpuaas.cost.invoice.Given.RATES;
import static io.gpuaas.cost.invoice.Given.SEPTEMBER;
import static io.gpuaas.cost.invoice.Given.billing;
import static io.gpuaas.cost.invoice.Given.held;
import static io.gpuaas.cost.invoice.Given.usd;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.OwnershipMap;
import io.gpuaas.cost.books.StatementFolder;
import io.gpuaas.cost.budget.Budget;
import io.gpuaas.cost.budget.BudgetReport;
import io.gpuaas.cost.policy.CostPolicy;
import io.gpuaas.cost.statement.Statement;
import io.gpuaas.model.time.Window;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ParentsTest {
    private static final Ledger LEDGER = held(
                    SEPTEMBER,
                    "2026-09-01,2026-09-11,L4,1,ads",
                    "2026-09-01,2026-09-11,L4,3,maps",
                    "2026-09-01,2026-09-11,L4,2,labs")
            .withOwners(
                    OwnershipMap.parse(
                            "team,department,organisation\nads,sales,acme\nmaps,sales,acme\nidle,sales,acme\nlabs,research,acme\n"));
    private static final Billing BILLING = billing("""
        contracts:
          - {payer: acme, level: organisation, commitments: [{model: L4, gpus: 1, perHour: 0.5}]}
          - {payer: sales, level: department, commitments: [{model: L4, gpus: 2, perHour: 0.5}], prepaid: [{amount: 590, from: 2026-09-01}]}
          - {payer: idle, minimum: 100}
        """);
    private static final Invoices INVOICES = BILLING.invoices(LEDGER);

    @Test
    void theNearestParentCoversFirstAndItsGrantPaysEachTheSameShare() {
        // Sales covers half of its 4 cards, and acme a quarter of the 4 that are left in all.
        assertThat(INVOICES.all())
                .map(it ->
                        it.payer() + " " + it.total().amount() + " " + it.due().amount())
                .containsExactly(
                        "ads 90.00 45.00",
                        "idle 100.00 50.00",
                        "labs 360.00 360.00",
                        "maps 270.00 135.00",
                        "sales 720.00 360.00",
                        "acme 360.00 360.00");
        assertThat(INVOICES.find("department", "sales")
                        .orElseThrow()
                        .grants()
                        .get(0)
                        .used())
                .isEqualTo(usd("590"));
        assertThat(INVOICES.of("ads").toJson()
                        + INVOICES.of("ads").toHtml()
                        + INVOICES.of("ads").toFocus())
                .doesNotContain("sales", "acme", "maps", "590");
    }

    @Test
    void allRollsUpToAnyLevelWithThePayersThatHeldNothing() {
        assertThat(INVOICES.margins("department").lines())
                .map(it -> it.name() + " " + it.revenue().amount())
                .containsExactly(" 360.00", "research 360.00", "sales 1180.00");
        assertThat(INVOICES.margins("organisation").lines())
                .map(MarginLine::revenue)
                .containsExactly(usd("1900"));
        assertThat(Statement.of(LEDGER, RATES, "department").line("sales").cost())
                .isEqualTo(usd("960"));
        List<Budget> budgets =
                List.of(Budget.of("sales", "USD 2000").withLevel("department"), Budget.of("ads", "USD 100"));
        assertThat(BudgetReport.of(LEDGER, BILLING, SEPTEMBER, budgets).lines())
                .map(it -> it.spent().intValueExact())
                .containsExactly(1180, 90);
        assertThat(BudgetReport.of(LEDGER, RATES, CostPolicy.standard(), SEPTEMBER, budgets)
                        .lines())
                .map(it -> it.spent().intValueExact())
                .containsExactly(960, 240);
    }

    @Test
    void otherUseOfAParentIsOnItsOwnInvoice() {
        Invoices invoices = BILLING.withOtherUse(
                        OtherUse.parse("payer,date,item,quantity,unit_price\nAcme,2026-09,support,2,50"))
                .invoices(LEDGER);

        assertThat(invoices.all()).hasSameSizeAs(INVOICES.all());
        assertThat(invoices.find("organisation", "acme").orElseThrow().total()).isEqualTo(usd("460"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{payer: sales, markup: 0.1}",
                "{payer: sales, level: divison}",
                "{payer: ads, commitments: [{model: L5, gpus: 1, perHour: 1}]}"
            })
    void aContractThatIsPlainlyWrongIsNotIssued(String contract, @TempDir Path books) {
        assertThatThrownBy(() -> InvoiceBook.at(books)
                        .close(billing("contracts: [" + contract + "]").invoices(LEDGER)))
                .hasMessageEndingWith("Nothing was written.");
        assertThat(StatementFolder.at(books).periods()).isEmpty();
    }

    @Test
    void aGrantIsNotSpentAgainUnderAnotherSpellingOrPayer(@TempDir Path books) {
        Ledger october = held(Window.month("2026-10"), "2026-10-01,2026-10-02,L4,1,ads")
                .withOwners(OwnershipMap.parse("team,department\nads,sales"));
        Function<String, Billing> of =
                holder -> billing("contracts: [{" + holder + ", prepaid: [{amount: 400, from: 2026-09-01}]}]");
        InvoiceBook book = InvoiceBook.at(books);
        book.close(of.apply("payer: sales, level: department").invoices(LEDGER));

        assertThatThrownBy(() -> book.close(of.apply("payer: ads").invoices(october)))
                .hasMessageContaining("spent from the start");
        assertThat(book.close(of.apply("payer: sales, level: Department").invoices(october))
                        .find("ads")
                        .orElseThrow()
                        .due())
                .isEqualTo(usd("24"));
    }

    @Test
    void aNarrowedLedgerGivesTheSameInvoicesAndNothingOfOthers() {
        Invoices ads = BILLING.invoices(LEDGER.where("team", "ads"));

        assertThat(ads.all()).containsExactly(INVOICES.of("ads"));
        assertThat(ads.toJson() + ads.toTable()).doesNotContain("maps", "idle.", "sales", "margin");
        assertThat(BILLING.invoices(LEDGER.where("department", "sales")).all())
                .map(Invoice::payer)
                .containsExactly("ads", "idle", "maps", "sales");
        assertThatThrownBy(() -> BILLING.invoices(LEDGER.where("day", "2026-09-01")))
                .hasMessageContaining("all that a payer used");
    }
}
