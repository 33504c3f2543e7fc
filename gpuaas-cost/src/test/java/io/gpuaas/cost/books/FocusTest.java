package io.gpuaas.cost.books;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuaas.cost.contract.Commitment;
import io.gpuaas.cost.contract.Contracts;
import io.gpuaas.cost.contract.Grant;
import io.gpuaas.cost.contract.PriceRule;
import io.gpuaas.cost.contract.Terms;
import io.gpuaas.cost.fixture.Fixture;
import io.gpuaas.cost.invoice.InvoiceBook;
import io.gpuaas.cost.invoice.Invoices;
import io.gpuaas.cost.policy.CostPolicy;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.time.Window;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** DuckDB reads each export, and looks for rows that break a rule of FOCUS 1.2. */
@Tag("slow")
class FocusTest {
    private static final String NEVER_NULL =
            "BilledCost EffectiveCost ListCost ContractedCost BillingAccountId BillingCurrency BillingPeriodStart"
                    + " BillingPeriodEnd ChargePeriodStart ChargePeriodEnd ChargeCategory InvoiceIssuerName ProviderName PublisherName ServiceCategory ServiceName ChargeFrequency";
    private static final String PRESENT =
            "BillingAccountName ChargeClass ChargeDescription PricingQuantity PricingUnit ConsumedQuantity ConsumedUnit"
                    + " ListUnitPrice SkuId SkuPriceId ResourceId ResourceName ResourceType SubAccountId SubAccountName Tags InvoiceId ServiceSubcategory";
    private static final String NUMBERS =
            "BilledCost EffectiveCost ListCost ContractedCost PricingQuantity ConsumedQuantity ListUnitPrice ContractedUnitPrice";
    private static final String TIMES = "BillingPeriodStart BillingPeriodEnd ChargePeriodStart ChargePeriodEnd";
    private static final List<String> RULES = Stream.of(
                    each(NEVER_NULL, "# IS NOT NULL"),
                    each(
                            NEVER_NULL + " " + PRESENT,
                            "# IS NULL OR lower(trim(#)) NOT IN ('', 'null', 'none', '(none)', 'n/a')"),
                    each(NUMBERS, "# IS NULL OR # SIMILAR TO '-?[0-9]+([.][0-9]+)?'"),
                    each(TIMES, "# SIMILAR TO '[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}Z'"),
                    each(
                            "PricingQuantity ListUnitPrice SkuId SkuPriceId PricingCategory",
                            "# IS NOT NULL OR ChargeClass IS NOT NULL OR ChargeCategory NOT IN ('Usage', 'Purchase')"),
                    each(
                            "Pricing Consumed",
                            "(#Unit IS NULL) = (#Quantity IS NULL) AND coalesce(#Unit SIMILAR TO '[A-Z][A-Za-z]*-Hours', true)"),
                    each(
                            "List Contracted",
                            "#UnitPrice IS NULL OR ChargeClass IS NOT NULL OR #UnitPrice::DECIMAL(18, 6) * PricingQuantity::DECIMAL(20, 9) = #Cost::DECIMAL(38, 15)"),
                    each("Effective List Contracted", "ChargeCategory <> 'Credit' OR #Cost = BilledCost"),
                    Stream.of(
                            "ChargeCategory IN ('Usage', 'Purchase', 'Tax', 'Credit', 'Adjustment')",
                            "ChargeClass IS NULL OR ChargeClass = 'Correction'",
                            "ChargeFrequency IN ('One-Time', 'Recurring', 'Usage-Based') AND (ChargeFrequency <> 'Usage-Based' OR ChargeCategory <> 'Purchase')",
                            "PricingCategory IS NULL OR PricingCategory IN ('Standard', 'Dynamic', 'Committed', 'Other')",
                            "ServiceCategory = 'AI and Machine Learning' AND ServiceSubcategory IN ('AI Platforms', 'Generative AI', 'Machine Learning')",
                            "ListUnitPrice IS NULL OR ListUnitPrice::DOUBLE >= 0",
                            "ConsumedQuantity IS NULL OR ChargeCategory = 'Usage'",
                            "(ResourceType IS NULL) = (ResourceId IS NULL)",
                            "BillingCurrency SIMILAR TO '[A-Z]{3}'",
                            "BillingPeriodStart <= ChargePeriodStart AND ChargePeriodStart < ChargePeriodEnd AND ChargePeriodEnd <= BillingPeriodEnd",
                            "Tags IS NULL OR (json_type(Tags) = 'OBJECT' AND list_unique(json_keys(Tags)) = len(json_keys(Tags)) AND NOT list_has_any(json_type(Tags, '$.*'), ['OBJECT', 'ARRAY']))"))
            .flatMap(it -> it)
            .toList();

    @TempDir
    Path folder;

    private Connection duckdb;

    private static Stream<String> each(String columns, String rule) {
        return Stream.of(columns.split(" ", -1)).map(column -> rule.replace("#", column));
    }

    @BeforeEach
    void open() throws SQLException {
        duckdb = DriverManager.getConnection("jdbc:duckdb:");
    }

    @AfterEach
    void close() throws SQLException {
        duckdb.close();
    }

    private List<String> select(String what, String csv) throws SQLException, IOException {
        Path file = Files.writeString(folder.resolve("focus.csv"), csv);
        List<String> values = new ArrayList<>();
        try (PreparedStatement query = duckdb.prepareStatement(
                "SELECT " + what
                        + " FROM read_csv(?, header = true, delim = ',', quote = '\"', escape = '\"', all_varchar = true, allow_quoted_nulls = false)")) {
            query.setString(1, file.toString());
            try (ResultSet rows = query.executeQuery()) {
                while (rows.next()) {
                    values.add(rows.getString(1));
                }
            }
        }
        return values;
    }

    private List<String> broken(String csv) throws SQLException, IOException {
        String checks = RULES.stream()
                .map(rule -> "CASE WHEN " + rule + " THEN NULL ELSE $$" + rule + "$$ END")
                .collect(Collectors.joining(", "));
        return select("DISTINCT unnest([" + checks + "])", csv).stream()
                .filter(Objects::nonNull)
                .toList();
    }

    private void assertSound(String csv, Money total) throws SQLException, IOException {
        assertThat(broken(csv)).isEmpty();
        assertThat(csv.lines().findFirst().orElseThrow()).matches("([A-Z][A-Za-z]+,)+(x_[A-Z][A-Za-z]+,?)+");
        assertThat(new BigDecimal(select("sum(BilledCost::DECIMAL(38, 9))", csv).get(0)))
                .isEqualByComparingTo(total.amount());
    }

    @Test
    void invoicesKeepEveryRuleAndSpreadACommitmentOverItsHours() throws SQLException, IOException {
        Fixture fleet = Fixture.withCards(12, "H100")
                .during(Window.month("2026-09"))
                .team("search")
                .holds(12)
                .forHours(100);
        Function<Double, Invoices> at = factor -> fleet.invoices(
                RateCard.flat("USD 2.50"),
                Contracts.of(Terms.none()
                        .with(PriceRule.of("Agreed", factor))
                        .with(Commitment.of("H100", 8, "USD 2"))
                        .withTax("VAT", 0.1)
                        .withMarkup(0.5)
                        .with(Grant.of("USD 1000"))));
        String csv = at.apply(0.8).toFocus();
        InvoiceBook.at(folder).close(at.apply(0.8));
        String correction = InvoiceBook.at(folder)
                .correct(at.apply(0.4), "Price")
                .orElseThrow()
                .toFocus();

        assertThat(select(
                        "concat_ws(' ', ChargeCategory, PricingCategory, CommitmentDiscountStatus, CommitmentDiscountQuantity, ListCost, ContractedCost, BilledCost, EffectiveCost)",
                        csv))
                .containsExactly(
                        "Purchase Standard 5760 11520.00 11520.00 11520.00 0",
                        "Usage Committed Used 800 2000.00 1600.00 0.00 1600.00",
                        "Usage Standard 1000.00 800.00 800.00 800.00",
                        "Adjustment 6160.00 6160.00 6160.00 6160.00",
                        "Usage Committed Unused 4960 9920.00 9920.00 0.00 9920.00",
                        "Tax 1848.00 1848.00 1848.00 1848.00",
                        "Credit -1000.00 -1000.00 -1000.00 -1000.00");
        assertSound(csv, Money.parse("USD 19328"));
        assertSound(correction, Money.parse("USD -660"));
        assertThat(select("sum(EffectiveCost::DECIMAL(18, 2))", correction)).containsExactly("-660.00");
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 22, 333, 4444, 55555, 666666, 7777777, 88888888})
    void billsStatementsAndCorrectionsKeepEveryRule(long seed) throws SQLException, IOException {
        List<RandomBooks.Inputs> inputs = RandomBooks.sample(RandomBooks.revisions(2), seed);
        String[] by = RandomBooks.sample(RandomBooks.groupings(), seed);
        Chargeback plain = Chargeback.of(inputs.get(0).ledger(), inputs.get(0).rates(), CostPolicy.standard(), by);
        Chargeback shared = inputs.get(1).chargeback(by);
        ClosedStatement issued = ClosedStatement.of(plain);
        ClosedStatement correction = issued.correct(shared, "Late data").orElseThrow();

        assertSound(plain.toFocus(), plain.statement().assetCost().orElseThrow());
        assertSound(shared.toFocus(), shared.total());
        assertSound(issued.toFocus(), plain.total());
        assertSound(correction.toFocus(), shared.total().minus(plain.total()));
        assertThat(select("DISTINCT concat(InvoiceId, ChargeClass)", issued.toFocus()))
                .containsExactly(issued.id());
        assertThat(select("DISTINCT concat(InvoiceId, ChargeClass)", correction.toFocus()))
                .containsExactly(correction.id() + "Correction");
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 22, 333, 4444, 55555, 666666})
    void eachSubAccountSumsToItsLine(long seed) throws SQLException, IOException {
        Chargeback chargeback = RandomBooks.sample(RandomBooks.inputs(), seed).chargeback();

        for (PayerLine line : chargeback.lines()) {
            String sum = "sum(BilledCost::DECIMAL(38, 9)) FILTER (SubAccountId = '"
                    + line.key().get("team").orElseThrow() + "')";
            assertThat(new BigDecimal(select(sum, chargeback.toFocus()).get(0)))
                    .isEqualByComparingTo(line.cost().amount());
        }
    }

    @Test
    void usersTextStaysTextAndTheRulesCanFail() throws SQLException, IOException {
        String team = "=cmd|\"x\";@a,\nb";
        Chargeback chargeback = Chargeback.of(
                Fixture.withCards(1, "L4").team(team).holds(1).forHours(1).ledger(),
                RateCard.flat("USD 2"),
                CostPolicy.standard());
        String csv = chargeback.toFocus("+acct", "-issuer");

        assertThat(select("Tags ->> 'team'", csv)).containsExactly(team);
        assertThat(select("concat(left(SubAccountId, 2), BillingAccountId, InvoiceIssuerName)", csv))
                .containsExactly("'='+acct'-issuer");
        assertThat(chargeback.toCsv()).contains("\"'=cmd");
        assertThat(broken(csv.replace("Usage,", "Use,").replace("2.00", "2E+0")))
                .hasSizeGreaterThan(2);
    }
}
