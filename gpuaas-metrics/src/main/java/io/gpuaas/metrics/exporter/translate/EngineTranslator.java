package io.gpuaas.metrics.exporter.translate;

import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.dialect.ExportedLabels;
import io.gpuaas.metrics.dialect.VllmMetric;
import io.gpuaas.metrics.dialect.Wildcards;
import io.gpuaas.metrics.exporter.EngineDialect;
import io.gpuaas.metrics.promql.Buckets;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.value.Lists;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Gives an engine's series the labels of vLLM. All the labels by which a process splits its counts are joined into one, {@code engine}. */
public final class EngineTranslator implements Translator {
    /** Its first group is the name of a pod's Deployment, StatefulSet or Job. */
    public static final String WORKLOAD_OF_POD =
            "(.+?)(?:-[bcdfghjklmnpqrstvwxz2456789]{6,10})?-(?:[bcdfghjklmnpqrstvwxz2456789]{5}|\\d+)";

    /** The labels that say where a series was scraped, and by whom. */
    public static final List<String> SCRAPE_LABELS = Lists.concat(
            VllmMetric.PROCESS_LABELS,
            List.copyOf(new TreeSet<>(DcgmDialect.SCRAPER_LABELS)),
            List.of("service", "container", "node"));

    private static final Pattern WORKLOAD = Pattern.compile(WORKLOAD_OF_POD);

    private final EngineDialect dialect;
    private final String modelLabel;
    private final String tenantLabel;
    private final BiPredicate<Labels, String> isOfTarget;

    /** The model and the tenant are put in the given labels. {@code isOfTarget} knows any further labels that a series has from its scrape target. */
    public EngineTranslator(
            EngineDialect dialect, String modelLabel, String tenantLabel, BiPredicate<Labels, String> isOfTarget) {
        this.dialect = dialect;
        this.modelLabel = modelLabel;
        this.tenantLabel = tenantLabel;
        this.isOfTarget = isOfTarget;
    }

    @Override
    public Optional<Series> translate(SourceMetric source, Labels series, Labels info) {
        Map<String, String> labels = new TreeMap<>();
        StringJoiner part = new StringJoiner(",");
        series.asMap().forEach((label, value) -> {
            if (isOfScrape(series, label)
                    || label.equals(Buckets.BOUND_LABEL)
                    || label.equals(VllmMetric.FINISH_REASON_LABEL)) {
                labels.put(label, value);
            }
            if (!isOfScrape(series, label)
                    && !label.equals(Buckets.BOUND_LABEL)
                    && !label.equals(Selector.NAME_LABEL)
                    && !dialect.ignoredLabels().contains(label)
                    && !source.metric().where().containsKey(label)) {
                part.add(label + "=" + value);
            }
        });
        labels.put(Selector.NAME_LABEL, source.target());
        labels.put(VllmMetric.ENGINE_LABEL, part.toString());
        labels.put(modelLabel, modelOf(series));
        dialect.roleLabel()
                .map(series::getOrEmpty)
                .filter(role -> role.matches("prefill|decode"))
                .ifPresent(role -> labels.put(VllmMetric.ROLE_LABEL, role));
        if (dialect.layer() == EngineDialect.Layer.GATEWAY) {
            labels.put(
                    tenantLabel,
                    first(
                            series,
                            Lists.concat(
                                    List.of(tenantLabel),
                                    dialect.tenantLabels().stream()
                                            .filter(it -> series.get(it) != null && !isOfTarget.test(series, it))
                                            .toList())));
        }
        return Optional.of(new Series(Labels.of(labels), ""));
    }

    private boolean isOfScrape(Labels series, String label) {
        return SCRAPE_LABELS.contains(label)
                || label.equals(VllmMetric.ROLE_LABEL)
                || (!label.equals(Selector.NAME_LABEL)
                        && !label.equals(Buckets.BOUND_LABEL)
                        && isOfTarget.test(series, label));
    }

    /** Two workloads that give no model's name, or the same generic one, may serve different models. */
    private String modelOf(Labels series) {
        String named = first(series, Lists.concat(List.of(modelLabel), dialect.modelLabels()));
        String pod = ExportedLabels.ownValue(series, "pod");
        if (!named.isEmpty() && (pod.isEmpty() || !Wildcards.anyMatches(dialect.genericModels(), named))) {
            return named;
        }
        Matcher workload = WORKLOAD.matcher(pod);
        return pod.isEmpty()
                ? dialect.name()
                : ExportedLabels.ownValue(series, "namespace") + "/" + (workload.matches() ? workload.group(1) : pod);
    }

    private static String first(Labels series, List<String> labels) {
        return labels.stream()
                .map(series::getOrEmpty)
                .filter(it -> !it.isEmpty())
                .findFirst()
                .orElse("");
    }
}
