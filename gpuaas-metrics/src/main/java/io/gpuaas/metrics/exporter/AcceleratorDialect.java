package io.gpuaas.metrics.exporter;

import io.gpuaas.metrics.dialect.NvidiaNames;
import io.gpuaas.metrics.dialect.Wildcards;
import io.gpuaas.model.value.Internal;
import io.gpuaas.model.value.Lists;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.immutables.value.Value;

/**
 * One make of accelerator: its exporter's metrics and labels, its Kubernetes resources and node labels, and how its cards are divided.
 * It may have only metrics, or only resources.
 *
 * <pre>{@code
 * AcceleratorDialect.builder("acme")
 *         .cardLabel("serial").addModelLabels("product").podLabel("pod")
 *         .addMetrics(Metric.of(Quantity.ACTIVITY, "acme_busy", Unit.PERCENT))
 *         .addResources("acme.io/npu")
 *         .build();
 * }</pre>
 */
@Value.Immutable
public abstract class AcceleratorDialect extends Dialect {
    AcceleratorDialect() {}

    /** Begins a dialect of this name. */
    public static Builder builder(String name) {
        return new Builder().name(name);
    }

    /** The label that identifies the physical card in the whole fleet. */
    public abstract Optional<String> cardLabel();

    /** What is put before a card's id if it lacks it, so that two exporters agree on the id. */
    public abstract Optional<String> cardPrefix();

    /** The labels that together identify a device with no {@link #cardLabel}. The last is its number on its machine. */
    public abstract List<String> deviceLabels();

    /** Whether that number counts {@link #cores}. The cores of a card are averaged. */
    @Value.Default
    public boolean seriesPerCore() {
        return false;
    }

    /** Whether the exporter may show one card under several ids. A node then has only the cards that it offers, and a bill reads no memory. */
    @Value.Default
    public boolean idsVary() {
        return false;
    }

    /** The model's name by a pattern of a label's value. The first that fits counts, {@code *} in a name stands for the value, and "" means that it names no model. */
    public abstract Map<String, String> modelNames();

    /** The exporter's own label for its machine. Without it, the scrape target's node label or host name counts. */
    public abstract Optional<String> hostLabel();

    /** A metric whose labels name the model or the node, where the others lack them. */
    public abstract Optional<String> infoMetric();

    /** The label that the {@link #infoMetric} or {@link #partHolderMetric} shares with the others. */
    public abstract Optional<String> infoLabel();

    /** The label that names the pod on a device. Empty if the exporter knows no pods. */
    public abstract Optional<String> podLabel();

    /** The label of that pod's namespace. The default is {@code namespace}. */
    @Value.Default
    public String namespaceLabel() {
        return "namespace";
    }

    /** The label of that pod's container. The default is {@code container}. */
    @Value.Default
    public String containerLabel() {
        return "container";
    }

    /** The label that has the id of the Slurm job on a device. */
    public abstract Optional<String> jobLabel();

    /** The label that names the cluster, if it is not {@code cluster}. */
    public abstract Optional<String> clusterLabel();

    /** What the exporter writes in place of a pod's name when several pods hold a device. */
    public abstract Optional<String> severalPods();

    /** A metric with a series for each pod that holds only a part of a card. Such a pod counts as one of {@link #severalPods}. */
    public abstract Optional<String> partHolderMetric();

    /** Patterns of {@code pod/container} for the exporter's own pods, which hold nothing. */
    public abstract List<String> exporterPods();

    /** The label that has a device's partition mode. */
    public abstract Optional<String> modeLabel();

    /** The parts of a card that are devices of their own. A mode of whole cards has 1 per card. */
    public abstract List<CardPart> partitions();

    /** The parts that a node offers beside its whole cards, and that count the same cards again. */
    public abstract List<CardPart> cores();

    /** The Kubernetes resources and Slurm GRES of which one unit is a card, or a partition if the node is partitioned. */
    public abstract List<String> resources();

    /** The labels of a Kubernetes node that name its cards' model. */
    public abstract List<String> nodeModelLabels();

    /** The labels of a Kubernetes node that begin with its partition mode. */
    public abstract List<String> nodeModeLabels();

    /** How many partitions of a mode make a card of a model. Empty if the mode is not known. */
    @Internal
    public Optional<Integer> partitionsPerCard(String mode, String model) {
        return partitions().stream()
                .filter(it -> it.modes().stream().anyMatch(mode::equalsIgnoreCase) && it.isOf(model))
                .findFirst()
                .map(CardPart::perCard);
    }

    /** The label that has a device's number on its machine. */
    @Internal
    public String numberLabel() {
        return deviceLabels().get(deviceLabels().size() - 1);
    }

    /** Whether each id in a metric is a card's. */
    @Internal
    public boolean showsCards(Metric metric) {
        return !idsVary() || metric.gives() != Quantity.MEMORY_USED;
    }

    /** The name of a model as a label spells it, or "". */
    @Internal
    public String modelNamed(String value) {
        return value.isEmpty()
                ? ""
                : modelNames().entrySet().stream()
                        .filter(it -> Wildcards.matches(it.getKey(), value))
                        .findFirst()
                        .map(it -> it.getValue().replace("*", value))
                        .orElse(value);
    }

    /** The patterns of all its resources, whole or not. */
    @Internal
    public List<String> allResources() {
        return Stream.concat(
                        resources().stream(),
                        Lists.concat(partitions(), cores()).stream().flatMap(it -> it.resources().stream()))
                .distinct()
                .toList();
    }

    @Value.Check
    void check() {
        checkCommonParts(true);
        Stream.of(cardLabel(), hostLabel(), infoLabel(), podLabel(), jobLabel(), clusterLabel(), modeLabel())
                .flatMap(Optional::stream)
                .forEach(Names::label);
        Lists.concat(deviceLabels(), List.of(namespaceLabel(), containerLabel()))
                .forEach(Names::label);
        Lists.concat(exporterPods(), List.copyOf(modelNames().keySet())).forEach(Wildcards::checked);
        Lists.concat(nodeModelLabels(), nodeModeLabels()).forEach(Names::nodeLabel);
        resources().forEach(Names::resource);
        infoMetric().ifPresent(Names::metric);
        partHolderMetric().ifPresent(Names::metric);
        Names.require(
                cardPrefix().orElse("a").matches("[\\w-]{1,20}"), "cardPrefix must be letters, digits and dashes");
        Names.require(!metrics().isEmpty() || !allResources().isEmpty(), "it has neither metrics nor resources");
        Names.require(
                metrics().isEmpty()
                        || cardLabel().isPresent()
                        || !deviceLabels().isEmpty(),
                "nothing identifies a card; give cardLabel or deviceLabels");
        Names.require(
                metrics().isEmpty()
                        || Stream.of(Quantity.ACTIVITY, Quantity.MEMORY_USED, Quantity.PRESENCE)
                                .anyMatch(it -> !giving(it).isEmpty()),
                "no metric shows its cards; one must give activity, memoryUsed or presence");
        Names.require(
                (infoMetric().isPresent() || partHolderMetric().isPresent())
                        == infoLabel().isPresent(),
                "infoLabel goes with infoMetric or partHolderMetric");
        Names.require(
                modeLabel().isEmpty()
                        || (!deviceLabels().isEmpty() && !partitions().isEmpty()),
                "modeLabel needs partitions, and deviceLabels to tell them apart");
        Names.require(
                !seriesPerCore() || (cardLabel().isEmpty() && !cores().isEmpty()),
                "seriesPerCore needs cores, and deviceLabels in place of cardLabel");
        Names.require(
                partHolderMetric().isEmpty()
                        || (podLabel().isPresent() && infoMetric().isEmpty()),
                "partHolderMetric needs podLabel, and cannot go with infoMetric");
        Names.require(
                allResources().stream()
                        .noneMatch(it -> it.startsWith(NvidiaNames.DOMAIN + "/") || it.equals("gres/gpu")),
                "the resources of " + NvidiaNames.DOMAIN
                        + " and gres/gpu are known already; to resize one, use a resource map");
    }

    /** Builds an {@link AcceleratorDialect}. */
    public static final class Builder extends ImmutableAcceleratorDialect.Builder {
        Builder() {}
    }
}
