package io.gpuaas.allocation.slo;

import io.gpuaas.allocation.ledger.tokens.ModelNames;
import io.gpuaas.allocation.meter.AccessLog;
import io.gpuaas.allocation.meter.counters.Engines;
import io.gpuaas.allocation.meter.counters.ServingNames;
import io.gpuaas.metrics.exporter.translate.TranslatingReader;
import io.gpuaas.metrics.measure.MeasureSettings;
import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.metrics.series.SampleSource;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.party.Slo;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Window;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Quantiles, attainment and goodput, by model and by tenant. From histograms they are intervals wherever the buckets
 * cannot say more, and from logs they are exact.
 *
 * <pre>{@code
 * SloReport report = SloReport.read(prometheus, Slo.of(Duration.ofSeconds(2), Duration.ofMillis(50)), window);
 * }</pre>
 */
public final class SloReport implements JsonResult {
    private final Slo slo;
    private final Window window;
    private final ModelNames names;
    private final List<SloLine> lines;
    private final Map<String, List<LoadPoint>> history;
    private final List<Finding> findings;

    SloReport(
            Slo slo,
            Window window,
            ModelNames names,
            List<SloLine> lines,
            Map<String, List<LoadPoint>> history,
            List<Finding> findings) {
        this.slo = slo;
        this.window = window;
        this.names = names;
        this.lines = lines.stream()
                .sorted(Comparator.comparing(SloLine::model)
                        .thenComparing(line -> line.tenant().orElse("")))
                .toList();
        this.history = history;
        this.findings = List.copyOf(findings);
    }

    /** Reads the engines' histograms for models, and the gateway's, of streamed requests, for tenants. */
    public static SloReport read(SampleSource source, Slo slo, Window window) {
        return read(source, slo, window, MeasureSettings.builder().build());
    }

    /** Takes the dialects, vLLM's prefix and the labels of models and tenants from the settings. */
    public static SloReport read(SampleSource source, Slo slo, Window window, MeasureSettings names) {
        try (SampleReader reader =
                new TranslatingReader(source.open(), names.dialects(), names.modelLabel(), names.tenantLabel())) {
            return ScrapedLatencies.read(reader, new Engines(ServingNames.of(names), names.dialects()), slo, window);
        }
    }

    /** Reads access logs. Time per output token is the time after the first token, divided by the remaining tokens. */
    public static SloReport read(AccessLog log, Slo slo, Window window) {
        return LoggedLatencies.read(log, slo, window);
    }

    /** The SLO that every line is judged by. */
    public Slo slo() {
        return slo;
    }

    /** The time whose requests are counted. */
    public Window window() {
        return window;
    }

    /** Each model, followed by its tenants. */
    public List<SloLine> lines() {
        return lines;
    }

    /** Returns the line of a model as a whole. It refuses a name that has none. */
    public SloLine model(String name) {
        return line(name, "");
    }

    /** Returns the line of one tenant on one model. It refuses a pair that has none. */
    public SloLine tenant(String name, String model) {
        if (name.isBlank()) {
            throw new BadInputException("A tenant's name cannot be blank");
        }
        return line(model, name);
    }

    /** As {@link #tenant}, and empty if there is no such line. With no name, it finds the model's own. */
    public Optional<SloLine> findLine(String tenant, String model) {
        return lines.stream()
                .filter(line -> line.model().equals(names.of(model))
                        && line.tenant().orElse("").equals(tenant))
                .findFirst();
    }

    private SloLine line(String model, String tenant) {
        return findLine(tenant, model)
                .orElseThrow(
                        () -> new BadInputException("No line is of " + Texts.excerpt((model + " " + tenant).strip())
                                + ". For one with no requests, findLine is empty."));
    }

    /** A point for each replica and quarter hour, lightest load first. Logs name no replica, and give none. */
    public List<LoadPoint> loadPoints(String model) {
        return history.getOrDefault(names.of(model), List.of()).stream()
                .sorted(Comparator.comparingDouble(LoadPoint::requestsPerSecond))
                .toList();
    }

    /** Warnings about the latencies, such as requests that lack one. */
    public List<Finding> findings() {
        return findings;
    }

    /** Returns the lines aligned for a terminal. The findings are not in it. */
    public String toTable() {
        return SloFormats.table(this);
    }

    /** Returns the lines and findings. Each figure is its two bounds, and an infinite one is null. */
    @Override
    public String toJson() {
        return SloFormats.json(this);
    }

    /** Returns a row for each line, with two columns for the bounds of each figure. */
    public String toCsv() {
        return SloFormats.csv(this);
    }

    @Override
    public String toString() {
        return "SloReport " + window + ": "
                + Texts.some(lines.stream().map(SloLine::toString).toList());
    }
}
