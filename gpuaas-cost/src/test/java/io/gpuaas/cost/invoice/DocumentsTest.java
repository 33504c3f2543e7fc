package io.gpuaas.cost.invoice;

import static io.gpuaas.cost.invoice.Given.RATES;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuaas.cost.contract.Commitment;
import io.gpuaas.cost.contract.Contracts;
import io.gpuaas.cost.contract.Grant;
import io.gpuaas.cost.contract.Party;
import io.gpuaas.cost.contract.PriceRule;
import io.gpuaas.cost.contract.Terms;
import io.gpuaas.cost.fixture.Fixture;
import io.gpuaas.cost.policy.CostPolicy;
import io.gpuaas.cost.policy.Sharing;
import java.util.List;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.junit.jupiter.api.Test;

class DocumentsTest {
    private static final String SCRIPT = "<script>alert(1)</script>";
    private static final Invoices INVOICES = Billing.of(
                    RATES,
                    Contracts.of(Terms.none().with(PriceRule.of(SCRIPT, 0.5)).withTax("=2+2", 0.1))
                            .withIssuer(Party.of("@SUM(A1)", SCRIPT))
                            .with(
                                    "=1+1",
                                    Terms.none()
                                            .with(Commitment.of("L4", 1, "USD 0.25"))
                                            .with(Grant.of("USD 5").withName(SCRIPT))))
            .withPolicy(CostPolicy.standard().withUnallocated(Sharing.evenly()))
            .invoices(Fixture.withCards(9, "L4")
                    .team("=1+1")
                    .holds(2)
                    .forHours(40)
                    .atActivity(0.25)
                    .team(SCRIPT)
                    .forHours(10)
                    .team("secret-team")
                    .labelled("pod", "secret-pod")
                    .holds(3)
                    .forHours(37.13)
                    .ledger());

    @Test
    void aPayersDocumentsShowNothingOfAnother() {
        Invoice invoice = INVOICES.of("=1+1");

        assertThat(List.of(
                        invoice.toHtml(),
                        invoice.toCsv(),
                        invoice.toFocus(),
                        invoice.toJson(),
                        invoice.toTable(),
                        invoice.explain()))
                .allSatisfy(it -> assertThat(it)
                        .contains("=1+1")
                        .doesNotContain(
                                "secret",
                                "111.39",
                                INVOICES.of("secret-team").total().amount().toString()));
    }

    @Test
    void namesStayText() {
        Document page = Jsoup.parse(INVOICES.of(SCRIPT).toHtml(List.of(SCRIPT)));

        assertThat(page.select("script, img, link, a")).isEmpty();
        assertThat(page.select(".name").eachText()).containsExactly("@SUM(A1)", SCRIPT);
        assertThat(INVOICES.toCsv() + INVOICES.toFocus())
                .contains("'=1+1", "'=2+2", "'@SUM")
                .doesNotContainPattern("(^|[,\n])\"?[=@]");
    }

    @Test
    void thePageHasTheDaysTheCommitmentAndTheIdleCost() {
        Document page = Jsoup.parse(INVOICES.of("=1+1").toHtml());

        assertThat(page.select("svg title").eachText())
                .containsExactly("2026-01-01: 48.00 GPU-hours", "2026-01-02: 32.00 GPU-hours");
        assertThat(page.text()).contains("1 x L4 40.00 40.00 0.00 100.0% 0.00", "came to USD 60.00", "What to change");
    }
}
