package io.gpuaas.metrics.series;

/** A store of raw samples, such as a Prometheus. */
@FunctionalInterface
public interface SampleSource {
    /** Begins one job's reads. The caller closes the reader. */
    SampleReader open();
}
