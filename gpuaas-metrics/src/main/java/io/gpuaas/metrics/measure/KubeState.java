package io.gpuaas.metrics.measure;

import static io.gpuaas.metrics.dialect.KubeMetrics.GPUS;
import static io.gpuaas.metrics.dialect.KubeMetrics.RUNNING;
import static io.gpuaas.metrics.measure.Selections.CLUSTER;
import static io.gpuaas.metrics.measure.Selections.plus;
import static io.gpuaas.metrics.measure.Selections.restored;

import io.gpuaas.metrics.dialect.KubeMetrics;
import io.gpuaas.metrics.promql.Expr;
import io.gpuaas.metrics.promql.Operator;
import io.gpuaas.metrics.series.LabelMatcher;
import java.util.List;
import java.util.Optional;

/** The GPU figures of kube-state-metrics, in physical cards. Its replicas and scrape jobs duplicate every series. */
final class KubeState {
    static final List<String> POD = List.of(CLUSTER, "namespace", "pod");

    static final String RESOURCE = "resource";
    static final List<String> NODE = List.of(CLUSTER, "node");
    static final List<String> SUPPLY = plus(NODE, RESOURCE);
    private static final List<String> DEMAND = plus(POD, "node", RESOURCE);
    private static final List<String> POD_LIFE = plus(POD, "uid");
    private static final String PRODUCT = KubeMetrics.labelFor(KubeMetrics.PRODUCT_KEY);
    private static final String REPLICAS = KubeMetrics.labelFor(KubeMetrics.REPLICAS_KEY);

    private final LabelNumbers numbers;
    private final Expr nodes;
    private final Expr replicas;
    private final Expr podLabels;

    /** The allocatable cards of each node and resource. */
    final Expr allocatable;

    /** The cards that each Running pod's containers request. */
    final Expr requested;

    /** The same for other makes alone, some of whose exporters know no pods. */
    final Expr ofOtherMakes;

    /** The pods that are known not to be Running. */
    final Expr notRunning;

    KubeState(MeasureSettings settings, LabelNumbers numbers, OtherDevices devices) {
        Selections select = new Selections(settings.matchers());
        this.numbers = numbers;
        this.nodes = restored(select.current(KubeMetrics.NODE_LABELS).having(PRODUCT, REPLICAS), "node")
                .group(plus(NODE, PRODUCT, REPLICAS))
                .anyOne(NODE)
                .recordedAs("gpuaas:gpu_nodes:group");
        Expr perCard = numbers.numberIn(REPLICAS, nodes, NODE).atLeast(1).recordedAs("gpuaas:node_replicas:count");
        this.replicas = Expr.union(KubeMetrics.CARD_RESOURCES.stream()
                .map(resource -> perCard.withLabel(RESOURCE, resource))
                .toList());
        this.podLabels = restored(select.current(KubeMetrics.POD_LABELS), "namespace", "pod");

        Expr offered =
                restored(select.current(KubeMetrics.ALLOCATABLE, GPUS), "node").max(SUPPLY);
        OtherResources others = new OtherResources(settings, numbers, devices);
        this.allocatable = inCards(offered, SUPPLY, "gpuaas:node_allocatable").or(others.allocatable);
        Expr ofOthers = others.inCards(asked(select, others.matcher)).recordedAs("gpuaas:other_requests:cards");
        this.requested = inCards(asked(select, GPUS), DEMAND, "gpuaas:pod_requests")
                .or(ofOthers)
                .sum(POD);
        this.ofOtherMakes = ofOthers.sum(POD);
        this.notRunning = inPhase(select, RUNNING.negated()).unlessOn(POD, inPhase(select, RUNNING));
    }

    /** A series for each pod, with its team if the label allowlist of kube-state-metrics includes it. */
    Expr teams(String key) {
        return podLabels.firstOf(Devices.TEAM, List.of(KubeMetrics.labelFor(key)));
    }

    Expr queues(Optional<String> key) {
        Expr plain = podLabels.firstOf(Devices.QUEUE, List.of(KubeMetrics.labelFor(key.orElse(Devices.QUEUE))));
        return key.isPresent() ? plain : Devices.withKueueQueue(plain, KubeMetrics::labelFor);
    }

    private static Expr asked(Selections select, LabelMatcher resources) {
        return restored(select.current(KubeMetrics.REQUESTS, resources), "namespace", "pod", "container", "node")
                .max(plus(DEMAND, "uid", "container"))
                .andOn(POD_LIFE, inPhase(select, RUNNING))
                .sum(DEMAND);
    }

    private static Expr inPhase(Selections select, LabelMatcher phase) {
        return restored(select.current(KubeMetrics.PHASE, phase).apply(Operator.EQUAL, 1), "namespace", "pod");
    }

    /** Converts units (cards, MIG instances or replicas) to cards, by the resource's name and the node's labels. */
    private Expr inCards(Expr byResource, List<String> labels, String name) {
        Expr units = byResource.recordedAs(name + ":units");
        Expr withModel = units.applyOn(NODE, Operator.TIMES, nodes, PRODUCT).orOn(labels, units);
        Expr devices =
                numbers.timesMigShare(withModel, PRODUCT, RESOURCE).sum(labels).recordedAs(name + ":shares");
        return devices.applyOn(SUPPLY, Operator.OVER, replicas).or(devices).recordedAs(name + ":cards");
    }
}
