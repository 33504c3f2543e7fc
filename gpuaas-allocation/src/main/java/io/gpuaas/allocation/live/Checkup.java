package io.gpuaas.allocation.live;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuaas.allocation.io.Csv;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.allocation.io.TextTable;
import io.gpuaas.metrics.dialect.GatewayMetrics;
import io.gpuaas.metrics.exporter.EngineDialect;
import io.gpuaas.metrics.exporter.Quantity;
import io.gpuaas.metrics.exporter.translate.SourceMetric;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.text.Texts;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** What the {@link Doctor} found: which telemetry layers are present, and each problem with its fix. */
public final class Checkup implements JsonResult {
    /** These make a month's bill fail or omit somebody's GPUs, unless kube-state-metrics compensates for them. */
    private static final Set<Finding.Code> BLOCKING = Set.of(
            Finding.Code.NO_CARDS,
            Finding.Code.POD_MAPPING_OFF,
            Finding.Code.UNOWNED_ACTIVITY,
            Finding.Code.SHORT_RETENTION,
            Finding.Code.NO_METERED_GAUGE,
            Finding.Code.NODES_NOT_SCRAPED,
            Finding.Code.FRACTION_METADATA_MISSING);

    private final Map<Layer, String> seen;
    private final String history;
    private final Set<Finding.Code> blocking;
    private final List<Finding> findings;

    Checkup(DoctorInput now, String history, List<Finding> findings) {
        Set<Finding.Code> compensated = now.kube.compensatesFor(now.holders);
        this.blocking =
                BLOCKING.stream().filter(code -> !compensated.contains(code)).collect(Collectors.toSet());
        this.seen = layersIn(now);
        this.history = history;
        this.findings = findings.stream()
                .sorted(Comparator.comparing(finding -> !blocking.contains(finding.code())))
                .toList();
    }

    /** The layers that are there, from the card up. A platform that serves no models needs only the first two. */
    public Set<Layer> layers() {
        return Collections.unmodifiableSet(seen.keySet());
    }

    /** The problems, each with its fix as the advice. Those that prevent a correct bill come first. */
    public List<Finding> findings() {
        return findings;
    }

    /** Whether no problem was found that makes GPU-hours or costs wrong. Others may still affect teams or idle cost. */
    public boolean isFitToBill() {
        return blockingCodes().isEmpty();
    }

    private List<String> blockingCodes() {
        return findings.stream()
                .map(Finding::code)
                .filter(blocking::contains)
                .map(Finding.Code::name)
                .distinct()
                .toList();
    }

    private String detail(Layer layer) {
        return seen.getOrDefault(layer, advice(layer));
    }

    private static String name(Layer layer) {
        return layer.name().toLowerCase(Locale.ROOT);
    }

    /** Returns the layers, the problems and the verdict, for a terminal. */
    public String toTable() {
        TextTable table = new TextTable(3);
        for (Layer layer : Layer.values()) {
            table.addRow(List.of(name(layer), seen.containsKey(layer) ? "present" : "missing", detail(layer)));
        }
        StringJoiner text = new StringJoiner("\n").add(table + history + "\n");
        findings.forEach(finding -> text.add(finding.code() + ": " + SafeText.printable(finding.message())
                + "\n  Cure: " + SafeText.printable(finding.advice()) + "\n"));
        return text.add(this + "\n").toString();
    }

    /** Returns the verdict, the layers, the retention and the findings. */
    @Override
    public String toJson() {
        ObjectNode tree = Json.object().put("fitToBill", isFitToBill());
        ArrayNode layers = tree.putArray("layers");
        for (Layer layer : Layer.values()) {
            layers.addObject()
                    .put("layer", name(layer))
                    .put("present", seen.containsKey(layer))
                    .put("detail", detail(layer));
        }
        return Json.print(Json.withFindings(tree.put("history", history), findings));
    }

    /** Returns the problems. */
    public String toCsv() {
        return Csv.of(
                List.of("code", "message", "advice"),
                Json.withFindings(Json.object(), findings).get("findings"));
    }

    @Override
    public String toString() {
        if (!isFitToBill()) {
            return "Not fit to bill from: cure " + String.join(", ", blockingCodes()) + " first.";
        }
        return "Fit to bill from"
                + (findings.isEmpty() ? "." : ", with " + Texts.count(findings.size(), "lesser problem") + ".");
    }

    /** Returns a description of each layer that is present. */
    private static Map<Layer, String> layersIn(DoctorInput now) {
        Map<Layer, String> seen = new EnumMap<>(Layer.class);
        Snapshot snapshot = now.snapshot;
        if (snapshot.cards() > 0) {
            String gauge = snapshot.activityMetric()
                    .map(metric -> "; activity is " + metric)
                    .orElse("");
            seen.put(
                    Layer.HARDWARE,
                    String.join(" and ", now.exporters)
                            + (now.exporters.size() == 1 ? " reports " : " report ")
                            + Texts.count(snapshot.cards(), "card")
                            + gauge);
        }
        List<String> pods = new ArrayList<>();
        if (!now.holders.isEmpty()) {
            pods.add("the exporter names " + Texts.count(now.holders.size(), "holder"));
        }
        if (now.kube.isPresent) {
            pods.add("kube-state-metrics shows " + KubeSnapshot.describe(now.kube.requested) + " requested");
        }
        if (!pods.isEmpty()) {
            seen.put(Layer.POD, String.join("; ", pods));
        }
        if (!snapshot.models().isEmpty()) {
            SortedMap<String, SortedSet<String>> models = new TreeMap<>();
            snapshot.models()
                    .forEach(it -> models.computeIfAbsent(it.engine(), key -> new TreeSet<>())
                            .add(it.model()));
            seen.put(
                    Layer.ENGINE,
                    models.entrySet().stream()
                            .map(it -> it.getKey() + " serves " + Texts.some(it.getValue()))
                            .collect(Collectors.joining("; ")));
        }
        if (now.has(GatewayMetrics.OUTPUT_TOKENS) || now.has(GatewayMetrics.READY_ENDPOINTS)) {
            seen.put(Layer.REQUEST, "the Endpoint Picker is scraped");
        } else {
            now.settings.dialects().engines().stream()
                    .filter(it -> it.layer() == EngineDialect.Layer.GATEWAY
                            && now.has(List.of(SourceMetric.targetOf(it, Quantity.OUTPUT_TOKENS))))
                    .findFirst()
                    .ifPresent(it -> seen.put(Layer.REQUEST, it.name() + " counts tokens"));
        }
        return seen;
    }

    /** How to add a missing layer, and what it provides. */
    private static String advice(Layer layer) {
        return switch (layer) {
            case HARDWARE -> "scrape dcgm-exporter (port 9400) on each GPU node";
            case POD -> "for who holds a card, turn on the exporter's pod mapping";
            case ENGINE -> "for tokens and latency, scrape the /metrics of vLLM or another engine";
            case REQUEST -> "for tenants, scrape the Endpoint Picker (port 9090, with a token)";
        };
    }
}
