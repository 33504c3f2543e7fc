package io.gpuaas.metrics.measure;

import io.gpuaas.metrics.promql.Expr;
import io.gpuaas.model.label.Labels;
import java.time.Duration;
import java.util.Map;

/** A condition that is defined once: Prometheus alerts on it, and a {@link Calculator} tells when it would. */
public final class Alert {
    private final String name;
    private final Expr condition;
    private final Duration holdFor;
    private final Duration interval;
    private final String severity;
    private final String summary;

    Alert(String name, Expr condition, Duration holdFor, Duration interval, String severity, String summary) {
        this.interval = interval;
        this.name = name;
        this.condition = condition;
        this.holdFor = holdFor;
        this.severity = severity;
        this.summary = summary;
    }

    /** Such as {@code GpuAllocatedButIdle}. Two alerts of one name differ in their severity. */
    public String name() {
        return name;
    }

    /** Its condition. That builds on the {@linkplain Measures#recordingRules recording rules}, which a server must have. */
    public String promQl() {
        return condition.toString();
    }

    /** How long the condition must hold before the alert fires: Prometheus's {@code for}. */
    public Duration holdFor() {
        return holdFor;
    }

    /** The value of its {@code severity} label: by default {@code page} or {@code record}. */
    public String severity() {
        return severity;
    }

    /** What happened, as a template for Prometheus to fill in. */
    public String summary() {
        return summary;
    }

    /** The value of each series for which the condition holds, however briefly. */
    public Measure<Map<Labels, Double>> condition() {
        return Measure.labelled(name, condition);
    }

    Duration interval() {
        return interval;
    }

    Expr expr() {
        return condition;
    }

    @Override
    public String toString() {
        return name + " (" + severity + ")";
    }
}
