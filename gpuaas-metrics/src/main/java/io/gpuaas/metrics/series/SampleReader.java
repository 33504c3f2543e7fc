package io.gpuaas.metrics.series;

import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Window;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;

/**
 * Reads samples for one job. A call gives its complete result or throws {@link SourceException}, never a partial
 * result.
 *
 * <p>The reader owns the threads and the clock, so that its callers need neither.
 */
public interface SampleReader extends AutoCloseable {
    /** Sends the sink every raw sample of the selected series in the window, on the calling thread. The sink may call {@link #labelValues}. */
    void read(Selector selector, Window window, SeriesSink sink);

    /**
     * Sends the sink enough to find each series' current sample at some evenly spaced instants, whose lookbacks lie
     * within the window. Override this only if {@link #read} cannot report the store's stale markers.
     */
    default void readForInstants(Selector selector, Window window, List<Instant> instants, SeriesSink sink) {
        read(selector, window, sink);
    }

    /** The store's external labels, which it adds to each series that lacks them and which are not in its index. */
    default Labels externalLabels() {
        return Labels.of();
    }

    /** The store's retention time, if it reports one and has no size limit that could shorten it. */
    default Optional<Duration> retention() {
        return Optional.empty();
    }

    /**
     * Lists the values of a label on the series that match any of the selectors. It may include values from outside the
     * window, so a value does not prove that there are samples.
     */
    Set<String> labelValues(String label, List<Selector> selectors, Window window);

    /** Like {@link #labelValues}, for the series that this reader's own filter hides, other than duplicates. */
    default Set<String> hiddenLabelValues(String label, List<Selector> selectors, Window window) {
        return Set.of();
    }

    /** Whether the store drops a counter's first sample and subtracts it from the rest, as Google's does. */
    default boolean rebasesCounters() {
        return false;
    }

    /** The time at which reading began. It distinguishes a scrape gap that is still open from a removed card. */
    Instant now();

    /** How many calls may run at once. */
    default int parallelism() {
        return 1;
    }

    /** Runs concurrent calls, and the meter's work on separate nodes. Closing the reader stops them. */
    default Executor executor() {
        return Runnable::run;
    }

    @Override
    default void close() {}
}
