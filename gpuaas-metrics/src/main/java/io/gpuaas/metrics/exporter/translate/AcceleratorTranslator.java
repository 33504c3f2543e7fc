package io.gpuaas.metrics.exporter.translate;

import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.dialect.ExportedLabels;
import io.gpuaas.metrics.dialect.Translated;
import io.gpuaas.metrics.dialect.Wildcards;
import io.gpuaas.metrics.exporter.AcceleratorDialect;
import io.gpuaas.metrics.exporter.CardPart;
import io.gpuaas.metrics.exporter.Metric;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.value.Lists;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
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
    private final List<String> deviceLabels;
    private final Map<String, DerivedLabel> derived = new HashMap<>();

    /** Two clusters may have machines of one name, so with {@code hasClusters} an id that is made from that name has the cluster too. */
    public AcceleratorTranslator(AcceleratorDialect dialect, boolean hasClusters) {
        this.dialect = dialect;
        this.hostLabels = Lists.concat(dialect.hostLabel().stream().toList(), NODE_LABELS);
        this.deviceLabels = Lists.concat(
                hasClusters ? List.of(dialect.clusterLabel().orElse(CLUSTER)) : List.of(), dialect.deviceLabels());
        usedLabels().forEach(label -> derived.put(label, DerivedLabel.ABSENT));
        List<String> ofSize = dialect.modeLabel().isEmpty() && !dialect.seriesPerCore()
                ? List.of()
                : Lists.concat(dialect.modeLabel().stream().toList(), dialect.modelLabels());
        derived.put(
                DcgmDialect.CARD_LABELS.get(0),
                new DerivedLabel(casesOfCard(Lists.concat(deviceLabels, ofSize)), this::cardOf, Optional.empty()));
        derived.put(
                DcgmDialect.HOST_LABELS.get(0), DerivedLabel.ofFirst(hostLabels, List.of("instance"), this::hostOf));
        derived.put(DcgmDialect.MODEL_LABEL, DerivedLabel.of(dialect.modelLabels(), this::modelOf));
        if (dialect.podLabel().isEmpty() && dialect.jobLabel().isEmpty()) {
            derived.put(Translated.NO_HOLDERS_LABEL, DerivedLabel.of(List.of(), series -> "true"));
        }
        if (dialect.modeLabel().isPresent()) {
            derived.put(
                    DcgmDialect.INSTANCE_LABEL,
                    DerivedLabel.of(Lists.concat(ofSize, List.of(dialect.numberLabel())), this::partitionOf));
            derived.put(DcgmDialect.PROFILE_LABEL, DerivedLabel.of(ofSize, this::profileOf));
        }
        renamedLabels(dialect).forEach((label, own) -> {
            derived.put(own, DerivedLabel.ABSENT);
            derived.put(label, DerivedLabel.renaming(own));
        });
    }

    /** A card's id is its own label, with the device's number if it cannot be partitioned, or else is made from these labels. */
    private List<DerivedLabel.Case> casesOfCard(List<String> numbered) {
        if (dialect.cardLabel().isEmpty()) {
            return List.of(new DerivedLabel.Case(List.of(), numbered));
        }
        String card = dialect.cardLabel().get();
        LabelMatcher lacksId = dialect.deviceLabels().isEmpty()
                ? LabelMatcher.of(card, LabelMatcher.Operator.EQUAL, "")
                : LabelMatcher.of(card, LabelMatcher.Operator.MATCHES, NO_VALUE + "?");
        List<DerivedLabel.Case> cases = new ArrayList<>(List.of(new DerivedLabel.Case(List.of(lacksId), numbered)));
        dialect.modeLabel()
                .ifPresentOrElse(
                        mode -> {
                            LabelMatcher hasNoModes = LabelMatcher.of(mode, LabelMatcher.Operator.MATCHES, NO_VALUE);
                            cases.add(new DerivedLabel.Case(
                                    List.of(lacksId.negated(), hasNoModes),
                                    List.of(mode, dialect.numberLabel(), card)));
                            cases.add(new DerivedLabel.Case(
                                    List.of(lacksId.negated(), hasNoModes.negated()), List.of(card)));
                        },
                        () -> cases.add(new DerivedLabel.Case(
                                List.of(lacksId.negated()),
                                Lists.concat(
                                        dialect.seriesPerCore() ? dialect.modelLabels() : List.of(), List.of(card)))));
        return cases;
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
                && isActivity != (profileOf(series).isEmpty() == (metric.scope() == Metric.Scope.CARDS))) {
            return Optional.empty();
        }
        Map<String, String> labels = new TreeMap<>(series.asMap());
        derived.forEach(
                (label, derivation) -> labels.put(label, derivation.value().apply(series)));
        labels.put(Selector.NAME_LABEL, source.target());
        labels.put(Translated.GAUGE_LABEL, isActivity ? metric.shownAs().orElse(metric.name()) : "");
        mendHolder(labels);
        String core = isActivity
                ? metric.meanOver().map(series::getOrEmpty).orElse("")
                        + (dialect.seriesPerCore() ? "/" + value(series, dialect.numberLabel()) : "")
                : "";
        return Optional.of(new Series(Labels.of(labels), core));
    }

    /** Two devices of one scrape that would be taken for one card are partitions whose mode is not given. */
    @Override
    public void requireDistinct(Labels series, Labels translated, long time, Map<Object, String> seen) {
        if (dialect.modeLabel().isPresent() && modeOf(series).isEmpty()) {
            String number = value(series, dialect.numberLabel());
            String other =
                    seen.putIfAbsent(List.of(translated.getOrEmpty(DcgmDialect.CARD_LABELS.get(0)), time), number);
            if (other != null && !other.equals(number)) {
                throw unreadable(
                        series,
                        "shares its card with the device " + Texts.excerpt(other) + ", and lacks the label "
                                + dialect.modeLabel().get()
                                + ", so its part of the card is unknown. Keep that label when scraping");
            }
        } else if (dialect.modeLabel().isPresent()
                && idOf(series).isEmpty()
                && value(series, dialect.numberLabel()).matches("\\d{1,3}")) {
            requireAligned(series, time, seen);
        }
    }

    /** Without an id, partitions are grouped by their numbers, which fails if a card's first is no multiple of their count. */
    private void requireAligned(Labels series, long time, Map<Object, String> seen) {
        int perCard = partitionsPerCard(series).orElse(1);
        int first = firstOfCard(series, value(series, dialect.numberLabel()), perCard);
        List<String> machine = deviceLabels.subList(0, deviceLabels.size() - 1).stream()
                .map(label -> value(series, label))
                .toList();
        for (int number = first; number < first + perCard; number++) {
            String other = seen.putIfAbsent(List.of(machine, number, time), modeOf(series));
            if (other != null && !other.equals(modeOf(series))) {
                throw unreadable(
                        series,
                        "has no id of its card, on a machine whose cards are in the modes "
                                + Texts.excerpt(other) + " and " + Texts.excerpt(modeOf(series))
                                + ", so its card is unknown. Give the machine's cards one mode");
            }
        }
    }

    private void mendHolder(Map<String, String> labels) {
        if (Wildcards.anyMatches(
                dialect.exporterPods(), labels.getOrDefault("pod", "") + "/" + labels.getOrDefault("container", ""))) {
            labels.remove("pod");
        }
        dialect.severalPods()
                .ifPresent(mark -> labels.replaceAll((label, value) ->
                        !value.equals(mark) ? value : label.endsWith("pod") ? Translated.SEVERAL_PODS : ""));
    }

    /** A store that folds case may have respelled the name. */
    static String value(Labels series, String label) {
        String found = series.get(label);
        for (int i = 0; found == null && i < series.size(); i++) {
            found = series.name(i).equalsIgnoreCase(label) ? series.value(i) : null;
        }
        return Objects.requireNonNullElse(found, "");
    }

    private String idOf(Labels series) {
        return dialect.cardLabel()
                .map(label -> value(series, label))
                .filter(id -> !id.matches(NO_VALUE))
                .orElse("");
    }

    private String cardOf(Labels series) {
        String id = idOf(series);
        if (id.isEmpty()) {
            return numberedCardOf(series);
        }
        if (dialect.seriesPerCore() && coresPerCard(series).isPresent()) {
            int number = id.lastIndexOf('-') + 1;
            id = id.substring(0, number)
                    + firstOfCard(
                            series, id.substring(number), coresPerCard(series).get());
        }
        String prefix = dialect.cardPrefix().orElse("");
        // The two dies of an MI250 share a serial number, and are scheduled as two cards.
        return (id.startsWith(prefix) ? id : prefix + id)
                + (modeOf(series).matches(NO_VALUE) ? "-" + value(series, dialect.numberLabel()) : "");
    }

    /** Consecutive cores or partitions make a card, which is named after the first. */
    private String numberedCardOf(Labels series) {
        List<String> parts = new ArrayList<>(
                deviceLabels.stream().map(label -> value(series, label)).toList());
        if (dialect.deviceLabels().isEmpty()
                || dialect.deviceLabels().stream()
                        .anyMatch(label -> value(series, label).isEmpty())) {
            throw unreadable(
                    series,
                    "lacks the label "
                            + dialect.cardLabel().orElseGet(() -> String.join(" or ", dialect.deviceLabels()))
                            + ", so its card is unknown. Keep that label when scraping");
        }
        int perCard = (dialect.seriesPerCore() ? coresPerCard(series) : partitionsPerCard(series)).orElse(0);
        if (perCard != 1) {
            parts.add(modeOf(series) + firstOfCard(series, parts.remove(parts.size() - 1), perCard));
        }
        parts.removeIf(String::isEmpty);
        return String.join("-", parts);
    }

    private int firstOfCard(Labels series, String number, int perCard) {
        if (perCard == 0 || !number.matches("\\d{1,3}")) {
            throw unreadable(
                    series,
                    "is of a part of a card, and nothing says how many such parts make one. Say so in a dialect of that name");
        }
        return Integer.parseInt(number) / perCard * perCard;
    }

    private Optional<Integer> coresPerCard(Labels series) {
        String model = modelOf(series);
        return dialect.cores().stream().filter(it -> it.isOf(model)).findFirst().map(CardPart::perCard);
    }

    private SourceException unreadable(Labels series, String problem) {
        return new SourceException("A series of the dialect " + dialect.name() + ", "
                + Texts.excerpt(series.with(Selector.NAME_LABEL, "").toString()) + ", " + problem
                + ", or leave the dialect out (Meter.Builder.dialects).");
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

    private String modelOf(Labels series) {
        return dialect.modelLabels().stream()
                .map(label -> dialect.modelNamed(value(series, label)))
                .filter(it -> !it.isEmpty())
                .findFirst()
                .orElse("");
    }

    private String modeOf(Labels series) {
        return dialect.modeLabel()
                .map(label -> value(series, label).toLowerCase(Locale.ROOT))
                .orElse("");
    }

    private Optional<Integer> partitionsPerCard(Labels series) {
        return modeOf(series).isEmpty() ? Optional.of(1) : dialect.partitionsPerCard(modeOf(series), modelOf(series));
    }

    /** It is "" for a whole card, and the mode itself for a partition of unknown size. */
    private String profileOf(Labels series) {
        return partitionsPerCard(series)
                .map(count -> count == 1 ? "" : "1/" + count)
                .orElseGet(() -> modeOf(series));
    }

    private String partitionOf(Labels series) {
        return profileOf(series).isEmpty() ? "" : modeOf(series) + value(series, dialect.numberLabel());
    }
}
