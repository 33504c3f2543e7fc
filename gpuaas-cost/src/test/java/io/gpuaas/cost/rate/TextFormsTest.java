package io.gpuaas.cost.rate;

import static java.time.ZoneOffset.UTC;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuaas.cost.policy.Credit;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.time.Window;
import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import org.junit.jupiter.api.Test;

class TextFormsTest {
    @Test
    void aRateTakesMoneyOrItsText() {
        assertThat(Rate.of("NVIDIA L4", Money.parse("USD 1"))).isEqualTo(Rate.of("NVIDIA L4", "USD 1"));
    }

    @Test
    void datesAreTakenAsJavaWritesThem() {
        Window month = Window.month(YearMonth.of(2026, 9).toString());
        Instant fine = Instant.parse("2026-09-03T10:00:00.123Z");
        Credit credit = Credit.forTime(
                "Xid", LocalDate.of(2026, 9, 1).toString(), month.end().toString());

        assertThat(credit.window(UTC)).isEqualTo(month);
        assertThat(Rate.ofAnyModel("USD 1").withStart(fine.toString()).start(UTC))
                .contains(fine);
    }
}
