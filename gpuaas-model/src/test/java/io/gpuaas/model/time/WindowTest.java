package io.gpuaas.model.time;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuaas.model.finding.BadInputException;
import java.time.ZoneId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WindowTest {
    private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

    @ParameterizedTest
    @ValueSource(
            strings = {
                "2026-09-14",
                "2026/9/14",
                "20260914",
                "14.09.2026",
                "14/09/2026",
                "9/14/2026",
                "14 Sep 2026",
                "September 14, 2026",
                "2026-09-14 0:00",
                "2026-09-14t00:00:00z",
                "2026-09-14T02:00:00+02:00",
                " 2026-09-14 00:00:00 UTC "
            })
    void readsEachUsualSpellingOfADate(String typed) {
        assertThat(Window.parse(typed, "2027-01-01").start()).isEqualTo("2026-09-14T00:00:00Z");
    }

    @ParameterizedTest
    @CsvSource({
        "01/10/2026, ambiguous; write 2026-01-10 or 2026-10-01",
        "2026-02-30, is no date",
        "14/09/26, is no date",
        "yesterday, is no date",
        "2026-09-14T00:00:00.0001Z, finer than a millisecond",
        "2026-03-29 02:30, does not exist in Europe/Berlin",
        "2026-10-25 02:30, happens twice in Europe/Berlin",
        "2027-01-01, is empty"
    })
    void refusesATimeThatIsWrongOrCouldMeanTwo(String typed, String cause) {
        assertThatThrownBy(() -> Window.parse(typed, "2027-01-01", BERLIN))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(cause);
    }

    @Test
    void aMonthFollowsItsZonesClocks() {
        Window october = Window.month("2026-10", BERLIN);

        assertThat(october.start()).isEqualTo("2026-09-30T22:00:00Z");
        assertThat(october.duration()).hasHours(31 * 24 + 1);
    }

    @Test
    void adjoiningWindowsDoNotOverlap() {
        assertThat(Window.month("2026-09").overlap(Window.month("2026-10"))).isEmpty();
        assertThat(Window.month("2026-09").overlap(Window.parse("2026-09-30", "2026-10-05")))
                .contains(Window.parse("2026-09-30", "2026-10-01"));
    }
}
