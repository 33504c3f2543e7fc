package io.gpuaas.metrics.exporter.translate;

import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.dialect.ExportedLabels;
import io.gpuaas.metrics.dialect.Translated;
import io.gpuaas.metrics.dialect.Wildcards;
import io.gpuaas.metrics.exporter.AcceleratorDialect;
import io.gpuaas.metrics.exporter.Metric;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.value.Lists;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Gives an accelerator's series the labels of dcgm-exporter. A partition becomes an instance with a profile such as {@code 1/8}. */
public final class AcceleratorTranslator implements Translator {
    /** The labels in which scrape configurations put a target's node. */
    public static final List<String> NODE_LABELS =
            Lists.concat(DcgmDialect.NODE_LABELS, List.of("node_name", "nodename"));

    /** Matches a target's address that has a host's name, which is its first group. An IP address may be a pod's, so it names no node. */
    public static final String NAMED_ADDRESS = "([^:\\[]*[a-zA-Z][^:]*)(?::\\d+)?";

    private static final Pattern HOST = Pattern.compile(NAMED_ADDRESS);
    /** Matches what an exporter writes where it has no value. */
    public static final String NO_VALUE = "(?i:n/?a|none|unknown)";

    private static final String CLUSTER = "cluster";

    private final AcceleratorDialect dialect;
    private final List<String> hostLabels;
    private final DeviceIdentity devices;
    private final Map<String, DerivedLabel> derived = new HashMap<>();

    /** Two clusters may have machines of one name, so with {@code hasClusters} an id that is made from that name has the cluster too. */
    public AcceleratorTranslator(AcceleratorDialect dialect, boolean hasClusters) {
        this.dialect = dialect;
        this.hostLabels = Lists.concat(dialect.hostLabel().stream().toList(), NODE_LABELS);
        this.devices = new DeviceIdentity(
                dialect,
                Lists.concat(
                        hasClusters ? List.of(dialect.clusterLabel().orElse(CLUSTER)) : List.of(),
                        dialect.deviceLabels()));
        usedLabels().forEach(label -> derived.put(label, DerivedLabel.ABSENT));
        derived.putAll(devices.labels());
        derived.put(
                DcgmDialect.HOST_LABELS.get(0), DerivedLabel.ofFirst(hostLabels, List.of("instance"), this::hostOf));
        if (dialect.podLabel().isEmpty() && dialect.jobLabel().isEmpty()) {
            derived.put(Translated.NO_HOLDERS_LABEL, DerivedLabel.of(List.of(), series -> "true"));
        }
        renamedLabels(dialect).forEach((label, own) -> {
            derived.put(own, DerivedLabel.ABSENT);
            derived.put(label, DerivedLabel.renaming(own));
        });
    }

    /** The exporter's labels that get another name, by that name. */
    public static Map<String, String> renamedLabels(AcceleratorDialect dialect) {
        Map<String, String> renamed = new TreeMap<>();
        dialect.podLabel()
                .ifPresent(pod -> Map.of(
                                "pod",
                                pod,
                                "namespace",
                                dialect.namespaceLabel(),
                                "container",
                                dialect.containerLabel())
                        .forEach((label, own) -> {
                            if (!own.equals(label)) {
                                renamed.put(ExportedLabels.renamed(label), own);
                            }
                        }));
        dialect.jobLabel()
                .filter(it -> !it.equals(DcgmDialect.SLURM_JOB))
                .ifPresent(it -> renamed.put(DcgmDialect.SLURM_JOB, it));
        dialect.clusterLabel().filter(it -> !it.equals(CLUSTER)).ifPresent(it -> renamed.put(CLUSTER, it));
        return renamed;
    }

    /** The labels that would mislead if they stayed: those that describe the card, and any that dcgm-exporter gives a meaning. */
    private List<String> usedLabels() {
        List<String> used = new ArrayList<>(Lists.concat(
                dialect.ignoredLabels(),
                dialect.deviceLabels(),
                dialect.modelLabels(),
                DcgmDialect.CARD_LABELS,
                DcgmDialect.HOST_LABELS,
                hostLabels));
        Stream.of(dialect.cardLabel(), dialect.modeLabel())
                .flatMap(Optional::stream)
                .forEach(used::add);
        used.addAll(dialect.where().keySet());
        dialect.metrics().forEach(metric -> {
            used.addAll(metric.where().keySet());
            metric.meanOver().ifPresent(used::add);
        });
        if (!dialect.podLabel().equals(Optional.of(DcgmDialect.POD_LABEL))) {
            used.addAll(DcgmDialect.placesOfPod());
        }
        used.removeAll(
                Lists.concat(List.copyOf(DcgmDialect.SCRAPER_LABELS), DcgmDialect.NODE_LABELS, List.of(CLUSTER)));
        return used;
    }

    @Override
    public Optional<DerivedLabel> derivationOf(String label) {
        return Optional.ofNullable(derived.get(label));
    }

    @Override
    public boolean averages(SourceMetric source) {
        return source.target().equals(Translated.ACTIVITY)
                && (dialect.seriesPerCore() || source.metric().meanOver().isPresent());
    }

    @Override
    public Optional<Series> translate(SourceMetric source, Labels own, Labels info) {
        Labels series = Lists.concat(dialect.modelLabels(), hostLabels).stream()
                .filter(label -> own.get(label) == null && info.get(label) != null)
                .reduce(own, (all, label) -> all.with(label, info.getOrEmpty(label)), (one, other) -> one);
        Metric metric = source.metric();
        boolean isActivity = source.target().equals(Translated.ACTIVITY);
        if (metric.scope() != Metric.Scope.ALL
                && isActivity != (devices.profileOf(series).isEmpty() == (metric.scope() == Metric.Scope.CARDS))) {
            return Optional.empty();
        }
        Map<String, String> labels = new TreeMap<>(series.asMap());
        derived.forEach(
                (label, derivation) -> labels.put(label, derivation.value().apply(series)));
        labels.put(Selector.NAME_LABEL, source.target());
        labels.put(Translated.GAUGE_LABEL, isActivity ? metric.shownAs().orElse(metric.name()) : "");
        mendHolder(labels, info);
        String core = isActivity
                ? metric.meanOver().map(series::getOrEmpty).orElse("")
                        + (dialect.seriesPerCore() ? "/" + value(series, dialect.numberLabel()) : "")
                : "";
        return Optional.of(new Series(Labels.of(labels), core));
    }

    @Override
    public void requireDistinct(Labels series, long time, Map<Object, String> seen) {
        devices.requireDistinct(series, time, seen);
    }

    private void mendHolder(Map<String, String> labels, Labels info) {
        if (Wildcards.anyMatches(
                dialect.exporterPods(), labels.getOrDefault("pod", "") + "/" + labels.getOrDefault("container", ""))) {
            labels.remove("pod");
        }
        dialect.severalPods()
                .ifPresent(mark -> labels.replaceAll((label, value) ->
                        !value.equals(mark) ? value : label.endsWith("pod") ? Translated.SEVERAL_PODS : ""));
        if (dialect.partHolderMetric().isPresent() && info.size() > 0) {
            labels.keySet().removeAll(Lists.concat(DcgmDialect.placesOfNamespace(), DcgmDialect.placesOfContainer()));
            labels.put(DcgmDialect.EXPORTED_POD_LABEL, Translated.SEVERAL_PODS);
        }
    }

    /** A store that folds case may have respelled the name. */
    static String value(Labels series, String label) {
        String found = series.get(label);
        for (int i = 0; found == null && i < series.size(); i++) {
            found = series.name(i).equalsIgnoreCase(label) ? series.value(i) : null;
        }
        return Objects.requireNonNullElse(found, "");
    }

    private String hostOf(Labels series) {
        return hostLabels.stream()
                .map(label -> value(series, label))
                .filter(it -> !it.isEmpty())
                .findFirst()
                .orElseGet(() -> {
                    Matcher address = HOST.matcher(series.getOrEmpty("instance"));
                    return address.matches() && !address.group(1).equals("localhost") ? address.group(1) : "";
                });
    }
}
