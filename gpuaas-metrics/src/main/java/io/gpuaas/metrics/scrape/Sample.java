package io.gpuaas.metrics.scrape;

import io.gpuaas.model.label.Labels;
import java.time.Instant;
import java.util.Optional;
import org.immutables.value.Value;

/** One line of a scrape. */
@Value.Immutable
public abstract class Sample {
    Sample() {}

    /** A sample with no time of its own. */
    public static Sample of(String metric, Labels labels, double value) {
        return ImmutableSample.builder()
                .metric(metric)
                .labels(labels)
                .value(value)
                .build();
    }

    /** The name as it stands on the line, with any suffix such as {@code _bucket}. */
    public abstract String metric();

    /** Those of its series. The name is in {@link #metric}. */
    public abstract Labels labels();

    /** It may be infinite, or NaN. */
    public abstract double value();

    /** Present where the scrape gives one, as few exporters do. */
    public abstract Optional<Instant> time();

    @Override
    public String toString() {
        return metric() + labels() + " " + value();
    }
}
