package io.gpuaas.metrics.measure;

import static io.gpuaas.metrics.measure.Selections.plus;
import static io.gpuaas.metrics.measure.Selections.where;

import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.dialect.Translated;
import io.gpuaas.metrics.dialect.Wildcards;
import io.gpuaas.metrics.exporter.AcceleratorDialect;
import io.gpuaas.metrics.exporter.CardPart;
import io.gpuaas.metrics.exporter.Metric;
import io.gpuaas.metrics.exporter.Quantity;
import io.gpuaas.metrics.exporter.translate.AcceleratorTranslator;
import io.gpuaas.metrics.promql.Expr;
import io.gpuaas.metrics.promql.Operator;
import io.gpuaas.model.document.Choices;
import io.gpuaas.model.value.Lists;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** {@link AcceleratorTranslator} in PromQL: the series of the dialects' exporters, with the labels of dcgm-exporter. */
final class OtherDevices {
    static final String GAUGE = "gauge";

    /** How many such devices make a card. */
    static final String PER_CARD = "gpuaas_per_card";

    private static final String KIND = "gpuaas_kind";
    private static final String CORE = "gpuaas_core";
    private static final String JOINED = "gpuaas_joined";

    /** A card's id, or if there is an index the part of it before the number of its first device. */
    private static final String ID = "gpuaas_id";

    private static final String INDEX = "gpuaas_index";
    private static final String FIRST = "gpuaas_first";
    private static final String ACTIVITY = "activity";
    private static final String FAULT = "fault";
    private static final List<Quantity> READ =
            List.of(Quantity.ACTIVITY, Quantity.MEMORY_USED, Quantity.PRESENCE, Quantity.HEALTH);

    private final Selections select;

    /** At least one series for each device and holder. */
    final Expr present;

    /** From 0 up, for each device and gauge. */
    final Expr activity;

    /** The series that report a fault. */
    final Expr faults;

    OtherDevices(MeasureSettings settings, LabelNumbers numbers) {
        this.select = new Selections(settings.matchers());
        Expr all = Selections.anyOf(settings.dialects().accelerators().stream()
                        .filter(it -> !it.metrics().isEmpty())
                        .<Expr>map(it ->
                                translated(it).recordedAs("gpuaas:" + it.name().replace('-', '_') + ":series"))
                        .toList())
                .recordedAs("gpuaas:other_exporters:series");
        List<String> numbered = List.of(INDEX, PER_CARD);
        Expr indexes = numbers.numberIn(INDEX, all.having(INDEX).group(numbered), numbered)
                .recordedAs("gpuaas:device_index:value");
        Expr firsts = indexes.apply(
                        Operator.MINUS,
                        numbers.apply(indexes.labelJoin(LabelNumbers.NUMBER, "", List.of(PER_CARD)), Operator.MODULO)
                                .max(numbered))
                .countValues(FIRST, numbered);
        Expr named = all.applyOn(numbered, Operator.TIMES, firsts, FIRST)
                .or(all.unlessOn(numbered, all.having(INDEX)))
                .labelJoin(JOINED, "", List.of(ID, FIRST))
                .firstOf(Devices.UUID, List.of(JOINED))
                .having(Devices.UUID)
                .labelJoin(JOINED, "\t", List.of(KIND, DcgmDialect.PROFILE_LABEL))
                .labelReplace(KIND, ACTIVITY, JOINED, "all\t.*|cards\t|partitions\t.+")
                .recordedAs("gpuaas:other_devices:series");
        this.faults = where(named, KIND, FAULT);
        this.present = named;
        List<String> measured = plus(Devices.DEVICE, GAUGE);
        Expr cores = where(named, KIND, ACTIVITY).max(plus(measured, CORE)).recordedAs("gpuaas:core_activity:ratio");
        this.activity = cores.sum(measured)
                .apply(Operator.OVER, cores.count(measured))
                .apply(Operator.AT_LEAST, 0)
                .apply(Operator.AT_MOST, Devices.MAX_RATIO)
                .atMost(1)
                .recordedAs("gpuaas:other_activity:ratio");
    }

    private Expr translated(AcceleratorDialect dialect) {
        Expr series = Expr.union(dialect.metrics().stream()
                .filter(it -> READ.contains(it.gives()) && dialect.showsCards(it))
                .map(it -> readings(dialect, it))
                .toList());
        if (dialect.seriesPerCore()) {
            series = series.labelJoin(CORE, "/", List.of(CORE, dialect.numberLabel()));
        }
        return withHolder(dialect, withCard(dialect, withHost(dialect, series)));
    }

    private Expr readings(AcceleratorDialect dialect, Metric metric) {
        Expr series = select.of(dialect, metric, Expr::select);
        if (metric.gives() == Quantity.HEALTH) {
            return (metric.faultAt().isPresent()
                            ? series.apply(Operator.EQUAL, metric.faultAt().getAsDouble())
                            : series.apply(Operator.ABOVE, metric.faultAbove().orElseThrow()))
                    .withLabel(KIND, FAULT);
        }
        if (metric.gives() != Quantity.ACTIVITY) {
            return series;
        }
        Expr ratio = (metric.divisor() == 1 ? series : series.apply(Operator.OVER, metric.divisor()))
                .withLabel(KIND, Choices.nameOf(metric.scope()))
                .withLabel(GAUGE, metric.shownAs().orElse(metric.name()));
        return metric.meanOver()
                .map(label -> ratio.labelJoin(CORE, "", List.of(label)))
                .orElse(ratio);
    }

    private Expr withHost(AcceleratorDialect dialect, Expr series) {
        String host = DcgmDialect.HOST_LABELS.get(0);
        Expr labelled = series.labelReplace("gpuaas_address", "$1", "instance", AcceleratorTranslator.NAMED_ADDRESS)
                .firstOf(
                        host,
                        Lists.concat(
                                dialect.hostLabel().stream().toList(),
                                AcceleratorTranslator.NODE_LABELS,
                                List.of("gpuaas_address")));
        return dialect.deviceLabels().isEmpty()
                ? labelled
                : labelled.labelJoin("gpu", "", List.of(dialect.numberLabel()));
    }

    private static Expr withCard(AcceleratorDialect dialect, Expr series) {
        Expr sized = dialect.seriesPerCore() || dialect.modeLabel().isPresent() ? withPerCard(dialect, series) : series;
        List<String> device = dialect.deviceLabels();
        if (!device.isEmpty() && dialect.cardLabel().isPresent()) {
            sized = sized.labelReplace(
                    dialect.cardLabel().get(), "", dialect.cardLabel().get(), AcceleratorTranslator.NO_VALUE);
        }
        if (!device.isEmpty()) {
            // Only the parts of a card that has no label of its own get an index.
            sized = sized.labelJoin(
                            ID, "-", Lists.concat(List.of(dialect.clusterLabel().orElse(Selections.CLUSTER)), device))
                    .labelReplace(ID, "$1", ID, "-?(.*)")
                    .labelJoin(
                            JOINED,
                            "\t",
                            Lists.concat(
                                    List.of(PER_CARD, ID),
                                    dialect.cardLabel().stream().toList()))
                    .labelReplace(INDEX, "$1", JOINED, "(?:[2-9]|\\d\\d)\t[^\t]*-(\\d{1,3})\t?")
                    .labelJoin(
                            JOINED,
                            "\t",
                            Lists.concat(
                                    List.of(ID, INDEX),
                                    dialect.modeLabel().stream().toList()))
                    .labelReplace(ID, "$1$2", JOINED, "([^\t]*-)\\d+\t\\d+\t?([^\t]*)");
        }
        String prefix = dialect.cardPrefix().orElse("");
        if (dialect.cardLabel().isEmpty()) {
            return sized;
        }
        String card = dialect.cardLabel().get();
        Expr named =
                sized.labelReplace(ID, prefix + "$1", card, (prefix.isEmpty() ? "" : "(?:" + prefix + ")?") + "(.+)");
        return dialect.modeLabel().isEmpty()
                ? named
                : named.labelJoin(
                                JOINED, "\t", List.of(card, dialect.modeLabel().get(), ID, dialect.numberLabel()))
                        .labelReplace(
                                ID, "$1-$2", JOINED, "[^\t]+\t" + AcceleratorTranslator.NO_VALUE + "\t(.*)\t(.*)");
    }

    private static Expr withPerCard(AcceleratorDialect dialect, Expr series) {
        Expr sized = series.labelJoin(
                JOINED, "\t", Lists.concat(dialect.modeLabel().stream().toList(), dialect.modelLabels()));
        List<CardPart> parts = new ArrayList<>(
                dialect.seriesPerCore()
                        ? dialect.cores()
                        : dialect.partitions().stream()
                                .filter(it -> !it.modes().isEmpty())
                                .toList());
        // The first that fits counts, so it is applied last.
        Collections.reverse(parts);
        for (CardPart part : parts) {
            sized = sized.labelReplace(
                    PER_CARD,
                    Integer.toString(part.perCard()),
                    JOINED,
                    (dialect.seriesPerCore() ? "" : Wildcards.regex(part.modes())) + modelsOf(part));
        }
        return dialect.seriesPerCore()
                ? sized
                : sized.labelReplace(DcgmDialect.PROFILE_LABEL, "1/$1", PER_CARD, "([2-9]|\\d\\d)")
                        .labelJoin(
                                JOINED,
                                "\t",
                                List.of(
                                        DcgmDialect.PROFILE_LABEL,
                                        dialect.modeLabel().orElseThrow(),
                                        dialect.numberLabel()))
                        .labelReplace(DcgmDialect.INSTANCE_LABEL, "$1$2", JOINED, "[^\t]+\t([^\t]*)\t(.*)");
    }

    /** Matches some fields with tabs between them, if one is a model that the part applies to. */
    static String modelsOf(CardPart part) {
        return part.models().isEmpty() ? "(?:\t.*)?" : "(?:.*\t)?" + Wildcards.regex(part.models()) + "(?:\t.*)?";
    }

    private static Expr withHolder(AcceleratorDialect dialect, Expr series) {
        Expr named = dialect.podLabel().isEmpty() && dialect.jobLabel().isEmpty()
                ? series.withLabel(Translated.NO_HOLDERS_LABEL, "true")
                : series;
        for (Map.Entry<String, String> renamed :
                AcceleratorTranslator.renamedLabels(dialect).entrySet()) {
            named = named.labelReplace(renamed.getKey(), "$1", renamed.getValue(), "(.+)");
        }
        if (!dialect.podLabel().equals(Optional.of(DcgmDialect.POD_LABEL))) {
            return named.labelJoin("gpuaas_target_pod", "", List.of(DcgmDialect.POD_LABEL))
                    .withLabel(DcgmDialect.POD_LABEL, "");
        }
        return dialect.exporterPods().isEmpty()
                ? named
                : named.labelJoin("gpuaas_target_pod", "/", List.of(DcgmDialect.POD_LABEL, "container"))
                        .labelReplace(
                                DcgmDialect.POD_LABEL,
                                "",
                                "gpuaas_target_pod",
                                Wildcards.regex(dialect.exporterPods()));
    }
}
