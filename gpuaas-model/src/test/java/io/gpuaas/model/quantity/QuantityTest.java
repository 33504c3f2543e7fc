package io.gpuaas.model.quantity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuaas.model.finding.BadInputException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Collections;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QuantityTest {
    @Test
    void theLastCentOfATieGoesToTheEarlierPart() {
        assertThat(Money.parse("USD 1.00").split(Collections.nCopies(3, BigDecimal.ONE)))
                .map(Money::toString)
                .containsExactly("USD 0.34", "USD 0.33", "USD 0.33");
    }

    @ParameterizedTest
    @CsvSource({
        "USD 0.125, USD 0.12",
        "USD 0.135, USD 0.14",
        "JPY 2.5, JPY 2",
        "KWD 1.0005, KWD 1.000",
        "usd 2.1, USD 2.10"
    })
    void roundsHalfEvenToTheCurrencysUnit(String exact, String rounded) {
        assertThat(Money.parse(exact).rounded()).hasToString(rounded);
    }

    @Test
    void trailingZerosMakeNoOtherAmount() {
        assertThat(Money.parse("USD 2.1"))
                .isEqualTo(Money.parse("USD 2.1000"))
                .hasSameHashCodeAs(Money.parse("USD 2.1000"));
    }

    @Test
    void currenciesNeverMix() {
        assertThatThrownBy(() -> Money.parse("USD 1").plus(Money.parse("EUR 1")))
                .hasMessageContainingAll("USD 1.00", "EUR 1.00");
    }

    @ParameterizedTest
    @ValueSource(strings = {"2.10", "USD", "USD 2,10", "ABC 1", "XAU 1", "USD 1e999999"})
    void refusesWhatIsNoMoney(String text) {
        assertThatThrownBy(() -> Money.parse(text)).isInstanceOf(BadInputException.class);
    }

    @Test
    void sevenSeventhsOfAnHourAreExactlyAnHour() {
        GpuTime seventh = GpuTime.of(Share.of(1, 7), Duration.ofHours(1));

        assertThat(Collections.nCopies(7, seventh).stream().reduce(GpuTime::plus))
                .contains(GpuTime.ofHours(1));
        assertThat(seventh.hours()).isEqualTo("0.142857143");
    }

    @Test
    void gpuTimeOutgrowsALong() {
        GpuTime year = GpuTime.ofHours(10_000 * 8760L);

        assertThat(year.partMillis().bitLength()).isGreaterThan(63);
        assertThat(year.plus(year)).hasToString("175,200,000 GPU-hours");
    }

    @Test
    void aShareNeverRoundsInSilence() {
        assertThat(Share.of(3, 12)).hasToString("1/4");
        assertThatThrownBy(() -> Share.of(1, 13)).hasMessageContaining("1/13 is not an exact share");
        assertThatThrownBy(() -> Share.of(8, 7)).isInstanceOf(BadInputException.class);
    }
}
