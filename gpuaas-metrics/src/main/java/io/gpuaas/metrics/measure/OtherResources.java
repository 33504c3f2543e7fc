package io.gpuaas.metrics.measure;

import static io.gpuaas.metrics.measure.Selections.plus;
import static io.gpuaas.metrics.measure.Selections.restored;

import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.dialect.KubeMetrics;
import io.gpuaas.metrics.dialect.Wildcards;
import io.gpuaas.metrics.exporter.AcceleratorDialect;
import io.gpuaas.metrics.exporter.CardPart;
import io.gpuaas.metrics.promql.Expr;
import io.gpuaas.metrics.promql.Operator;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.model.value.Lists;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;

/** The resources of the dialects in kube-state-metrics, in physical cards. */
final class OtherResources {
    private static final String MODE = "gpuaas_mode";
    private static final String MODEL = "gpuaas_model";
    private static final String JOINED = "gpuaas_joined";
    private static final String ADDS_UP = "gpuaas_adds_up";
    private static final String NUMBER = LabelNumbers.NUMBER;

    /** Selects them. */
    final LabelMatcher matcher;

    /** The allocatable cards of each node. */
    final Expr allocatable;

    private final List<AcceleratorDialect> dialects;

    /** The part of a card that one unit is, by node and resource. */
    private final Expr unitShare;

    OtherResources(MeasureSettings settings, LabelNumbers numbers, OtherDevices devices) {
        Selections select = new Selections(settings.matchers());
        this.dialects = settings.dialects().accelerators();
        this.matcher = LabelMatcher.of(
                KubeState.RESOURCE, LabelMatcher.Operator.MATCHES, regexOf(AcceleratorDialect::allResources));
        Expr offered = restored(select.current(KubeMetrics.ALLOCATABLE, matcher), "node")
                .max(KubeState.SUPPLY)
                .recordedAs("gpuaas:other_allocatable:units");
        Expr nodes = restored(select.current(KubeMetrics.NODE_LABELS), "node")
                .andOn(KubeState.NODE, offered)
                .labelJoin(MODE, "", labelsOf(AcceleratorDialect::nodeModeLabels))
                .labelJoin(MODEL, "\t", labelsOf(AcceleratorDialect::nodeModelLabels))
                .group(plus(KubeState.NODE, MODE, MODEL))
                .anyOne(KubeState.NODE);
        Expr partitioned = devices.present
                .having(DcgmDialect.PROFILE_LABEL)
                .or(Selections.where(devices.present, OtherDevices.PER_CARD, "1"))
                .labelJoin("node", "", DcgmDialect.HOST_LABELS.subList(0, 1))
                .group(List.of("node", OtherDevices.PER_CARD))
                .anyOne(List.of("node"));
        Expr supply = offered.group(KubeState.SUPPLY);
        Expr labelled = supply.applyOn(KubeState.NODE, Operator.TIMES, nodes, MODE, MODEL)
                .orOn(KubeState.SUPPLY, supply)
                .recordedAs("gpuaas:other_resources:group");
        Expr seen = labelled.applyOn(List.of("node"), Operator.TIMES, partitioned, OtherDevices.PER_CARD)
                .orOn(KubeState.SUPPLY, labelled);
        this.unitShare = numbers.apply(withPerCard(seen), Operator.OVER)
                .max(KubeState.SUPPLY)
                .recordedAs("gpuaas:resource_share:ratio");
        // Partitions add up, while cores and cards are the same cards under several names.
        Expr cards = inCards(offered)
                .labelReplace(
                        ADDS_UP,
                        "$0",
                        KubeState.RESOURCE,
                        regexOf(it -> it.partitions().stream()
                                .flatMap(part -> part.resources().stream())
                                .toList()));
        this.allocatable = cards.max(plus(KubeState.NODE, ADDS_UP))
                .sum(KubeState.NODE)
                .recordedAs("gpuaas:other_allocatable:cards");
    }

    Expr inCards(Expr units) {
        return units.applyOn(KubeState.SUPPLY, Operator.TIMES, unitShare);
    }

    private String regexOf(Function<AcceleratorDialect, List<String>> resources) {
        return regexOf(
                dialects.stream().flatMap(it -> resources.apply(it).stream()).toList());
    }

    private static String regexOf(List<String> resources) {
        return Wildcards.regex(resources.stream()
                .filter(it -> !it.startsWith("gres/"))
                .map(Wildcards::sanitized)
                .distinct()
                .toList());
    }

    private List<String> labelsOf(Function<AcceleratorDialect, List<String>> keys) {
        return Lists.concat(
                List.of("gpuaas_none"),
                dialects.stream()
                        .flatMap(it -> keys.apply(it).stream())
                        .map(KubeMetrics::labelFor)
                        .toList());
    }

    /** A unit is a card, unless the resource's name or the node's label says otherwise. The exporter overrides that label. */
    private Expr withPerCard(Expr supply) {
        Expr sized = supply.labelReplace(NUMBER, "1", KubeState.RESOURCE, regexOf(AcceleratorDialect::resources))
                .labelJoin(JOINED, "\t", List.of(KubeState.RESOURCE, MODE, MODEL));
        for (AcceleratorDialect dialect : dialects) {
            List<CardPart> parts = new ArrayList<>(Lists.concat(dialect.partitions(), dialect.cores()));
            Collections.reverse(parts);
            for (CardPart part : parts) {
                String byMode =
                        regexOf(dialect.resources()) + "\t" + Wildcards.regex(part.modes()) + "(?:[-_.][^\t]*)?";
                sized = sized.labelReplace(
                        NUMBER,
                        Integer.toString(part.perCard()),
                        JOINED,
                        "(?:" + regexOf(part.resources()) + "\t[^\t]*"
                                + (part.modes().isEmpty() ? "" : "|" + byMode) + ")" + OtherDevices.modelsOf(part));
            }
        }
        return sized.labelJoin(JOINED, "\t", List.of(KubeState.RESOURCE, OtherDevices.PER_CARD))
                .labelReplace(NUMBER, "$1", JOINED, regexOf(AcceleratorDialect::resources) + "\t(.+)");
    }
}
