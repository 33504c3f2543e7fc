package io.gpuaas.metrics.measure;

import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.dialect.GatewayMetrics;
import io.gpuaas.metrics.dialect.MigSlices;
import io.gpuaas.metrics.dialect.VllmMetric;
import io.gpuaas.metrics.exporter.Dialects;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.text.Texts;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.immutables.value.Value;

/** The label names and thresholds of the rules, the dashboard and the calculators. All have defaults. */
@Value.Immutable
public abstract class MeasureSettings {
    private static final Pattern LABEL_NAME = Pattern.compile("[a-zA-Z_]\\w{0,252}");
    private static final Pattern LABEL_KEY = Pattern.compile("[a-zA-Z_][\\w./-]{0,316}");
    private static final Pattern METRIC_PREFIX = Pattern.compile("[a-zA-Z_:][\\w:]{0,99}");
    private static final Pattern WORD = Pattern.compile("[\\w.-]{1,63}");
    private static final Duration MAX_DURATION = Duration.ofDays(7);
    private static final Duration MAX_RANGE = Duration.ofHours(12);

    MeasureSettings() {}

    /** Begins with every default. */
    public static Builder builder() {
        return new Builder();
    }

    /** The pod label that names its team, as Kubernetes spells it. The default is {@code team}. */
    @Value.Default
    public String teamLabel() {
        return "team";
    }

    /** The pod label that names its queue. By default that is Kueue's, as {@code namespace/name}, or else {@code queue}. */
    public abstract Optional<String> queueLabel();

    /** The label of vLLM's series that names the model. The default is {@code model_name}. */
    @Value.Default
    public String modelLabel() {
        return VllmMetric.MODEL_LABEL;
    }

    /** The label of the gateway's series that names the tenant. The default is {@code fairness_id}. */
    @Value.Default
    public String tenantLabel() {
        return GatewayMetrics.TENANT_LABEL;
    }

    /**
     * Labels that distinguish engines behind one scrape target, such as Ray's {@code WorkerId}. Without them, the
     * engines look like duplicates.
     */
    public abstract List<String> engineLabels();

    /** The prefix of vLLM's metric names. The default is {@code vllm:}. */
    @Value.Default
    public String vllmPrefix() {
        return VllmMetric.DEFAULT_PREFIX;
    }

    /** The accelerators and engines that are read beside dcgm-exporter and vLLM. The default is {@link Dialects#standard}. */
    @Value.Default
    public Dialects dialects() {
        return Dialects.standard();
    }

    /** Matchers added to every selector, such as {@code cluster=prod}. Rules cannot match external labels. */
    public abstract List<LabelMatcher> matchers();

    /** The whole names, in RE2 syntax, of exporter pods that gpuaas does not recognise. These pods hold no card. */
    public abstract Optional<String> exporterPods();

    /** How many compute slices MIG divides a model into, for models that gpuaas does not know. */
    public abstract Map<String, Integer> migSlices();

    /** How often the rules are evaluated. The default is 30 seconds. */
    @Value.Default
    public Duration interval() {
        return Duration.ofSeconds(30);
    }

    /** The activity under which a pod is idle. The default is 0.02. */
    @Value.Default
    public double idleBelow() {
        return 0.02;
    }

    /** How long a pod must be idle before the alert fires. The default is 2 hours. */
    @Value.Default
    public Duration idleFor() {
        return Duration.ofHours(2);
    }

    /** How many workloads may be pending in a queue. The default is 3. */
    @Value.Default
    public int pendingAbove() {
        return 3;
    }

    /** How long a queue must be too deep before the alert fires. The default is 30 minutes. */
    @Value.Default
    public Duration pendingFor() {
        return Duration.ofMinutes(30);
    }

    /** The limit on the p95 of the time to first token. The default is 2 seconds. */
    @Value.Default
    public Duration ttftAbove() {
        return Duration.ofSeconds(2);
    }

    /** How long the time to first token must be too high before the alert fires. The default is 10 minutes. */
    @Value.Default
    public Duration ttftFor() {
        return Duration.ofMinutes(10);
    }

    /** The fraction by which the gateway's token rate may differ from the engines'. The default is 0.03. */
    @Value.Default
    public double tokenGapAbove() {
        return 0.03;
    }

    /** How long the token rates must differ before the alert fires. The default is 1 hour. */
    @Value.Default
    public Duration tokenGapFor() {
        return Duration.ofHours(1);
    }

    /**
     * The range of both token rates. A gateway counts a request when it ends and an engine while it runs, so short
     * ranges are noisy, and each chance agreement resets the alert's timer. The default is 15 minutes.
     */
    @Value.Default
    public Duration tokenGapOver() {
        return Duration.ofMinutes(15);
    }

    /** For how long an XID counts as new, and so for how long its alert fires. The default is 10 minutes. */
    @Value.Default
    public Duration xidNewFor() {
        return Duration.ofMinutes(10);
    }

    /** XIDs that page, in addition to the hardware faults. */
    public abstract Set<Integer> extraPagedXids();

    /** Hardware faults that should not page. */
    public abstract Set<Integer> unpagedXids();

    /** The {@code severity} of an alert that should wake somebody. The default is {@code page}. */
    @Value.Default
    public String pageSeverity() {
        return "page";
    }

    /** The {@code severity} of the other alerts. The default is {@code record}. */
    @Value.Default
    public String recordSeverity() {
        return "record";
    }

    /** The SM clock, in MHz, under which a working card is shown as slow. The default is 1300. */
    @Value.Default
    public int clockBelow() {
        return 1300;
    }

    /** The temperature, in degrees Celsius, over which a card is shown as hot. The default is 85. */
    @Value.Default
    public int temperatureAbove() {
        return 85;
    }

    @Value.Check
    void check() {
        requireName("The team label", teamLabel(), LABEL_KEY);
        queueLabel().ifPresent(label -> requireName("The queue label", label, LABEL_KEY));
        requireName("The model label", modelLabel(), LABEL_NAME);
        engineLabels().forEach(label -> requireName("An engine label", label, LABEL_NAME));
        requireName("The tenant label", tenantLabel(), LABEL_NAME);
        requireName("The prefix of vLLM's metrics", vllmPrefix(), METRIC_PREFIX);
        requireName("A severity", pageSeverity(), WORD);
        requireName("A severity", recordSeverity(), WORD);
        require(!pageSeverity().equals(recordSeverity()), "The two severities must differ");
        matchers().forEach(DcgmDialect::requireWholeCards);
        require(
                matchers().stream()
                        .noneMatch(matcher -> DcgmDialect.placesOf(teamLabel()).contains(matcher.name())),
                "A matcher on the team label would hide free cards and other holders. The figures are by team already.");
        exporterPods().ifPresent(regex -> LabelMatcher.of("pod", LabelMatcher.Operator.MATCHES, regex));
        migSlices().forEach(MigSlices::require);
        requireSeconds("The interval", interval(), 1);
        requireSeconds("The time for which an XID is new", xidNewFor(), 60);
        requireSeconds("The range of the token rates", tokenGapOver(), 60);
        require(
                xidNewFor().compareTo(interval().multipliedBy(2)) >= 0,
                "An XID must be new for at least two intervals, or an evaluation could miss it");
        require(
                xidNewFor().compareTo(MAX_RANGE) <= 0 && tokenGapOver().compareTo(MAX_RANGE) <= 0,
                "An XID can be new, and a token rate be taken, for at most 12 hours: each evaluation reads that much");
        Stream.of(idleFor(), pendingFor(), ttftFor(), tokenGapFor())
                .forEach(time -> requireSeconds("The time before an alert fires", time, 0));
        requireFraction("The idle threshold", idleBelow());
        requireFraction("The token gap", tokenGapAbove());
        require(
                ttftAbove().compareTo(Duration.ofMillis(1)) >= 0 && ttftAbove().compareTo(MAX_DURATION) <= 0,
                "The limit on the time to first token must be from 1 ms to 7 days");
        require(pendingAbove() >= 0, "The limit on pending workloads cannot be negative");
        require(clockBelow() > 0 && temperatureAbove() > 0, "The limits on clock and temperature must be above 0");
        require(Collections.disjoint(extraPagedXids(), unpagedXids()), "No XID can both page and not page");
    }

    private static void requireName(String what, String name, Pattern form) {
        require(form.matcher(name).matches(), what + " cannot be '" + Texts.excerpt(name) + "': it must match " + form);
    }

    private static void requireSeconds(String what, Duration time, int minSeconds) {
        require(
                time.getNano() == 0 && time.getSeconds() >= minSeconds && time.compareTo(MAX_DURATION) <= 0,
                what + " must be whole seconds, from " + minSeconds + "s to 7 days, not " + Texts.duration(time));
    }

    private static void requireFraction(String what, double part) {
        require(part > 0 && part < 1, what + " must be between 0 and 1, as 0.02 is for 2%, not " + part);
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new BadInputException(otherwise);
        }
    }

    /** Builds {@link MeasureSettings}. */
    public static final class Builder extends ImmutableMeasureSettings.Builder {
        Builder() {}
    }
}
