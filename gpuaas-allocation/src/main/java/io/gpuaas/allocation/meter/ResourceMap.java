package io.gpuaas.allocation.meter;

import io.gpuaas.allocation.io.Sheet;
import io.gpuaas.allocation.meter.lifecycle.SiteResources;
import io.gpuaas.metrics.dialect.MigProfiles;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.text.Texts;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Says what one unit is of a Kubernetes resource or Slurm GRES that gpuaas cannot size by itself. It is a CSV file:
 *
 * <pre>
 * resource,unit,model,nodes
 * gres/shard,1/32,,
 * gres/gpu:1g,1g.10gb,NVIDIA A100-SXM4-80GB,
 * aliyun.com/gpu-mem,1 GiB,,
 * nvidia.com/gpu,1/4,,t4-.*
 * example.com/gpu-licence,none,,
 * </pre>
 *
 * <p>{@code model} and {@code nodes}, a regular expression, are optional. The first row that fits counts. Immutable.
 */
public final class ResourceMap {
    private static final long MAX_UNITS_PER_CARD = 1_000_000;
    private static final List<String> COLUMNS = List.of("resource", "unit", "model", "nodes");
    private static final Pattern FRACTION = Pattern.compile("1 ?/ ?([1-9]\\d{0,5})");
    private static final Pattern DECIMAL = Pattern.compile("(\\d{0,3}[.,]?\\d{1,12}) ?(%?)");
    private static final Pattern MEMORY = Pattern.compile("([1-9]\\d{0,5}) ?([mg])ib?");
    private static final Sheet.Form FORM = Sheet.Form.withColumns(
            true,
            "A resource map is CSV with the columns resource and unit, and perhaps model and nodes.",
            "resource",
            "unit");

    final List<SiteResources.Entry> entries;

    private ResourceMap(List<SiteResources.Entry> entries) {
        this.entries = List.copyOf(entries);
    }

    /** Reads a file. A wrong row is a {@link BadInputException} that names its line. */
    public static ResourceMap read(Path file) {
        return of(Sheet.read(file, FORM));
    }

    /** Reads the text of a CSV file, as {@link #read} does. */
    public static ResourceMap parse(String csv) {
        return of(Sheet.parse("resource map", csv, FORM));
    }

    /** One resource on all nodes, as in {@code ResourceMap.of("gres/shard", "1/32")}. */
    public static ResourceMap of(String resource, String unit) {
        return new ResourceMap(List.of()).with(resource, unit);
    }

    /** Returns a copy with one more resource, which applies on all nodes. */
    public ResourceMap with(String resource, String unit) {
        List<SiteResources.Entry> all = new ArrayList<>(entries);
        all.add(new SiteResources.Entry(keyOf(resource), node -> true, meaningOf(unit, "")));
        return new ResourceMap(all);
    }

    private static ResourceMap of(Sheet sheet) {
        sheet.columns().stream()
                .filter(column -> !column.isEmpty() && !COLUMNS.contains(column))
                .findFirst()
                .ifPresent(column -> {
                    throw new BadInputException(sheet.name() + ": it has no use for the column " + Texts.excerpt(column)
                            + ". " + FORM.advice());
                });
        List<SiteResources.Entry> entries = new ArrayList<>();
        Map<List<String>, SiteResources.Meaning> said = new HashMap<>();
        sheet.forEachRow(row -> {
            row.requireAligned();
            String key = row.get("resource", ResourceMap::keyOf);
            SiteResources.Meaning meaning = row.get("unit", unit -> meaningOf(unit, row.get("model")));
            if (!said.computeIfAbsent(List.of(key, row.get("nodes")), first -> meaning)
                    .equals(meaning)) {
                throw new BadInputException(
                        "an earlier row gives " + Texts.excerpt(row.get("resource")) + " another unit or model");
            }
            entries.add(new SiteResources.Entry(
                    key, row.get("nodes").isEmpty() ? node -> true : row.get("nodes", ResourceMap::nodesOf), meaning));
        });
        return new ResourceMap(entries);
    }

    private static String keyOf(String resource) {
        if (!resource.strip().matches("[\\w.-]+/[\\w.:+-]+")) {
            throw new BadInputException("'" + Texts.excerpt(resource)
                    + "' is no resource; write it as example.com/gpu, gres/shard or gres/gpu:TYPE");
        }
        return SiteResources.keyOf(resource.strip());
    }

    private static Predicate<String> nodesOf(String regex) {
        LabelMatcher names = LabelMatcher.of("node", LabelMatcher.Operator.MATCHES, "(?i)" + regex);
        return node -> names.accepts(Labels.of("node", node));
    }

    private static SiteResources.Meaning meaningOf(String unit, String modelName) {
        String text = unit.strip().toLowerCase(Locale.ROOT);
        Optional<CardModel> model =
                Optional.of(modelName).filter(it -> !it.isEmpty()).map(CardModel::of);
        Optional<MigProfile> profile = MigProfiles.parse(text);
        Matcher memory = MEMORY.matcher(text);
        if (memory.matches()) {
            return new SiteResources.Meaning(
                    0, Long.parseLong(memory.group(1)) * (memory.group(2).equals("g") ? 1024 : 1), null, model);
        }
        return new SiteResources.Meaning(
                text.equals("none") ? 0 : profile.isPresent() ? 1 : unitsPerCard(text), 0, profile.orElse(null), model);
    }

    /** Accepts decimals too, because a spreadsheet may have converted 1/32 to one. */
    private static long unitsPerCard(String text) {
        Matcher fraction = FRACTION.matcher(text);
        if (fraction.matches()) {
            return Long.parseLong(fraction.group(1));
        }
        Matcher decimal = DECIMAL.matcher(text);
        double units = decimal.matches()
                ? (decimal.group(2).isEmpty() ? 1 : 100)
                        / Double.parseDouble(decimal.group(1).replace(',', '.'))
                : 0;
        if (units < 1 || units > MAX_UNITS_PER_CARD || Math.abs(units / Math.rint(units) - 1) > 1e-5) {
            throw new BadInputException(
                    "'" + Texts.excerpt(text) + "' is no unit. Write 1 for a card, 1/32 if 32 make a card,"
                            + " a MIG profile such as 1g.10gb, memory such as 1024 MiB, or none if it is no GPU");
        }
        return Math.round(units);
    }

    @Override
    public String toString() {
        return "ResourceMap of " + Texts.count(entries.size(), "row");
    }
}
