package io.gpuaas.allocation.slo;

import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.text.Texts;
import java.util.Optional;
import org.immutables.value.Value;

/** The SLO results of one model, or of one tenant on it. A figure is empty if no request has that latency. */
@Value.Immutable
public abstract class SloLine implements JsonResult {
    SloLine() {}

    /** Whether the SLO was met, as far as the data can tell. */
    public enum Verdict {
        /** Each of the two limits was kept at the quantile. */
        MET,
        /** At least one of the limits was broken at the quantile. */
        MISSED,
        /** The data allows both, as when a limit lies inside a bucket. */
        UNKNOWN
    }

    /** The name under which the model is served. */
    public abstract String model();

    /** Empty for the model as a whole. */
    public abstract Optional<String> tenant();

    /** The number of requests. Histograms count only those that got a first token; logs also count failed ones. */
    public abstract long requests();

    /** In seconds, at the SLO's quantile by nearest rank. */
    public abstract Optional<Bounds> timeToFirstToken();

    /** In seconds, at the SLO's quantile by nearest rank. */
    public abstract Optional<Bounds> timePerOutputToken();

    /** The fraction of requests that met both limits. Histograms only bound it, as they do not identify requests. */
    public abstract Optional<Bounds> attainment();

    /** The requests a second, over the whole window, that kept both limits. */
    public abstract Optional<Bounds> goodput();

    /** Each limit is judged separately, so this may be {@code MET} with an {@link #attainment} below the quantile. */
    public abstract Verdict verdict();

    @Override
    public String toString() {
        return SafeText.printable(model() + tenant().map(it -> " for " + it).orElse("")) + ": " + verdict() + ", "
                + Texts.count(requests(), "request");
    }
}
