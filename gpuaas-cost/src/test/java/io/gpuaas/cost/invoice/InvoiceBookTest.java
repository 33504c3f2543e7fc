package io.gpuaas.cost.invoice;

import static io.gpuaas.cost.invoice.Given.SEPTEMBER;
import static io.gpuaas.cost.invoice.Given.billing;
import static io.gpuaas.cost.invoice.Given.lines;
import static io.gpuaas.cost.invoice.Given.usd;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.books.StatementFolder;
import io.gpuaas.cost.fixture.Fixture;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.time.Window;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InvoiceBookTest {
    private static final Window OCTOBER = Window.month("2026-10");
    private static final Window NOVEMBER = Window.month("2026-11");
    private static final Billing BILLING =
            billing("contracts: [{payer: lab, prepaid: [{amount: 100, from: 2026-09-01, to: 2026-12-01}]}]");

    @TempDir
    Path folder;

    /** Each team holds an L4 for some hours. */
    private static Ledger hours(Window month, int ads, int lab) {
        return Fixture.withCards(2, "L4")
                .during(month)
                .team("ads")
                .forHours(ads)
                .team("lab")
                .forHours(lab)
                .ledger();
    }

    private InvoiceBook book() {
        return InvoiceBook.at(folder);
    }

    private static List<String> summary(IssuedInvoices issued) {
        return issued.all().stream()
                .map(it -> it.title() + " " + it.payer()
                        + it.corrects().map(first -> " of " + first).orElse("") + ": "
                        + it.total().amount() + ", due " + it.due().amount() + ", refund "
                        + it.refund().amount() + ", left " + it.prepaidLeft().amount())
                .toList();
    }

    @Test
    void numbersHaveNoGapAndAGrantIsSpentOnce() {
        IssuedInvoices september = book().close(BILLING.invoices(hours(SEPTEMBER, 10, 30)));
        IssuedInvoices october = book().close(BILLING.invoices(hours(OCTOBER, 10, 50)));

        assertThat(book().close(BILLING.invoices(hours(SEPTEMBER, 10, 30)))).isEqualTo(september);
        assertThat(summary(october))
                .containsExactly(
                        "Invoice INV-000003 ads: 10.00, due 10.00, refund 0.00, left 0.00",
                        "Invoice INV-000004 lab: 50.00, due 0.00, refund 0.00, left 20.00");
        assertThat(summary(book().correct(BILLING.invoices(hours(SEPTEMBER, 4, 60)), "Late samples")
                        .orElseThrow()))
                .containsExactly(
                        "Credit note INV-000005 ads of INV-000001: -6.00, due 0.00, refund 6.00, left 0.00",
                        "Invoice INV-000006 lab of INV-000002: 30.00, due 10.00, refund 0.00, left 0.00");
        assertThat(book().read(SEPTEMBER).get(1).findings().get(0).message())
                .contains("left of a grant for 2026-10-01");
        assertThat(book().correct(BILLING.invoices(hours(SEPTEMBER, 4, 60)), "Again"))
                .isEmpty();
        assertThat(book().close(BILLING.invoices(hours(NOVEMBER, 1, 5)))
                        .find("lab")
                        .orElseThrow()
                        .due())
                .isEqualTo(usd("5"));
        assertThat(book().read(SEPTEMBER).get(0).toJson()).isEqualTo(september.toJson());
        assertThat(lines(book().find("inv-000005").orElseThrow()))
                .containsExactly("-10 x 1.00 = -10.00", "4 x 1.00 = 4.00");
    }

    @Test
    void whatIsLeftLapsesAndADraftKnowsTheBalanceOnlyFromTheBooks() {
        book().close(BILLING.invoices(hours(SEPTEMBER, 1, 30)));
        Invoices october = BILLING.invoices(hours(OCTOBER, 1, 30));

        assertThat(october.findings()).map(Finding::code).contains(Finding.Code.UNKNOWN_BALANCE);
        assertThat(october.withBalances(book()).findings()).isEmpty();
        assertThat(october.withBalances(book()).of("lab").prepaidLeft()).isEqualTo(usd("40"));
        book().close(october);
        assertThat(book().close(BILLING.invoices(hours(NOVEMBER, 1, 15)))
                        .find("lab")
                        .orElseThrow()
                        .grants())
                .map(Object::toString)
                .containsExactly("Prepaid from 2026-09-01: USD 15.00 used, USD 0.00 left, USD 25.00 lapsed");
    }

    @Test
    void whatWouldChargeTwiceOrRefundByMistakeIsRefused() throws IOException {
        Billing withUse = BILLING.withOtherUse(
                OtherUse.none().with("ads", "2026-09", "Support", BigDecimal.ONE, "hours", usd("9")));
        IssuedInvoices issued = book().close(withUse.invoices(hours(SEPTEMBER, 10, 30)));

        assertThatThrownBy(() -> book().close(withUse.invoices(hours(SEPTEMBER, 11, 30))))
                .hasMessageContaining("give a reason");
        assertThatThrownBy(() -> book().correct(BILLING.invoices(hours(SEPTEMBER, 11, 30)), "Why"))
                .hasMessageContaining("charged other use");
        assertThatThrownBy(() -> StatementFolder.at(folder)
                        .correct(BILLING.invoices(hours(SEPTEMBER, 11, 30)).chargeback(), "Why"))
                .hasMessageContaining("Invoices were issued");
        assertThatThrownBy(() -> book().close(
                                billing("contracts: [{payer: lab, prepaid: [{amount: 100, from: 2026-08-01}]}]")
                                        .invoices(hours(OCTOBER, 1, 1))))
                .hasMessageContaining("the old name");
        assertThat(StatementFolder.at(folder).read(SEPTEMBER)).hasSize(1);
        assertThat(StatementFolder.at(folder).periods()).containsExactly(SEPTEMBER);

        Path file = folder.resolve("invoices-0001-2026-09.json");
        Files.writeString(file, issued.toJson().replace("30.00", "3.00"));
        assertThatThrownBy(() -> book().read(OCTOBER)).hasMessageContaining("was changed");
        Files.delete(file);
        assertThatThrownBy(() -> book().close(BILLING.invoices(hours(OCTOBER, 1, 1))))
                .hasMessageContaining("lacks invoices-0001-2026-09.json");
    }

    @Test
    void aPayerThatIsGoneGetsItsMoneyAndItsGrantBack() {
        Billing forAll = billing("terms: {prepaid: [{amount: 20}]}");
        book().close(forAll.invoices(hours(SEPTEMBER, 10, 30)));

        assertThat(summary(book().correct(
                                forAll.invoices(Fixture.withCards(1, "L4")
                                        .during(SEPTEMBER)
                                        .team("ads")
                                        .forHours(10)
                                        .ledger()),
                                "Not theirs")
                        .orElseThrow()))
                .containsExactly("Credit note INV-000003 lab of INV-000002: -30.00, due 0.00, refund 10.00, left 0.00");
        assertThat(book().close(forAll.invoices(hours(OCTOBER, 30, 30))).all())
                .map(Invoice::due)
                .containsExactly(usd("20"), usd("10"));
    }

    @Test
    void booksOfFormat1Open() throws Exception {
        InvoiceBook book = InvoiceBook.at(
                Path.of(InvoiceBookTest.class.getResource("/invoices/format-1").toURI()));

        assertThat(book.read(SEPTEMBER))
                .flatMap(IssuedInvoices::all)
                .map(it -> it.payer() + " " + it.total().amount())
                .containsExactly(
                        "discovery 1216.18", "ranking 97.58", "research 59.50", "discovery 28.56", "ranking 214.20");
        assertThat(book.find("INV-000001").orElseThrow().toHtml()).contains("Use of your commitment", "1,216.18");
    }
}
