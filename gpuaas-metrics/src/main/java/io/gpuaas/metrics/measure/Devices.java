package io.gpuaas.metrics.measure;

import static io.gpuaas.metrics.measure.Selections.CLUSTER;
import static io.gpuaas.metrics.measure.Selections.plus;

import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.dialect.DcgmGauge;
import io.gpuaas.metrics.dialect.ExporterPods;
import io.gpuaas.metrics.dialect.Translated;
import io.gpuaas.metrics.promql.Expr;
import io.gpuaas.metrics.promql.Operator;
import io.gpuaas.model.value.Lists;
import java.util.List;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * The meter's logic in PromQL: which devices (whole cards and MIG instances) exist, their share of a card, their
 * holders and their activity. Each step ends in an aggregation, so duplicate series count once.
 */
final class Devices {
    static final String UUID = "UUID";
    static final String TEAM = "team";
    static final String QUEUE = "queue";
    static final List<String> CARD = List.of(UUID);
    static final List<String> DEVICE = List.of(UUID, DcgmDialect.INSTANCE_LABEL, DcgmDialect.PROFILE_LABEL);
    static final List<String> HOLDER = List.of(CLUSTER, "namespace", "pod", DcgmDialect.SLURM_JOB);

    /** As in the meter, a reading of up to twice full scale is clamped, and a higher one is dropped. */
    static final double MAX_RATIO = 2;

    private static final String NAMES = "gpuaas_names";
    private static final String SERVICE = "gpuaas_service";
    private static final String SLOT = "gpuaas_slot";
    private static final String QUEUES = "gpuaas_queues";
    private static final List<String> INSTANCE = List.of(UUID, DcgmDialect.INSTANCE_LABEL);

    private final MeasureSettings settings;
    private final Selections select;

    /** A series for each workload on each device, with its team and queue if the exporter has them. */
    final Expr holders;

    /** Like {@link #holders} without team and queue, on which duplicate series may disagree. */
    final Expr occupants;

    /** A series for each physical card. */
    final Expr cards;

    /** The cards that have an exporter which names holders. */
    final Expr observedCards;

    /** Each device's share of its card. */
    final Expr share;

    /** A series for each whole card whose best profiling gauge is stuck. */
    final Expr stuck;

    /** Each device's activity, from 0 to 1, by its best profiling gauge, or by GPU_UTIL if that is missing or stuck. */
    final Expr activity;

    /** A series for each measured device, with the gauge that its {@link #activity} is from. */
    final Expr gauges;

    /** The activity of each device and gauge of another exporter. */
    final Expr translatedActivity;

    /** Each workload's share of each card. */
    final Expr holdings;

    Devices(MeasureSettings settings, LabelNumbers numbers, OtherDevices others) {
        this.settings = settings;
        this.select = new Selections(settings.matchers());
        // Allocation never depends on one gauge: MIG has no GPU_UTIL, and some cards have no profiling.
        Expr anyGauge = select.anyName(DcgmGauge.dcgmNames(), Expr::select).or(others.present);
        this.holders = holders(anyGauge).recordedAs("gpuaas:device_holders:group");
        Expr seen =
                withCard(anyGauge).group(plus(DEVICE, DcgmDialect.MODEL_LABEL)).recordedAs("gpuaas:devices:group");
        this.cards = seen.group(CARD);
        this.observedCards = Selections.where(
                        withCard(anyGauge).group(plus(CARD, Translated.NO_HOLDERS_LABEL)),
                        Translated.NO_HOLDERS_LABEL,
                        "")
                .group(CARD);
        this.share = share(seen, numbers).recordedAs("gpuaas:device_share:ratio");
        Expr smActive = ratio(DcgmGauge.SM_ACTIVE);
        Expr engineActive = ratio(DcgmGauge.GR_ENGINE_ACTIVE);
        Expr util = ratio(DcgmGauge.GPU_UTIL);
        StuckCards stuckCards = new StuckCards(select);
        this.stuck = stuckCards
                .of(DcgmGauge.SM_ACTIVE)
                .andOn(DEVICE, smActive)
                .or(stuckCards.of(DcgmGauge.GR_ENGINE_ACTIVE).unlessOn(DEVICE, smActive))
                .group(DEVICE)
                .recordedAs("gpuaas:device_stuck:group");
        this.activity = smActive.or(engineActive)
                .unlessOn(DEVICE, stuck)
                .or(util)
                .or(others.activity.max(DEVICE))
                .recordedAs("gpuaas:device_activity:ratio");
        this.gauges = smActive.withLabel(OtherDevices.GAUGE, DcgmGauge.SM_ACTIVE.name())
                .orOn(DEVICE, engineActive.withLabel(OtherDevices.GAUGE, DcgmGauge.GR_ENGINE_ACTIVE.name()))
                .unlessOn(DEVICE, stuck)
                .orOn(DEVICE, util.withLabel(OtherDevices.GAUGE, DcgmGauge.GPU_UTIL.name()))
                .orOn(DEVICE, others.activity.anyOne(DEVICE))
                .group(plus(DEVICE, OtherDevices.GAUGE));
        this.translatedActivity = others.activity;
        this.occupants = holders.group(Lists.concat(DEVICE, HOLDER));
        this.holdings = occupants
                .applyOn(DEVICE, Operator.TIMES, share.apply(Operator.OVER, occupants.count(DEVICE)))
                .recordedAs("gpuaas:holding_share:ratio");
    }

    /** Sets {@code UUID} on each series. If that label was dropped, the host and GPU index replace it. */
    static Expr withCard(Expr series) {
        return series.labelJoin(SLOT, "/", plus(DcgmDialect.HOST_LABELS, "gpu"))
                .firstOf(UUID, plus(DcgmDialect.CARD_LABELS, SLOT));
    }

    private Expr ratio(DcgmGauge gauge) {
        return ratio(gauge.names(), gauge.fullScale());
    }

    /** A gauge of each device, from 0 to 1. */
    Expr ratio(List<String> names, int fullScale) {
        Expr possible = withCard(select.anyName(names, Expr::select))
                .apply(Operator.AT_LEAST, 0)
                .apply(Operator.AT_MOST, MAX_RATIO * fullScale)
                .max(DEVICE);
        return (fullScale == 1 ? possible : possible.apply(Operator.OVER, fullScale)).atMost(1);
    }

    /** The mean of a per-device gauge, weighted by holdings or device shares. */
    static Expr mean(Expr gauge, Expr weights, List<String> by) {
        return weights.applyOn(DEVICE, Operator.TIMES, gauge)
                .sum(by)
                .apply(Operator.OVER, weights.andOn(DEVICE, gauge).sum(by));
    }

    private Expr holders(Expr anyGauge) {
        Expr named = withCard(anyGauge)
                .firstOf("namespace", DcgmDialect.placesOfNamespace())
                .firstOf("pod", DcgmDialect.placesOfPod())
                .firstOf("container", DcgmDialect.placesOfContainer());
        Expr labelled = withQueue(named.firstOf(TEAM, DcgmDialect.placesOf(settings.teamLabel())));
        return withoutExporters(labelled, anyGauge)
                .having("pod", DcgmDialect.SLURM_JOB)
                .group(Lists.concat(DEVICE, HOLDER, List.of(TEAM, QUEUE)));
    }

    private Expr withQueue(Expr series) {
        if (settings.queueLabel().isPresent()) {
            return series.firstOf(
                    QUEUE, DcgmDialect.placesOf(settings.queueLabel().get()));
        }
        return withKueueQueue(series.firstOf(QUEUE, DcgmDialect.placesOf(QUEUE)), DcgmDialect::labelFor);
    }

    /** Sets the queue to {@code namespace/name}, because two namespaces may have queues with the same name. */
    static Expr withKueueQueue(Expr series, UnaryOperator<String> labelFor) {
        List<String> labels = Stream.concat(
                        Stream.of("namespace"), DcgmDialect.KUEUE_KEYS.stream().map(labelFor))
                .toList();
        return series.labelJoin(QUEUES, "\t", labels).labelReplace(QUEUE, "$1/$2", QUEUES, "([^\t]+)\t+([^\t]+).*");
    }

    /** Prometheus Operator labels a free card with the exporter's own pod. This is {@link ExporterPods} in PromQL. */
    private Expr withoutExporters(Expr series, Expr anyGauge) {
        Expr joined = series.labelJoin(NAMES, "/", List.of("pod", "container"))
                .labelReplace("pod", "", NAMES, ExporterPods.DEFAULT_NAMES);
        if (settings.exporterPods().isPresent()) {
            joined = joined.labelReplace(
                    "pod", "", "pod", settings.exporterPods().get());
        }
        Expr besideAWorkload = anyGauge.having(DcgmDialect.EXPORTED_POD_LABEL)
                .group(List.of("pod"))
                .having("pod");
        Expr services = anyGauge.having("endpoint").group(List.of("service")).having("service");
        return joined.labelReplace(SERVICE, "$1$2", NAMES, ExporterPods.LIKELY_NAMES)
                .unlessOn(List.of("pod", DcgmDialect.EXPORTED_POD_LABEL, DcgmDialect.SLURM_JOB), besideAWorkload)
                .unlessOn(
                        List.of(SERVICE, DcgmDialect.SLURM_JOB),
                        services.labelReplace(SERVICE, "$1", "service", "(.+)"));
    }

    private Expr share(Expr seen, LabelNumbers numbers) {
        // A card's own series is ignored beside those of its MIG instances, unless only the card has a holder.
        Expr heldWhole = seen.andOn(INSTANCE, holders).unlessOn(CARD, holders.having(DcgmDialect.INSTANCE_LABEL));
        Expr shown =
                heldWhole.orOn(CARD, seen.having(DcgmDialect.INSTANCE_LABEL)).orOn(CARD, seen);
        Expr size = numbers.timesMigShare(shown, DcgmDialect.MODEL_LABEL, DcgmDialect.PROFILE_LABEL)
                .max(DEVICE)
                .recordedAs("gpuaas:device_size:ratio");
        // An old MIG layout briefly overlaps the new one, so a card's shares are capped at 1 in total.
        return size.applyOn(CARD, Operator.OVER, size.sum(CARD).atLeast(1));
    }
}
