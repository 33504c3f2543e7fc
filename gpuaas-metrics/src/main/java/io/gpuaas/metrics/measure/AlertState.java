package io.gpuaas.metrics.measure;

import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Window;
import org.immutables.value.Value;

/** A continuous period in which an alert was pending, or firing, for one set of labels. */
@Value.Immutable
public abstract class AlertState implements JsonResult {
    AlertState() {}

    /** What the alert is about, such as a pod or a card. */
    public abstract Labels labels();

    /** False while the condition has not yet held for long enough. */
    public abstract boolean isFiring();

    /** From the first evaluation in this state to the first one in another, clipped to the requested window. */
    public abstract Window window();

    /** The condition's value at the last evaluation. */
    public abstract double value();

    @Override
    public String toString() {
        return (isFiring() ? "firing " : "pending ") + labels() + ", " + window();
    }
}
