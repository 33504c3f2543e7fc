package io.gpuaas.cost.books;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.meter.Meter;
import io.gpuaas.allocation.meter.Sacct;
import io.gpuaas.cost.fixture.Fixture;
import io.gpuaas.cost.policy.CostPolicy;
import io.gpuaas.cost.policy.Sharing;
import io.gpuaas.cost.rate.Rate;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.time.Window;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CloseTest {
    private static final Ledger TWO_DAYS =
            Fixture.withCards(1, "L4").team("search").holds(1).forHours(48).ledger();
    private static final RateCard FLAT = RateCard.of(Rate.of("L4", "USD 2"));
    private static final RateCard RAISED =
            RateCard.of(Rate.of("L4", "USD 2"), Rate.of("L4", "USD 3").withStart("2026-01-02"));
    private static final String ISSUED = "statement-2026-01-01_2026-01-03.json";

    @TempDir
    Path folder;

    private static Chargeback at(RateCard rates) {
        return Chargeback.of(TWO_DAYS, rates, CostPolicy.standard());
    }

    @Test
    void aPriceChangedBeforeTheCloseIsInTheStatement() {
        assertThat(ClosedStatement.of(at(RAISED)).total()).hasToString("USD 120.00");
    }

    @Test
    void aPriceChangedAfterTheCloseIsACorrection() throws IOException {
        StatementFolder statements = StatementFolder.at(folder);
        ClosedStatement issued = statements.close(at(FLAT));
        byte[] bytes = Files.readAllBytes(folder.resolve(ISSUED));

        assertThatThrownBy(() -> statements.close(at(RAISED))).hasMessageContaining("Nothing was written");
        ClosedStatement correction =
                statements.correct(at(RAISED), "New contract").orElseThrow();

        assertThat(issued.total()).hasToString("USD 96.00");
        assertThat(correction.line("search").cost()).hasToString("USD 24.00");
        assertThat(correction.standingTotal()).hasToString("USD 120.00");
        assertThat(folder.resolve(ISSUED)).hasBinaryContent(bytes);
        assertThat(statements.correct(at(RAISED), "Twice")).isEmpty();
        assertThat(statements.read(TWO_DAYS.window())).containsExactly(issued, correction);
        assertThat(statements.read(TWO_DAYS.window()).get(0).toJson().getBytes(UTF_8))
                .isEqualTo(bytes);
    }

    @Test
    void lateDataIsACorrection() {
        Fixture two = Fixture.withCards(2, "L4").team("search").holds(1).forHours(48);
        ClosedStatement issued = ClosedStatement.of(Chargeback.of(two.ledger(), FLAT, CostPolicy.standard()));
        ClosedStatement correction = issued.correct(
                        Chargeback.of(two.team("ads").holds(1).forHours(5).ledger(), FLAT, CostPolicy.standard()),
                        "Late")
                .orElseThrow();

        assertThat(correction.lines()).singleElement().hasToString("{team=ads}: USD 10.00");
        assertThat(correction.platform().cost()).hasToString("USD -10.00");
    }

    @ParameterizedTest
    @CsvSource({
        "2026-03, Europe/Berlin, 743",
        "2026-10, Europe/Berlin, 745",
        "2026-11, America/New_York, 721",
        "2026-10, Australia/Lord_Howe, 743.5"
    })
    void aMonthHasTheHoursOfItsZone(String month, ZoneId zone, BigDecimal hours) {
        Ledger ledger =
                Fixture.withCards(1, "L4").during(Window.month(month, zone)).ledger();
        ClosedStatement closed =
                ClosedStatement.of(Chargeback.of(ledger, RateCard.flat("USD 1"), CostPolicy.standard()));

        assertThat(closed.id()).isEqualTo("statement-" + month);
        assertThat(closed.total().amount()).isEqualByComparingTo(hours);
    }

    @Test
    void noTimeIsClosedTwice() {
        StatementFolder statements = StatementFolder.at(folder);
        statements.close(at(FLAT));

        assertThatThrownBy(() -> statements.close(Chargeback.of(
                        TWO_DAYS.during(Window.parse("2026-01-02", "2026-01-03")), FLAT, CostPolicy.standard())))
                .hasMessageContaining("billed twice");
        assertThatThrownBy(() -> statements.correct(at(RateCard.flat("EUR 2")), "Euros"))
                .hasMessageContaining("currency");
    }

    @Test
    void oneFolderHasOneZoneAndCurrency() {
        StatementFolder statements = StatementFolder.at(folder);
        statements.close(at(FLAT));
        BiConsumer<String, String> close = (zone, price) -> statements.close(Chargeback.of(
                Fixture.withCards(1, "L4")
                        .during(Window.month("2026-02", ZoneId.of(zone)))
                        .ledger(),
                RateCard.flat(price),
                CostPolicy.standard()));

        assertThatThrownBy(() -> close.accept("Europe/Berlin", "USD 1"))
                .hasMessageContaining("Give that zone and currency");
        assertThatThrownBy(() -> close.accept("UTC", "JPY 1")).hasMessageContaining("Give that zone and currency");
        close.accept("UTC", "USD 1");
        assertThat(statements.periods()).containsExactly(TWO_DAYS.window(), Window.month("2026-02"));
    }

    @Test
    void onlyAWholeFinalLedgerWithTheSamePayerCorrects() {
        ClosedStatement issued = ClosedStatement.of(at(FLAT));
        Ledger running = Meter.standard()
                .read(
                        Sacct.parse(
                                "JobID|Start|End|ElapsedRaw|AllocTRES\n1|2026-01-01T00:00:00|Unknown|60|gres/gpu=1\n"),
                        TWO_DAYS.window());

        assertThatThrownBy(() -> issued.correct(
                        Chargeback.of(TWO_DAYS.where("team", "search"), FLAT, CostPolicy.standard()), "R"))
                .hasMessageContaining("narrowed");
        assertThatThrownBy(() ->
                        issued.correct(Chargeback.of(running, RateCard.flat("USD 2"), CostPolicy.standard()), "R"))
                .hasMessageContaining("provisional");
        assertThatThrownBy(() -> issued.correct(
                        Chargeback.of(TWO_DAYS, FLAT, CostPolicy.standard().withPayer("pod"), "team"), "R"))
                .hasMessageContaining("payer");
    }

    @Test
    void anotherSpellingOfAModelIsNoCorrection() {
        Function<String, Chargeback> chargeback = model -> Chargeback.of(
                Fixture.withCards(2, model).team("a").holds(1).forHours(2).ledger(),
                RateCard.flat("USD 2"),
                CostPolicy.standard().withUnallocated(Sharing.evenly().withinModel()));

        assertThat(ClosedStatement.of(chargeback.apply("NVIDIA L4")).correct(chargeback.apply("NVIDIA-L4"), "R"))
                .isEmpty();
    }

    @Test
    void theLedgersDigestTellsHoldingsAndIdleCardsApartButNotCuts() {
        Fixture card = Fixture.withCards(1, "L4").during(TWO_DAYS.window());
        Fixture middle = card.team("a").holds(1).fromHour(1).forHours(2);

        assertThat(Stream.of(
                                card.andCards(1, "L4"),
                                card.andCards(1, "H100"),
                                middle,
                                card.team("a")
                                        .holds(1)
                                        .forHours(1)
                                        .team("a")
                                        .holds(1)
                                        .fromHour(3)
                                        .forHours(1))
                        .map(it -> LedgerDigest.of(it.ledger())))
                .doesNotHaveDuplicates();
        assertThat(LedgerDigest.of(middle.atActivity(0.5).ledger())).isEqualTo(LedgerDigest.of(middle.ledger()));
    }

    @Test
    void aFileThatWouldNotOpenIsNotIssued() {
        CostPolicy policy = CostPolicy.standard().withUnallocated(Sharing.byWeights(Map.of("x".repeat(60_000), 1)));
        StatementFolder statements = StatementFolder.at(folder);

        assertThatThrownBy(() -> statements.close(Chargeback.of(TWO_DAYS, FLAT, policy)))
                .isInstanceOf(BadInputException.class);
        assertThat(statements.close(at(FLAT)).total()).hasToString("USD 96.00");
    }

    @Test
    void aLaterFormatOrAnotherBooksCorrectionIsRefused() throws IOException {
        StatementFolder statements = StatementFolder.at(folder);
        Path later = Files.writeString(
                folder.resolve("later"),
                statements.close(at(FLAT)).toJson().replaceFirst("(\"version\" ?: ?)2", "$199"));
        ClosedStatement foreign =
                ClosedStatement.of(at(RAISED)).correct(at(FLAT), "R").orElseThrow();
        Files.writeString(folder.resolve(foreign.id() + ".json"), foreign.toJson());

        assertThatThrownBy(() -> ClosedStatement.read(later)).hasMessageContaining("Upgrade gpuaas");
        assertThatThrownBy(() -> statements.read(TWO_DAYS.window())).hasMessageContaining("belongs to other books");
    }

    @Test
    void anEditedOrMissingFileIsRefused() throws IOException {
        StatementFolder statements = StatementFolder.at(folder);
        statements.close(at(FLAT));
        statements.correct(at(RAISED), "New contract");
        Path file = folder.resolve(ISSUED);

        Files.writeString(file, Files.readString(file).replace("96.00", "69.00"));
        assertThatThrownBy(() -> statements.read(TWO_DAYS.window())).hasMessageContaining("changed after the close");
        Files.delete(file);
        assertThatThrownBy(() -> statements.close(at(FLAT))).hasMessageContaining(ISSUED);
    }

    @Test
    void aDeletedLastCorrectionIsNotIssuedAgain() throws IOException {
        StatementFolder statements = StatementFolder.at(folder);
        statements.close(at(FLAT));
        String name =
                statements.correct(at(RAISED), "New contract").orElseThrow().id() + ".json";
        Path away = Files.move(folder.resolve(name), folder.resolve("away"));

        assertThatThrownBy(() -> statements.read(TWO_DAYS.window())).hasMessageContaining("lacks " + name);
        assertThatThrownBy(() -> statements.close(at(FLAT))).hasMessageContaining("lacks " + name);
        assertThatThrownBy(() -> statements.correct(at(RAISED), "Again")).hasMessageContaining("lacks " + name);

        Files.move(away, folder.resolve(name));
        assertThat(statements.read(TWO_DAYS.window()).get(1).standingTotal()).hasToString("USD 120.00");
    }

    @Test
    void aDeletedOrReplacedOnlyStatementLeavesItsPeriodClosed() throws IOException {
        StatementFolder statements = StatementFolder.at(folder);
        statements.close(at(FLAT));
        Chargeback secondDay =
                Chargeback.of(TWO_DAYS.during(Window.parse("2026-01-02", "2026-01-03")), FLAT, CostPolicy.standard());

        Files.writeString(folder.resolve(ISSUED), ClosedStatement.of(at(RAISED)).toJson());
        assertThatThrownBy(() -> statements.close(at(RAISED))).hasMessageContaining("belongs to other books");
        Files.delete(folder.resolve(ISSUED));
        assertThatThrownBy(() -> statements.close(at(RAISED))).hasMessageContaining("lacks " + ISSUED);
        assertThatThrownBy(() -> statements.close(secondDay)).hasMessageContaining("lacks " + ISSUED);
        assertThatThrownBy(statements::periods).hasMessageContaining("remove its line");

        Files.writeString(folder.resolve(".issued"), "\r\n");
        assertThat(statements.close(at(RAISED)).total()).hasToString("USD 120.00");
    }
}
