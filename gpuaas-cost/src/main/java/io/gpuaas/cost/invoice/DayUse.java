package io.gpuaas.cost.invoice;

import io.gpuaas.cost.amount.Sums;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Window;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;

/** The GPU-hours that an invoice charges on one day, and the part of them that commitments covered. */
record DayUse(LocalDate day, BigDecimal gpuHours, BigDecimal coveredGpuHours) {
    /** It leaves out the days with no use. */
    static List<DayUse> of(List<HeldUse> uses, CommitmentCover coverage, Window window) {
        List<DayUse> days = new ArrayList<>();
        List<Portion> rest = uses.stream().map(coverage::uncovered).toList();
        BigDecimal held = BigDecimal.ZERO;
        BigDecimal uncovered = BigDecimal.ZERO;
        for (LocalDate day : uses.isEmpty() ? List.<LocalDate>of() : daysOf(window)) {
            long end = day.plusDays(1).atStartOfDay(window.zone()).toInstant().toEpochMilli();
            BigDecimal own =
                    Sums.total(uses, it -> it.parts().integralUntil(end)).subtract(held);
            BigDecimal ownUncovered = Sums.total(rest, it -> it.until(end)).subtract(uncovered);
            if (own.signum() > 0) {
                days.add(new DayUse(day, shown(own), shown(own.subtract(ownUncovered))));
            }
            held = held.add(own);
            uncovered = uncovered.add(ownUncovered);
        }
        return days;
    }

    private static BigDecimal shown(BigDecimal partMillis) {
        return Texts.trimmed(partMillis.divide(Decimals.GPU_HOUR, 6, RoundingMode.HALF_EVEN));
    }

    static List<LocalDate> daysOf(Window window) {
        return LocalDate.ofInstant(window.start(), window.zone())
                .datesUntil(LocalDate.ofInstant(window.end().minusMillis(1), window.zone())
                        .plusDays(1))
                .toList();
    }
}
