package io.gpuaas.cost.books;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.fixture.Fixture;
import io.gpuaas.cost.policy.CostPolicy;
import io.gpuaas.cost.rate.Rate;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.model.time.Window;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CloseTest {
    private static final Ledger TWO_DAYS =
            Fixture.withCards(1, "L4").team("search").holds(1).forHours(48).ledger();
    private static final RateCard FLAT = RateCard.of(Rate.of("L4", "USD 2"));
    private static final RateCard RAISED =
            RateCard.of(Rate.of("L4", "USD 2"), Rate.of("L4", "USD 3").from("2026-01-02"));
    private static final String ISSUED = "statement-2026-01-01_2026-01-03.json";

    @TempDir
    Path folder;

    private static Chargeback at(RateCard rates) {
        return Chargeback.of(TWO_DAYS, rates, CostPolicy.standard());
    }

    @Test
    void aPriceChangedBeforeTheCloseIsInTheStatement() {
        assertThat(at(RAISED).close().total()).hasToString("USD 120.00");
    }

    @Test
    void aPriceChangedAfterTheCloseIsACorrection() throws IOException {
        StatementFolder books = StatementFolder.at(folder);
        ClosedStatement issued = books.close(at(FLAT));
        byte[] bytes = Files.readAllBytes(folder.resolve(ISSUED));

        assertThatThrownBy(() -> books.close(at(RAISED))).hasMessageContaining("Nothing was written");
        ClosedStatement correction = books.correct(at(RAISED), "New contract").orElseThrow();

        assertThat(issued.total()).hasToString("USD 96.00");
        assertThat(correction.line("search").cost()).hasToString("USD 24.00");
        assertThat(folder.resolve(ISSUED)).hasBinaryContent(bytes);
        assertThat(books.correct(at(RAISED), "Twice")).isEmpty();
        assertThat(books.read(TWO_DAYS.window())).containsExactly(issued, correction);
        assertThat(books.read(TWO_DAYS.window()).get(0).toJson().getBytes(UTF_8))
                .isEqualTo(bytes);
    }

    @Test
    void lateDataIsACorrection() {
        Fixture two = Fixture.withCards(2, "L4").team("search").holds(1).forHours(48);
        ClosedStatement issued =
                Chargeback.of(two.ledger(), FLAT, CostPolicy.standard()).close();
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
        ClosedStatement closed = Chargeback.of(ledger, RateCard.flat("USD 1"), CostPolicy.standard())
                .close();

        assertThat(closed.id()).isEqualTo("statement-" + month);
        assertThat(closed.total().amount()).isEqualByComparingTo(hours);
    }

    @Test
    void noTimeIsClosedTwice() {
        StatementFolder books = StatementFolder.at(folder);
        books.close(at(FLAT));

        assertThatThrownBy(() -> books.close(Chargeback.of(
                        TWO_DAYS.during(Window.parse("2026-01-02", "2026-01-03")), FLAT, CostPolicy.standard())))
                .hasMessageContaining("billed twice");
        assertThatThrownBy(() -> books.correct(at(RateCard.flat("EUR 2")), "Euros"))
                .hasMessageContaining("currency");
    }

    @Test
    void anEditedOrMissingFileIsRefused() throws IOException {
        StatementFolder books = StatementFolder.at(folder);
        books.close(at(FLAT));
        books.correct(at(RAISED), "New contract");
        Path file = folder.resolve(ISSUED);

        Files.writeString(file, Files.readString(file).replace("96.00", "69.00"));
        assertThatThrownBy(() -> books.read(TWO_DAYS.window())).hasMessageContaining("changed after the close");
        Files.delete(file);
        assertThatThrownBy(() -> books.close(at(FLAT))).hasMessageContaining(ISSUED);
    }
}
