package io.gpuaas.model.party;

import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.text.Texts;
import java.time.Duration;
import org.immutables.value.Value;

/** A promise of latency for a served model: this fraction of requests stays within each of two limits. */
@Value.Immutable
public abstract class Slo implements JsonResult {
    Slo() {}

    /** The usual promise, at the 95th percentile. */
    public static Slo of(Duration timeToFirstToken, Duration timePerOutputToken) {
        return of(timeToFirstToken, timePerOutputToken, 0.95);
    }

    /** Takes limits above zero, and a quantile above 0 and at most 1. */
    public static Slo of(Duration timeToFirstToken, Duration timePerOutputToken, double quantile) {
        if (timeToFirstToken.compareTo(Duration.ZERO) <= 0 || timePerOutputToken.compareTo(Duration.ZERO) <= 0) {
            throw new BadInputException("The limits of an SLO must be above zero");
        }
        if (!(quantile > 0 && quantile <= 1)) {
            throw new BadInputException("The quantile is " + quantile + "; it must be above 0 and at most 1");
        }
        return ImmutableSlo.builder()
                .timeToFirstToken(timeToFirstToken)
                .timePerOutputToken(timePerOutputToken)
                .quantile(quantile)
                .build();
    }

    /** The longest that a request may wait for its first token. */
    public abstract Duration timeToFirstToken();

    /** The longest that a request may take for each token after its first. */
    public abstract Duration timePerOutputToken();

    /** The fraction of requests that must keep each limit, such as 0.95. */
    public abstract double quantile();

    @Override
    public String toString() {
        return "TTFT " + Texts.duration(timeToFirstToken()) + ", TPOT " + Texts.duration(timePerOutputToken())
                + " at quantile " + quantile();
    }
}
