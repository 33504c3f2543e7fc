package io.gpuaas.metrics.exporter;

import io.gpuaas.model.document.Choices;
import io.gpuaas.model.value.Internal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.DoubleStream;
import org.immutables.value.Value;

/** One metric of an exporter, and what it gives. Several metrics may give the same quantity: a device or process counts once. */
@Value.Immutable
public abstract class Metric {
    Metric() {}

    /** The devices for which a gauge of activity is right. On others it only shows that they are there. */
    public enum Scope {
        /** Whole cards and partitions alike. */
        ALL,
        /** Cards that are not partitioned. */
        CARDS,
        /** Only partitions. */
        PARTITIONS
    }

    /** For a quantity that takes no unit. */
    public static Metric of(Quantity gives, String name) {
        return builder().gives(gives).name(name).build();
    }

    /** For activity, memory, power, energy and the KV cache. */
    public static Metric of(Quantity gives, String name, Unit unit) {
        return builder().gives(gives).name(name).unit(unit).build();
    }

    /** Begins a metric that needs more than {@link #of} takes. */
    public static Builder builder() {
        return new Builder();
    }

    /** What its values are. */
    public abstract Quantity gives();

    /** Its name in Prometheus, after any of the dialect's prefixes. */
    public abstract String name();

    /** A quantity that has units must name one. */
    public abstract Optional<Unit> unit();

    /** Only series with these label values count. A value may have the wildcards {@code *} and {@code ?}. */
    public abstract Map<String, String> where();

    /** For activity. The default is all devices. */
    @Value.Default
    public Scope scope() {
        return Scope.ALL;
    }

    /** For activity: a label whose series are averaged, such as one for each compute die. */
    public abstract Optional<String> meanOver();

    /** For activity: what reports call the gauge. The default is its name. */
    public abstract Optional<String> shownAs();

    /** For health: the value that means a fault. */
    public abstract OptionalDouble faultAt();

    /** For health: any higher value means a fault. */
    public abstract OptionalDouble faultAbove();

    /** What a reading is divided by, to be in DCGM's or vLLM's unit. */
    @Internal
    public double divisor() {
        return unit().map(it -> it.divisor).orElse(1.0);
    }

    @Value.Check
    void check() {
        Names.metric(name());
        Names.conditions(where());
        meanOver().ifPresent(Names::label);
        List<Unit> units = gives().units();
        String what = Choices.nameOf(gives());
        Names.require(
                unit().map(units::contains).orElse(units.isEmpty()),
                units.isEmpty()
                        ? what + " takes no unit"
                        : what + " needs one of the units "
                                + String.join(
                                        ", ",
                                        units.stream().map(Choices::nameOf).toList()));
        Names.require(
                gives() == Quantity.ACTIVITY
                        || (scope() == Scope.ALL
                                && meanOver().isEmpty()
                                && shownAs().isEmpty()),
                "only activity takes scope, meanOver and shownAs");
        Names.require(
                shownAs().orElse(name()).matches("[\\w: -]{1,253}")
                        && !shownAs().orElse(name()).equals("mixed"),
                "shownAs must be letters, digits and spaces, and not 'mixed'");
        Names.require(
                DoubleStream.concat(faultAt().stream(), faultAbove().stream())
                                .filter(Double::isFinite)
                                .count()
                        == (gives() == Quantity.HEALTH ? 1 : 0),
                "health takes either faultAt or faultAbove, and nothing else takes them");
        Names.require(
                gives().compareTo(Quantity.TIME_TO_FIRST_TOKEN) < 0
                        || gives().compareTo(Quantity.REQUEST_LATENCY) > 0
                        || name().endsWith("_bucket"),
                what + " is a histogram in seconds, so its name ends in _bucket");
    }

    /** Builds a {@link Metric}. */
    public static final class Builder extends ImmutableMetric.Builder {
        Builder() {}
    }
}
