package io.gpuaas.embedding;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.meter.Meter;
import io.gpuaas.cli.demo.ReferenceMonth;
import io.gpuaas.cost.books.Chargeback;
import io.gpuaas.cost.books.ClosedStatement;
import io.gpuaas.cost.budget.Budget;
import io.gpuaas.cost.budget.BudgetReport;
import io.gpuaas.cost.contract.Contracts;
import io.gpuaas.cost.invoice.Billing;
import io.gpuaas.cost.invoice.InvoiceBook;
import io.gpuaas.cost.invoice.Invoices;
import io.gpuaas.cost.policy.CostPolicy;
import io.gpuaas.cost.policy.SharedCost;
import io.gpuaas.cost.policy.Sharing;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.cost.review.Review;
import io.gpuaas.cost.statement.Statement;
import io.gpuaas.cost.token.TokenStatement;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.quantity.Tokens;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Results under a host's plain mappers, and against the published schemas. */
class ResultsAsDataTest {
    private static final ObjectMapper TWO = new ObjectMapper();
    private static final tools.jackson.databind.ObjectMapper THREE = new tools.jackson.databind.ObjectMapper();
    private static final Review REVIEW = ReferenceMonth.review();
    private static final Ledger LEDGER = Meter.standard()
            .read(new ReferenceMonth(), ReferenceMonth.WINDOW)
            .merge(Ledger.builder(ReferenceMonth.WINDOW)
                    .tokens("m", "acme", ReferenceMonth.WINDOW, Tokens.of(9, 9))
                    .build());
    private static final Statement BILL = Statement.of(LEDGER, ReferenceMonth.RATES, "team");
    private static final Chargeback CHARGEBACK = Chargeback.of(
                    LEDGER,
                    ReferenceMonth.RATES,
                    CostPolicy.standard()
                            .withUnallocated(Sharing.byGpuHours())
                            .with(SharedCost.perMonth("Storage", "USD 100", Sharing.evenly())))
            .withClock(Clock.fixed(Instant.parse("2030-01-01T00:00:00Z"), ZoneOffset.UTC));

    private static final Invoices INVOICES =
            Billing.of(ReferenceMonth.RATES, ReferenceMonth.CONTRACTS).invoices(LEDGER);

    @TempDir
    static Path books;

    static Stream<Arguments> results() {
        ClosedStatement closed = ClosedStatement.of(CHARGEBACK);
        Chargeback later = Chargeback.of(LEDGER, RateCard.flat("USD 3"), CostPolicy.standard())
                .withClock(Clock.fixed(Instant.parse("2030-01-01T00:00:00Z"), ZoneOffset.UTC));
        return Stream.of(
                Arguments.of("statement", BILL),
                Arguments.of("chargeback", CHARGEBACK),
                Arguments.of("closed-statement", closed),
                Arguments.of("closed-statement", closed.correct(later, "Price").orElseThrow()),
                Arguments.of("payer-statement", closed.forPayer("dev")),
                Arguments.of("payer-line", CHARGEBACK.line("dev")),
                Arguments.of("token-statement", TokenStatement.of(LEDGER, ReferenceMonth.RATES)),
                Arguments.of("review", REVIEW),
                Arguments.of("invoices", INVOICES),
                Arguments.of("invoice", INVOICES.of("dev")),
                Arguments.of("issued-invoices", InvoiceBook.at(books).close(INVOICES)),
                Arguments.of(
                        "finding",
                        Finding.of(Finding.Code.NO_CARDS, "A \"b\".", "C.")
                                .withGpuHours(new BigDecimal("0.000000001"))),
                Arguments.of("money", Money.parse("USD 12345678901234567.10")),
                Arguments.of("gpu-time", GpuTime.ofHours(1000)));
    }

    private static JsonNode tree(String json) throws IOException {
        return new ObjectMapper()
                .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
                .readTree(json);
    }

    private static void assertSerialises(JsonResult result) throws IOException {
        JsonNode own = tree(result.toJson());
        assertThat(own.isEmpty()).as("%s is empty", result.getClass()).isFalse();
        assertThat(tree(TWO.writeValueAsString(Map.of("a", List.of(result)))).at("/a/0"))
                .isEqualTo(own);
        assertThat(tree(THREE.writeValueAsString(result))).isEqualTo(own);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("results")
    void eachIsItsOwnJsonAndFitsItsSchema(String name, JsonResult result) throws IOException {
        assertSerialises(result);
        Schema schema = SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
                .getSchema(SchemaLocation.of("classpath:META-INF/gpuaas/schemas/" + name + ".schema.json"));
        ObjectNode json = (ObjectNode) tree(result.toJson());
        assertThat(schema.validate(json)).isEmpty();
        assertThat(schema.validate(json.deepCopy().without(List.of("currency", "cost", "gpuHours", "code", "advice"))))
                .isNotEmpty();
    }

    @Test
    void aLineIsTheSameAloneAsInItsStatement() throws IOException {
        TokenStatement tokens = TokenStatement.of(LEDGER, ReferenceMonth.RATES);
        assertThat(tree(THREE.writeValueAsString(BILL.lines())))
                .isNotEmpty()
                .isEqualTo(tree(BILL.toJson()).get("lines"));
        assertThat(tree(TWO.writeValueAsString(CHARGEBACK.lines())))
                .isNotEmpty()
                .isEqualTo(tree(CHARGEBACK.toJson()).at("/chargeback/lines"));
        assertThat(tree(TWO.writeValueAsString(tokens.models())))
                .isNotEmpty()
                .isEqualTo(tree(tokens.toJson()).get("models"));
    }

    @Test
    void soAreTheOtherParts() throws IOException {
        BudgetReport budgets = BudgetReport.of(
                LEDGER,
                ReferenceMonth.RATES,
                CostPolicy.standard(),
                ReferenceMonth.WINDOW,
                List.of(Budget.of("dev", "USD 100")));
        for (List<? extends JsonResult> parts : List.<List<? extends JsonResult>>of(
                List.of(
                        LEDGER,
                        BILL.usage(),
                        BILL.window(),
                        budgets,
                        REVIEW.advice().before()),
                BILL.line("dev").charges(),
                LEDGER.holdings().limit(3).toList(),
                budgets.lines(),
                List.of(INVOICES.margins(), INVOICES.margins().total(), INVOICES.versus(Contracts.none())),
                INVOICES.cheapestCommitments(),
                INVOICES.of("serving").lines(),
                INVOICES.of("serving").commitments(),
                INVOICES.of("dev").grants(),
                REVIEW.explanation().causes(),
                REVIEW.advice().changes(),
                REVIEW.scorecard().lines(),
                REVIEW.training().jobs())) {
            assertThat(parts).isNotEmpty();
            for (JsonResult part : parts) {
                assertSerialises(part);
            }
        }
        assertThat(tree(THREE.writeValueAsString(LEDGER.by("team")))
                        .at("/team=dev/allocated/gpuHours")
                        .decimalValue())
                .isEqualByComparingTo(BILL.line("dev").gpuTime().hours());
    }

    @Test
    void moneyAndTimeAreReadBackExactly() throws IOException {
        Money money = Money.parse("EUR 12345678901234567.10");
        assertThat(TWO.writeValueAsString(money)).isEqualTo("{\"currency\":\"EUR\",\"amount\":12345678901234567.10}");
        assertThat(List.of(TWO.readValue(money.toJson(), Money.class), THREE.readValue(money.toJson(), Money.class)))
                .containsOnly(money);
        assertThat(THREE.readValue("{\"gpuHours\":2}", GpuTime.class)).isEqualTo(GpuTime.ofHours(2));
    }
}
