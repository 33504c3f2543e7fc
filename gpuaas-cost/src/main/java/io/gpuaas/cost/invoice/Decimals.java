package io.gpuaas.cost.invoice;

import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.quantity.Share;
import io.gpuaas.model.text.Texts;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Currency;

/** Rounds the figures of a line. */
final class Decimals {
    static final BigDecimal CARD = BigDecimal.valueOf(Share.PARTS_PER_CARD);
    static final BigDecimal GPU_HOUR = new BigDecimal(GpuTime.ofHours(1).partMillis());

    private Decimals() {}

    static BigDecimal hours(BigDecimal partMillis) {
        return partMillis.divide(GPU_HOUR, ExactSteps.PRECISION);
    }

    /** As a document shows a quantity or a unit price. */
    static BigDecimal shown(BigDecimal number) {
        return Texts.rounded(settled(number), 9);
    }

    static Money amount(Currency currency, BigDecimal exact) {
        return Money.of(currency, settled(exact)).rounded();
    }

    /** Drops the error of divisions, which could tip an exact half cent. */
    private static BigDecimal settled(BigDecimal number) {
        return number.setScale(18, RoundingMode.HALF_EVEN);
    }
}
