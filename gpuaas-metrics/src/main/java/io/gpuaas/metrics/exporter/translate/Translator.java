package io.gpuaas.metrics.exporter.translate;

import io.gpuaas.model.label.Labels;
import java.util.Map;
import java.util.Optional;

/** Gives one dialect's series the labels of dcgm-exporter or vLLM. Thread-safe. */
public interface Translator {
    /**
     * A translated series.
     *
     * @param core where several series have the same labels, those of one core are copies, and the cores are averaged
     */
    record Series(Labels labels, String core) {}

    /**
     * Empty if the series says nothing of its target.
     *
     * @param info the labels of the dialect's info metric for this series, or none
     * @throws SourceException if its card cannot be identified
     */
    Optional<Series> translate(SourceMetric source, Labels series, Labels info);

    /**
     * Is told of each piece of a series, by the time of its first sample, with one map for all of a read.
     *
     * @throws SourceException if two devices would be taken for one
     */
    default void requireDistinct(Labels series, long time, Map<Object, String> seen) {}

    /** Whether {@link Series#core} can differ between series of this metric. */
    default boolean averages(SourceMetric source) {
        return false;
    }

    /** How a label of the translated series is made, unless it is the exporter's label of the same name. */
    default Optional<DerivedLabel> derivationOf(String label) {
        return Optional.empty();
    }
}
