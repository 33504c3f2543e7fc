package io.gpuaas.metrics.exporter;

import io.gpuaas.metrics.dialect.Wildcards;
import io.gpuaas.model.document.Choices;
import io.gpuaas.model.document.Fields;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.value.Lists;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Dialects as YAML or JSON. The keys are the names of the builders' methods. */
final class DialectsFile {
    private static final String WHAT = "a file of dialects";
    private static final List<String> KEYS = List.of("accelerators", "engines", "without");
    private static final List<String> COMMON_KEYS =
            List.of("name", "prefixes", "where", "metrics", "modelLabels", "ignoredLabels");
    private static final List<String> ACCELERATOR_KEYS = Lists.concat(
            COMMON_KEYS,
            List.of(
                    "cardLabel",
                    "cardPrefix",
                    "deviceLabels",
                    "seriesPerCore",
                    "idsVary",
                    "partHolderMetric",
                    "modelNames",
                    "hostLabel",
                    "infoMetric",
                    "infoLabel",
                    "podLabel",
                    "namespaceLabel",
                    "containerLabel",
                    "jobLabel",
                    "clusterLabel",
                    "severalPods",
                    "exporterPods",
                    "modeLabel",
                    "partitions",
                    "cores",
                    "resources",
                    "nodeModelLabels",
                    "nodeModeLabels"));
    private static final List<String> ENGINE_KEYS = Lists.concat(
            COMMON_KEYS, List.of("layer", "genericModels", "roleLabel", "partLabels", "tenantLabels", "caveat"));
    private static final List<String> METRIC_KEYS =
            List.of("gives", "name", "unit", "where", "scope", "meanOver", "shownAs", "faultAt", "faultAbove");
    private static final int MAX_ITEMS = 100;

    private final Set<String> names = new HashSet<>();
    private Dialects dialects;

    private DialectsFile(Dialects base) {
        this.dialects = base;
    }

    static Dialects read(Path file, Dialects base) {
        return new DialectsFile(base).read(Fields.read(file, WHAT, KEYS));
    }

    static Dialects parse(String yaml, Dialects base) {
        return new DialectsFile(base).read(Fields.parse("dialects", yaml, WHAT, KEYS));
    }

    private Dialects read(Fields file) {
        file.limit(MAX_ITEMS, "accelerators", "engines", "without");
        file.values("without", name -> dialects = dialects.without(name));
        file.list("accelerators", ACCELERATOR_KEYS, this::readAccelerator);
        file.list("engines", ENGINE_KEYS, this::readEngine);
        return file.finish(() -> dialects);
    }

    private Dialect add(Dialect dialect) {
        Names.require(names.add(dialect.name()), "the name " + dialect.name() + " is given twice; keep one");
        dialects = dialects.with(dialect);
        return dialect;
    }

    private static String nameOf(Fields fields, List<String> keys) {
        fields.limit(MAX_ITEMS, keys.toArray(String[]::new));
        return fields.required("name", "acme", it -> Names.dialect(it.toLowerCase(Locale.ROOT)))
                .orElse("");
    }

    private Optional<Dialect> readAccelerator(Fields fields) {
        AcceleratorDialect.Builder dialect = AcceleratorDialect.builder(nameOf(fields, ACCELERATOR_KEYS))
                .prefixes(fields.exactTexts("prefixes"))
                .where(fields.pairs("where", Wildcards::checked))
                .metrics(fields.list("metrics", METRIC_KEYS, DialectsFile::readMetric))
                .modelLabels(fields.values("modelLabels", Names::label))
                .ignoredLabels(fields.values("ignoredLabels", Names::label))
                .cardLabel(fields.optional("cardLabel", Names::label))
                .cardPrefix(fields.optional("cardPrefix", it -> it))
                .deviceLabels(fields.values("deviceLabels", Names::label))
                .seriesPerCore(
                        fields.optional("seriesPerCore", DialectsFile::truth).orElse(false))
                .idsVary(fields.optional("idsVary", DialectsFile::truth).orElse(false))
                .partHolderMetric(fields.optional("partHolderMetric", Names::metric))
                .hostLabel(fields.optional("hostLabel", Names::label))
                .infoMetric(fields.optional("infoMetric", Names::metric))
                .infoLabel(fields.optional("infoLabel", Names::label))
                .podLabel(fields.optional("podLabel", Names::label))
                .jobLabel(fields.optional("jobLabel", Names::label))
                .clusterLabel(fields.optional("clusterLabel", Names::label))
                .severalPods(fields.optional("severalPods", it -> it))
                .exporterPods(fields.values("exporterPods", Wildcards::checked))
                .modeLabel(fields.optional("modeLabel", Names::label))
                .partitions(fields.list(
                        "partitions", List.of("modes", "models", "resources", "perCard"), DialectsFile::readPart))
                .cores(fields.list("cores", List.of("models", "resources", "perCard"), DialectsFile::readPart))
                .resources(fields.values("resources", Names::resource))
                .nodeModelLabels(fields.values("nodeModelLabels", Names::nodeLabel))
                .nodeModeLabels(fields.values("nodeModeLabels", Names::nodeLabel));
        fields.optional("namespaceLabel", Names::label).ifPresent(dialect::namespaceLabel);
        fields.optional("containerLabel", Names::label).ifPresent(dialect::containerLabel);
        Map<String, String> modelNames = new LinkedHashMap<>();
        fields.list(
                        "modelNames",
                        List.of("match", "name"),
                        item -> item.required("match", "\"*X100*\"", Wildcards::checked)
                                .map(match -> Map.entry(
                                        match, item.optional("name", it -> it).orElse(""))))
                .forEach(it -> modelNames.putIfAbsent(it.getKey(), it.getValue()));
        return fields.build(() -> add(dialect.modelNames(modelNames).build()));
    }

    private Optional<Dialect> readEngine(Fields fields) {
        EngineDialect.Builder dialect = EngineDialect.builder(nameOf(fields, ENGINE_KEYS))
                .prefixes(fields.exactTexts("prefixes"))
                .where(fields.pairs("where", Wildcards::checked))
                .metrics(fields.list("metrics", METRIC_KEYS, DialectsFile::readMetric))
                .modelLabels(fields.values("modelLabels", Names::label))
                .ignoredLabels(fields.values("ignoredLabels", Names::label))
                .genericModels(fields.values("genericModels", Wildcards::checked))
                .roleLabel(fields.optional("roleLabel", Names::label))
                .partLabels(fields.values("partLabels", Names::label))
                .tenantLabels(fields.values("tenantLabels", Names::label))
                .caveat(fields.optional("caveat", it -> it));
        fields.optional("layer", Choices.parser(EngineDialect.Layer.class)).ifPresent(dialect::layer);
        return fields.build(() -> add(dialect.build()));
    }

    private static Optional<Metric> readMetric(Fields fields) {
        Metric.Builder metric = Metric.builder()
                .unit(fields.optional("unit", Choices.parser(Unit.class)))
                .where(fields.pairs("where", Wildcards::checked))
                .meanOver(fields.optional("meanOver", Names::label))
                .shownAs(fields.optional("shownAs", it -> it));
        fields.required("gives", "activity", Choices.parser(Quantity.class)).ifPresent(metric::gives);
        fields.required("name", "acme_busy_percent", Names::metric).ifPresent(metric::name);
        fields.optional("scope", Choices.parser(Metric.Scope.class)).ifPresent(metric::scope);
        fields.optional("faultAt", DialectsFile::wholeNumber).ifPresent(metric::faultAt);
        fields.optional("faultAbove", DialectsFile::wholeNumber).ifPresent(metric::faultAbove);
        return fields.build(metric::build);
    }

    private static Optional<CardPart> readPart(Fields fields) {
        fields.requireFilled("modes", "models", "resources");
        CardPart.Builder part = CardPart.builder()
                .modes(fields.values("modes", it -> it))
                .models(fields.values("models", Wildcards::checked))
                .resources(fields.values("resources", Names::resource));
        fields.required("perCard", "8", DialectsFile::wholeNumber).ifPresent(part::perCard);
        return fields.build(part::build);
    }

    private static int wholeNumber(String text) {
        Names.require(text.matches("-?\\d{1,9}"), "'" + Texts.excerpt(text) + "' is no whole number");
        return Integer.parseInt(text);
    }

    private static boolean truth(String text) {
        Names.require(text.matches("(?i)true|false|yes|no"), "'" + Texts.excerpt(text) + "' is neither true nor false");
        return text.matches("(?i)true|yes");
    }
}
