package io.gpuaas.allocation.slo;

import io.gpuaas.model.finding.BadInputException;
import java.util.stream.DoubleStream;

/** One replica's latencies, in seconds at the SLO's quantile, under a steady load. */
public record LoadPoint(double requestsPerSecond, double timeToFirstToken, double timePerOutputToken) {
    public LoadPoint {
        if (!DoubleStream.of(requestsPerSecond, timeToFirstToken, timePerOutputToken)
                .allMatch(it -> it >= 0 && Double.isFinite(it))) {
            throw new BadInputException("A load and its latencies must be zero or more");
        }
    }
}
