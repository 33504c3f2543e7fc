package io.gpuaas.allocation.queue;

import io.gpuaas.allocation.topology.TopologyNode;
import io.gpuaas.allocation.topology.TopologyRequest;
import io.gpuaas.metrics.exporter.CardResources;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.value.Internal;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.immutables.value.Value;

/** Pods that have the same requests, and so get the same flavors. */
@Value.Immutable
public abstract class PodSet {
    PodSet() {}

    /** Starts a set of this many pods, with no requests yet. */
    public static Builder builder(int pods) {
        return new Builder().pods(pods);
    }

    /** Starts a set of pods that divide these totals equally. */
    static Builder sharing(int pods, Map<String, BigDecimal> totals) {
        Builder set = builder(pods);
        totals.forEach((resource, total) -> set.putRequests(
                resource,
                pods == 1
                        ? total
                        : Texts.trimmed(total.divide(
                                BigDecimal.valueOf(pods), resource.equals("cpu") ? 6 : 0, RoundingMode.FLOOR))));
        return set;
    }

    /** Builds a pod set. */
    public static final class Builder extends ImmutablePodSet.Builder {
        Builder() {}
    }

    /** The number of pods: zero or more. */
    public abstract int pods();

    /** The requests of one pod, in devices, cores or bytes. */
    @Value.NaturalOrder
    public abstract SortedMap<String, BigDecimal> requests();

    /** The node labels that it needs. Only a flavor that gives one of them another value is ruled out. */
    public abstract Map<String, String> nodeSelector();

    /** A flavor must meet every rule of one of these terms. */
    public abstract List<List<NodeRule>> nodeAffinity();

    /** Each is {@code key=value:Effect}. Leave out the value, the key or the effect to match any. */
    public abstract List<String> tolerations();

    /** How close together the pods must be. With none, they are still placed if all their queue's flavors have a topology. */
    public abstract Optional<TopologyRequest> topology();

    /** What one pod takes of a node, where that differs from what Kueue counts against quota. Empty if it is the same. */
    @Internal
    public abstract Map<String, BigDecimal> nodeRequests();

    @Value.Check
    void check() {
        if (pods() < 0) {
            throw new BadInputException("The number of pods must be zero or more, not " + pods());
        }
        tolerations().forEach(it -> Flavor.requireSpelling(it, false));
        requests().forEach((resource, amount) -> Amounts.require("A request for " + Texts.excerpt(resource), amount));
    }

    /** The requests of all the pods together, in the units of {@link Amounts}. */
    final SortedMap<String, Long> units() {
        SortedMap<String, Long> units = new TreeMap<>();
        requests()
                .forEach((resource, each) ->
                        units.put(resource, Amounts.units(resource, each.multiply(BigDecimal.valueOf(pods())))));

        return units;
    }

    /** The whole GPUs of any make that one pod asks for. */
    @Internal
    public BigDecimal gpusPerPod() {
        return requests().entrySet().stream()
                .filter(it -> CardResources.includes(it.getKey()))
                .map(Map.Entry::getValue)
                .reduce(BigDecimal.ZERO, BigDecimal::add);
    }

    /** What one pod takes of a node. */
    final Map<String, BigDecimal> ofNode() {
        return nodeRequests().isEmpty() ? requests() : nodeRequests();
    }

    /** Whether its selector, affinity and tolerations allow a flavor. */
    @Internal
    public boolean canRunOn(Flavor flavor) {
        return mismatchWith(flavor).isEmpty();
    }

    /** Why it cannot run on a flavor, if it cannot. */
    final Optional<String> mismatchWith(Flavor flavor) {
        if (!nodeSelector().entrySet().stream()
                .allMatch(it -> flavor.nodeLabels()
                        .getOrDefault(it.getKey(), it.getValue())
                        .equals(it.getValue()))) {
            return Optional.of("contradicts its node selector");
        }
        if (!nodeAffinity().isEmpty()
                && nodeAffinity().stream().noneMatch(term -> term.stream().allMatch(rule -> rule.allows(flavor)))) {
            return Optional.of("contradicts its node affinity");
        }
        return untolerated(flavor.taints(), flavor).map(taint -> "has the taint " + Texts.excerpt(taint));
    }

    /** Whether its selector, affinity and tolerations allow one of a flavor's nodes. */
    @Internal
    public boolean canRunOn(TopologyNode node, Flavor flavor) {
        return node.labels().entrySet().containsAll(nodeSelector().entrySet())
                && (nodeAffinity().isEmpty()
                        || nodeAffinity().stream()
                                .anyMatch(term -> term.stream().allMatch(rule -> rule.matches(node.labels()))))
                && untolerated(node.taints(), flavor).isEmpty();
    }

    private Optional<String> untolerated(List<String> taints, Flavor flavor) {
        return taints.stream()
                .filter(taint -> !taint.endsWith(":PreferNoSchedule"))
                .filter(taint -> Stream.concat(tolerations().stream(), flavor.tolerations().stream())
                        .noneMatch(it -> tolerates(it, taint)))
                .findFirst();
    }

    private static boolean tolerates(String toleration, String taint) {
        String[] ours = (toleration + ":").split(":", -1);
        String[] theirs = (taint + ":").split(":", -1);
        String pair = theirs[0].contains("=") ? theirs[0] : theirs[0] + "=";
        return (ours[1].isEmpty() || ours[1].equals(theirs[1]))
                && (ours[0].isEmpty() || pair.equals(ours[0]) || pair.startsWith(ours[0] + "="));
    }
}
