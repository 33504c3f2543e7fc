package io.gpuaas.cost.books;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** The files under {@code statements/format-2} are never written again, and every release must open them. */
class FormatTwoTest {
    private static final Path FILE =
            Path.of("src/test/resources/statements/format-2/statement-2026-10-24_2026-10-26.json");

    @Test
    void opensWholeAndStillHolds() {
        Chargeback figures =
                Chargeback.of(FormatOneTest.ledger(), FormatOneTest.rates("EUR 1"), FormatOneTest.policy());

        ClosedStatement issued = ClosedStatement.read(FILE);
        assertThat(issued.total()).hasToString("EUR 294.00");
        assertThat(issued.policy()).isEqualTo(FormatOneTest.policy());
        assertThat(issued.correct(figures, "None")).isEmpty();
    }

    @Test
    void itsDigestIgnoresTrailingZeros() throws IOException {
        assertThat(ClosedStatement.parse(Files.readString(FILE).replace("294.00", "294")))
                .isEqualTo(ClosedStatement.read(FILE));
    }
}
