package io.gpuaas.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuaas.cost.document.Typed;
import io.gpuaas.model.finding.BadInputException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The command line may not call the library's reader of files, so these tests keep the two alike. */
class FlagsTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '=',
            value = {
                "240=240",
                "1.5=1.5",
                "1,5=1.5",
                ".5=0.5",
                "+2=2",
                "1e3=1000",
                "1_000=1000",
                "1 000=1000",
                "1,000.5=1000.5",
                "1.000,5=1000.5",
                "1.125=1.125"
            })
    void aNumberIsSpelledAsInAFile(String text, double expected) {
        assertThat(Flags.number(text)).isEqualTo(Typed.number(text)).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"1,500", "1.000", "-1", "1e999", "1_0", "NaN", "1.2.3", ""})
    void anAmbiguousOrImpossibleNumberIsRefusedAsInAFile(String text) {
        assertThatThrownBy(() -> Typed.number(text)).isInstanceOf(BadInputException.class);
        assertThatThrownBy(() -> Flags.number(text)).hasMessageContaining("is no plain number");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '=',
            value = {"0.25=0.25", "0,25=0.25", "25%=0.25", "12,5 %=0.125", "25e-2=0.25", "150%=1.5"})
    void aShareIsSpelledAsInAFile(String text, double expected) {
        assertThat(Flags.share(text)).isEqualTo(Typed.ratio(text)).isEqualTo(expected);
    }

    @Test
    void aRefusalQuotesOnlyTheStartOfAValueOnOneLine() {
        String text = "a\n" + "b".repeat(5000);
        String quoted = "'a " + "b".repeat(198) + "...' is no";

        assertThatThrownBy(() -> Flags.share(text)).hasMessageStartingWith(quoted);
        assertThatThrownBy(() -> Flags.number(text)).hasMessageStartingWith(quoted);
        assertThatThrownBy(() -> Flags.duration(text)).hasMessageStartingWith(quoted);
        assertThatThrownBy(() -> Flags.choice(Thread.State.class, text)).hasMessageStartingWith(quoted);
        Run.of("helm-values --chart " + text).assertFailed(2, "'a ", "...' is no chart");
    }
}
