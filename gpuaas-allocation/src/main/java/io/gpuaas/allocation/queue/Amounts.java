package io.gpuaas.allocation.queue;

import io.gpuaas.metrics.exporter.CardResources;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.text.Texts;
import java.math.BigDecimal;
import java.math.RoundingMode;

/** Resource amounts as whole units: millionths for CPUs and GPUs, and ones for all else, such as bytes. */
final class Amounts {

    /** Larger amounts, such as quotas that mean "no limit", are capped here so that sums cannot overflow. */
    static final long MAX_UNITS = Long.MAX_VALUE / 8;

    private static final BigDecimal MAX_DECIMAL = BigDecimal.valueOf(MAX_UNITS);

    private Amounts() {}

    private static int decimals(String resource) {
        return resource.equals("cpu") || CardResources.includes(resource) ? 6 : 0;
    }

    /** Rounds CPUs and GPUs down, so that seven sevenths fit in one. Rounds other resources up, as Kubernetes does. */
    static long units(String resource, BigDecimal amount) {
        return amount.movePointRight(decimals(resource))
                .min(MAX_DECIMAL)
                .setScale(6, RoundingMode.HALF_EVEN)
                .setScale(0, decimals(resource) > 0 ? RoundingMode.FLOOR : RoundingMode.CEILING)
                .longValue();
    }

    static BigDecimal amount(String resource, long units) {
        return Texts.trimmed(BigDecimal.valueOf(units, decimals(resource)));
    }

    static long sum(long one, long other) {
        return Math.min(MAX_UNITS, one + other);
    }

    static BigDecimal of(double amount) {
        if (!Double.isFinite(amount)) {
            throw new BadInputException("An amount must be a finite number, not " + amount);
        }
        return Texts.trimmed(BigDecimal.valueOf(amount));
    }

    static void require(String what, BigDecimal amount) {
        if (amount.signum() < 0) {
            throw new BadInputException(what + " must be zero or more, not " + amount.toPlainString());
        }
    }

    /** Bytes are shown in GiB. */
    static String shown(String resource, BigDecimal amount) {
        return resource.equals("memory") || resource.endsWith("storage")
                ? Texts.grouped(Texts.trimmed(amount.divide(BigDecimal.valueOf(1L << 30), 3, RoundingMode.HALF_EVEN)))
                        + "Gi"
                : Texts.grouped(amount);
    }
}
