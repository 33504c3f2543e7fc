package io.gpuaas.allocation.ledger;

import io.gpuaas.allocation.ledger.table.ActivityCells;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.text.Texts;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * The GPU time of a group, with its allocation (A), utilization (U) and effective utilization (E).
 *
 * <p>For a group of cards or of times, allocated + unallocated + unobserved = capacity, exactly. A group of holders,
 * such as a team, has no cards of its own: its capacity, unallocated and unobserved time are those of all the cards and
 * times in view. Its A and E are then its part of the fleet's, and the teams' A sum to the fleet's.
 *
 * <p>A list of jobs, such as {@code sacct} gives, says nothing about free cards. If the ledger includes one, every
 * figure that needs the capacity is empty.
 */
public final class Usage implements JsonResult {
    private static final BigInteger FULL = BigInteger.valueOf(ActivityCells.FULL_ACTIVITY);

    private final BigInteger allocated;
    private final BigInteger estimated;
    private final BigInteger deviceTime;
    private final BigInteger measured;
    private final BigInteger work;
    private final BigInteger unallocated;
    private final BigInteger unobserved;
    private final BigInteger capacity;
    private final BigInteger unownedWork;
    private final @Nullable String metric;
    private final boolean lacksCapacity;

    Usage(UsageSums held, CapacitySums.Totals all, boolean ofHoldersOnly) {
        allocated = held.time.value();
        estimated = held.estimated.value();
        deviceTime = orAllocated(held.deviceTime.value());
        measured = orAllocated(held.measured.value());
        work = held.work.value();
        unallocated = all.free();
        unobserved = all.unobserved();
        capacity = all.capacity();
        lacksCapacity = all.lacksCapacity();
        unownedWork = ofHoldersOnly ? BigInteger.ZERO : all.unownedWork();
        metric = ofHoldersOnly ? held.metric : UsageSums.combine(held.metric, all.metric());
    }

    /** All the time of the cards that were in the fleet. */
    public Optional<GpuTime> capacity() {
        return ofFleet(capacity);
    }

    /** These are mostly equal, and a bill by pod has two usages for each pod. */
    private BigInteger orAllocated(BigInteger time) {
        return time.equals(allocated) ? allocated : time;
    }

    private Optional<GpuTime> ofFleet(BigInteger time) {
        return lacksCapacity ? Optional.empty() : Optional.of(GpuTime.ofPartMillis(time));
    }

    /** The time that this group held, busy or not. It is what gets charged. */
    public GpuTime allocated() {
        return GpuTime.ofPartMillis(allocated);
    }

    /** The part of the allocated time that was in a scrape gap, with the same holder before and after it. */
    public GpuTime estimated() {
        return GpuTime.ofPartMillis(estimated);
    }

    /** The time that was seen to be free. */
    public Optional<GpuTime> unallocated() {
        return ofFleet(unallocated);
    }

    /** The time for which it is unknown whether the card was held. */
    public Optional<GpuTime> unobserved() {
        return ofFleet(unobserved);
    }

    /** The allocated time with each MIG instance counted as one whole device: what a price per instance applies to. */
    public GpuTime deviceTime() {
        return GpuTime.ofPartMillis(deviceTime);
    }

    /** The part of the allocated time that has an activity reading. */
    public GpuTime measured() {
        return GpuTime.ofPartMillis(measured);
    }

    /** The measured time, weighted by its activity. */
    public GpuTime active() {
        return GpuTime.ofPartMillis(work.divide(FULL));
    }

    /** A: allocated time over observed capacity. Empty if none was observed. */
    public OptionalDouble allocation() {
        return ratio(allocated, observed());
    }

    private BigInteger observed() {
        return lacksCapacity ? BigInteger.ZERO : capacity.subtract(unobserved);
    }

    /** U: the mean activity of what was held, weighted by share. Empty, never 0, if nothing measured it. */
    public OptionalDouble utilization() {
        return ratio(work, measured.multiply(FULL));
    }

    /** E: the mean activity of the observed capacity. It is A x U, plus any work on cards that nobody held. */
    public OptionalDouble effective() {
        BigInteger observed = observed().multiply(FULL);
        if (allocated.signum() == 0) {
            return metric == null ? OptionalDouble.empty() : ratio(unownedWork, observed);
        }
        return ratio(work.multiply(allocated).add(unownedWork.multiply(measured)), observed.multiply(measured));
    }

    /** The gauge behind U and E: {@code SM_ACTIVE}, {@code GR_ENGINE_ACTIVE}, {@code GPU_UTIL}, another exporter's own, or {@code mixed}. */
    public Optional<String> activityMetric() {
        return Optional.ofNullable(metric);
    }

    private static OptionalDouble ratio(BigInteger part, BigInteger whole) {
        return whole.signum() == 0
                ? OptionalDouble.empty()
                : OptionalDouble.of(new BigDecimal(part)
                        .divide(new BigDecimal(whole), MathContext.DECIMAL128)
                        .doubleValue());
    }

    private List<@Nullable Object> fields() {
        return Arrays.asList(
                allocated,
                estimated,
                deviceTime,
                measured,
                work,
                unallocated,
                unobserved,
                capacity,
                unownedWork,
                metric,
                lacksCapacity);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Usage that && fields().equals(that.fields());
    }

    @Override
    public int hashCode() {
        return fields().hashCode();
    }

    @Override
    public String toString() {
        return allocated() + " held: A " + Texts.percent(allocation()) + ", U " + Texts.percent(utilization()) + ", E "
                + Texts.percent(effective());
    }
}
