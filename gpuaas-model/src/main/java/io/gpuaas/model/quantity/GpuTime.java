package io.gpuaas.model.quantity;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.json.PlainJson;
import io.gpuaas.model.text.Texts;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Cards times time, held exactly as {@linkplain Share parts} times milliseconds. Sums never round or overflow. */
public final class GpuTime implements Comparable<GpuTime>, JsonResult {
    /** No time, from which a sum starts. */
    public static final GpuTime ZERO = new GpuTime(BigInteger.ZERO);

    private static final BigDecimal PART_MILLIS_PER_HOUR = BigDecimal.valueOf(Share.PARTS_PER_CARD * 3_600_000L);

    private final BigInteger partMillis;

    private GpuTime(BigInteger partMillis) {
        this.partMillis = partMillis;
    }

    /** Takes what {@link #partMillis} gives. */
    public static GpuTime ofPartMillis(BigInteger partMillis) {
        return new GpuTime(partMillis);
    }

    /** Takes whole GPU-hours: one is a whole card for an hour. */
    public static GpuTime ofHours(long hours) {
        return ofHours(BigDecimal.valueOf(hours));
    }

    /** Takes any number of hours with up to nine decimals, as {@link #hours} gives, and refuses one that it would have to round. */
    @JsonCreator(mode = JsonCreator.Mode.PROPERTIES)
    public static GpuTime ofHours(@JsonProperty(value = "gpuHours", required = true) BigDecimal hours) {
        try {
            return new GpuTime(hours.multiply(PART_MILLIS_PER_HOUR).toBigIntegerExact());
        } catch (ArithmeticException e) {
            throw new BadInputException(hours + " hours is finer than GPU time is kept", e);
        }
    }

    /** Returns the time of a share held this long, counted in whole milliseconds. */
    public static GpuTime of(Share share, Duration duration) {
        return new GpuTime(BigInteger.valueOf(share.parts()).multiply(BigInteger.valueOf(duration.toMillis())));
    }

    /** The exact amount. */
    public BigInteger partMillis() {
        return partMillis;
    }

    /** GPU-hours, rounded half-even to nine decimals, with no trailing zeros. */
    public BigDecimal hours() {
        return Texts.trimmed(new BigDecimal(partMillis).divide(PART_MILLIS_PER_HOUR, 9, RoundingMode.HALF_EVEN));
    }

    /** Returns the exact sum. */
    public GpuTime plus(GpuTime other) {
        return new GpuTime(partMillis.add(other.partMillis));
    }

    /** Returns the exact difference, which may be negative. */
    public GpuTime minus(GpuTime other) {
        return new GpuTime(partMillis.subtract(other.partMillis));
    }

    /** Whether it is exactly nothing. {@link #hours} may round to 0 when it is not. */
    public boolean isZero() {
        return partMillis.signum() == 0;
    }

    @Override
    public int compareTo(GpuTime other) {
        return partMillis.compareTo(other.partMillis);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof GpuTime that && partMillis.equals(that.partMillis);
    }

    @Override
    public int hashCode() {
        return partMillis.hashCode();
    }

    @Override
    public String toString() {
        return Texts.grouped(Texts.trimmed(hours().setScale(6, RoundingMode.HALF_EVEN))) + " GPU-hours";
    }

    /** Returns JSON such as <code>{"gpuHours":1.5}</code>, which a Jackson mapper also reads. */
    @Override
    public String toJson() {
        return PlainJson.object("gpuHours", hours());
    }
}
