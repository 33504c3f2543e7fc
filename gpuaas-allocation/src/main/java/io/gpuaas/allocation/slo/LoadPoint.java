package io.gpuaas.allocation.slo;

import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.json.JsonResult;
import java.time.Duration;
import org.immutables.value.Value;

/** One replica's latencies, at the SLO's quantile, under a steady load. */
@Value.Immutable
public abstract class LoadPoint implements JsonResult {
    LoadPoint() {}

    /** Refuses a negative load or latency. */
    public static LoadPoint of(double requestsPerSecond, Duration timeToFirstToken, Duration timePerOutputToken) {
        if (!(requestsPerSecond >= 0 && Double.isFinite(requestsPerSecond))
                || timeToFirstToken.isNegative()
                || timePerOutputToken.isNegative()) {
            throw new BadInputException("A load and its latencies must be zero or more");
        }
        return ImmutableLoadPoint.builder()
                .requestsPerSecond(requestsPerSecond)
                .timeToFirstToken(timeToFirstToken)
                .timePerOutputToken(timePerOutputToken)
                .build();
    }

    /** The load on the one replica. */
    public abstract double requestsPerSecond();

    /** How long a request waits for its first token at this load. */
    public abstract Duration timeToFirstToken();

    /** How long each token after the first takes at this load. */
    public abstract Duration timePerOutputToken();
}
