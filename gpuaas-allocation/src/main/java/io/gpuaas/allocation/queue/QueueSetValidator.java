package io.gpuaas.allocation.queue;

import io.gpuaas.allocation.topology.TopologyNode;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.text.Texts;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Validates a set of queues, and reports each error with its location. */
final class QueueSetValidator {
    private static final int MAX_DEPTH = 32;
    private static final long MAX_CELLS = 2_000_000;
    private static final int MAX_ERRORS_SHOWN = 20;

    private final Set<String> errors = new LinkedHashSet<>();
    private final Set<String> flavors = new HashSet<>();
    private final Set<FlavorResource> keys = new HashSet<>();

    private QueueSetValidator() {}

    static void require(QueueSet set) {
        QueueSetValidator check = new QueueSetValidator();
        set.flavors().forEach(it -> check.addOnce(check.flavors, "ResourceFlavor", it.name()));
        check.checkTopologies(set);
        check.checkCohorts(set.cohorts());
        Set<String> queues = new HashSet<>();
        for (ClusterQueue queue : set.queues()) {
            check.addOnce(queues, "ClusterQueue", queue.name());
            check.checkQueue(queue);
        }
        if ((long) check.keys.size() * (set.queues().size() + set.cohorts().size()) > MAX_CELLS) {
            check.errors.add(
                    "Queues and cohorts, times pairs of a flavor and a resource, are over the limit of " + MAX_CELLS);
        }
        if (!check.errors.isEmpty()) {
            throw new BadInputException(
                    check.errors.stream().limit(MAX_ERRORS_SHOWN).collect(Collectors.joining("\n")));
        }
    }

    private void addOnce(Set<String> names, String kind, String name) {
        if (!names.add(name) || name.isBlank()) {
            errors.add(kind + " " + Texts.excerpt(name) + ": "
                    + (name.isBlank() ? "it has no name" : "it is listed twice"));
        }
    }

    private void checkTopologies(QueueSet set) {
        Set<String> topologies = new HashSet<>();
        set.topologies().forEach(it -> addOnce(topologies, "Topology", it.name()));
        for (Flavor flavor : set.flavors()) {
            flavor.topology()
                    .filter(it -> !topologies.contains(it))
                    .ifPresent(it -> errors.add("ResourceFlavor " + Texts.excerpt(flavor.name())
                            + ", spec.topologyName: there is no Topology " + Texts.excerpt(it)));
        }
        Set<String> nodes = new HashSet<>();
        for (TopologyNode node : set.nodes()) {
            addOnce(nodes, "Node", node.name());
            node.taints().forEach(it -> Flavor.requireSpelling(it, true));
            Stream.concat(node.allocatable().values().stream(), node.used().values().stream())
                    .forEach(it -> Amounts.require("An amount of the Node " + Texts.excerpt(node.name()), it));
        }
    }

    private void checkWeight(String place, double weight) {
        if (!(weight == 0 || (weight > 1e-9 && Double.isFinite(weight)))) {
            errors.add(place + ", spec.fairSharing.weight: it must be 0, or above a billionth");
        }
    }

    private void checkCohorts(List<Cohort> cohorts) {
        Set<String> names = new HashSet<>();
        Map<String, String> parents = new TreeMap<>();
        for (Cohort cohort : cohorts) {
            addOnce(names, "Cohort", cohort.name());
            checkWeight("Cohort " + Texts.excerpt(cohort.name()), cohort.weight());
            cohort.parent().ifPresent(parent -> parents.put(cohort.name(), parent));
            checkQuotas(
                    "Cohort " + Texts.excerpt(cohort.name()),
                    cohort.quotas(),
                    cohort.parent().isPresent());
        }
        for (String first : parents.keySet()) {
            List<String> path = Stream.iterate(first, Objects::nonNull, parents::get)
                    .limit(MAX_DEPTH + 1)
                    .toList();
            int back = path.subList(1, path.size()).indexOf(first) + 1;
            if (back > 0 && first.equals(Collections.min(path))) {
                errors.add("Cohort " + Texts.excerpt(first) + ", spec.parentName: the cohorts form a cycle: "
                        + path.stream().limit(back + 1L).map(Texts::excerpt).collect(Collectors.joining(" -> ")));
            } else if (new HashSet<>(path).size() > MAX_DEPTH) {
                errors.add("Cohort " + Texts.excerpt(first) + ", spec.parentName: cohorts nest at most " + MAX_DEPTH
                        + " deep, and form no cycle");
            }
        }
    }

    private void checkQueue(ClusterQueue queue) {
        String place = "ClusterQueue " + Texts.excerpt(queue.name());
        checkQuotas(place, queue.quotas(), queue.cohort().isPresent());
        checkWeight(place, queue.weight());
        queue.quotas().stream()
                .filter(it -> it.lendingLimit()
                        .filter(limit -> limit.compareTo(it.nominal()) > 0)
                        .isPresent())
                .forEach(it -> errors.add(place + ", " + it + ": lendingLimit is above nominalQuota"));
        Set<String> covered = new HashSet<>();
        queue.groups().keySet().stream()
                .flatMap(Set::stream)
                .filter(resource -> !covered.add(resource))
                .forEach(resource -> errors.add(place + ", spec.resourceGroups: the flavors with "
                        + Texts.excerpt(resource) + " must all list the same resources"));
        if (queue.withinClusterQueue() == ClusterQueue.Victims.ANY) {
            errors.add(place + ", spec.preemption.withinClusterQueue: it cannot be Any");
        }
        if (queue.reclaimWithinCohort() == ClusterQueue.Victims.LOWER_OR_NEWER_EQUAL_PRIORITY) {
            errors.add(place + ", spec.preemption.reclaimWithinCohort: it cannot be LowerOrNewerEqualPriority");
        }
        if (queue.prefersPreemption()
                && !(queue.triesNextFlavorBeforeBorrowing() && queue.triesNextFlavorBeforePreempting())) {
            errors.add(
                    place
                            + ", spec.flavorFungibility.preference: it needs TryNextFlavor for both whenCanBorrow and whenCanPreempt");
        }
        if (queue.borrowWithinCohort().isPresent() && queue.reclaimWithinCohort() == ClusterQueue.Victims.NEVER) {
            errors.add(place + ", spec.preemption.borrowWithinCohort: it needs a reclaimWithinCohort other than Never");
        }
    }

    private void checkQuotas(String place, List<Quota> quotas, boolean hasParent) {
        Set<FlavorResource> own = new HashSet<>();
        for (Quota quota : quotas) {
            if (!flavors.contains(quota.flavor())) {
                errors.add(
                        place + ", spec.resourceGroups: there is no ResourceFlavor " + Texts.excerpt(quota.flavor()));
            }
            if (!own.add(new FlavorResource(quota.flavor(), quota.resource()))) {
                errors.add(place + ", " + quota + ": that flavor lists the resource twice");
            }
            if (!hasParent
                    && (quota.borrowingLimit().isPresent()
                            || quota.lendingLimit().isPresent())) {
                errors.add(place + ", " + quota + ": a borrowing or lending limit needs a cohort above it");
            }
        }
        keys.addAll(own);
    }
}
