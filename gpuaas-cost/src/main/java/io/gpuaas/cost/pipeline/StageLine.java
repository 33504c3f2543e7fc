package io.gpuaas.cost.pipeline;

import io.gpuaas.model.json.JsonResult;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalDouble;
import org.immutables.value.Value;

/** What is known of one stage, and what the target needs of it. A figure that the input does not give is empty. */
@Value.Immutable
public abstract class StageLine implements JsonResult {
    StageLine() {}

    /** The source of the rate that sized a stage. Later releases may add more. */
    public enum SizedBy {
        /** The rate served while the stage was always full, divided by its replicas. */
        SATURATION,
        /** The rate that the stage was given. */
        STATED,
        /** Its CPU time for each served request. */
        USAGE
    }

    /** The stage, as it was given. */
    public abstract Stage stage();

    /** From rates: the requests a second that all its replicas can pass. */
    public abstract Optional<BigDecimal> capacity();

    /** From rates: the target, without headroom, divided by the capacity. */
    public abstract OptionalDouble loadAtTarget();

    /** From metrics: the mean of the cores that all its pods used. */
    public abstract Optional<BigDecimal> usedCores();

    /** From metrics: the share of CFS periods in which its most throttled container was throttled. */
    public abstract OptionalDouble throttled();

    /** From metrics: its cards' mean activity, from 0 to 1. */
    public abstract OptionalDouble activity();

    /** From metrics: the gauge of that activity, such as {@code SM_ACTIVE}, or {@code mixed}. */
    public abstract Optional<String> activityMetric();

    /** From traces: a request's mean wait, before the stage and in a queue that it reports. */
    public abstract Optional<Duration> waitTime();

    /** From traces: a request's mean time in the stage, without the wait and without later stages. */
    public abstract Optional<Duration> ownTime();

    /** From traces: the 95th percentile of wait time plus own time. */
    public abstract Optional<Duration> p95Time();

    /** From traces: the share of the requests that met a backlog here. */
    public abstract OptionalDouble backlogged();

    /** The replicas for the target, with the headroom. */
    public abstract Optional<Long> neededReplicas();

    /** The cores for the target, of a CPU stage, to six decimals. */
    public abstract Optional<BigDecimal> neededCores();

    /** The cards for the target, of a GPU stage, to six decimals. */
    public abstract Optional<BigDecimal> neededCards();

    /** How the stage was sized. Empty if it could not be. */
    public abstract Optional<SizedBy> sizedBy();

    @Override
    public String toString() {
        return stage() + ": " + Column.known(this);
    }
}
