package io.gpuaas.adapter.kubernetes.kueue;

import io.gpuaas.allocation.queue.ClusterQueue;
import io.gpuaas.allocation.queue.Cohort;
import io.gpuaas.allocation.queue.Flavor;
import io.gpuaas.allocation.queue.NodeRule;
import io.gpuaas.allocation.queue.QueueSet;
import io.gpuaas.allocation.queue.Quota;
import io.gpuaas.allocation.topology.Topology;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.party.Queue;
import io.gpuaas.model.text.Texts;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Reads flavors, topologies, cohorts and queues, of v1beta2 or v1beta1. */
public final class KueueQueues {
    public static final String RESOURCES =
            "resourceflavors,cohorts,clusterqueues,localqueues,workloads,workloadpriorityclasses,topologies";
    public static final List<String> KINDS =
            List.of("ResourceFlavor", "Cohort", "ClusterQueue", "LocalQueue", "WorkloadPriorityClass", "Topology");

    private final QueueSet.Builder set = QueueSet.builder();
    private final UnsupportedFeatures unsupported = new UnsupportedFeatures();
    private final SortedSet<String> flavorsNamed = new TreeSet<>();

    private final Set<String> topologies = new HashSet<>();
    private final Map<String, ManifestNode> namespaceSelectors = new HashMap<>();
    private final SortedSet<String> unknownNamespaces = new TreeSet<>();
    private final SortedSet<String> withNoSelector = new TreeSet<>();
    private final KueueNodes nodes;

    private KueueQueues(KueueNodes nodes) {
        this.nodes = nodes;
    }

    public static QueueSet read(Collection<ManifestNode> objects, KueueNodes nodes) {
        KueueQueues reader = new KueueQueues(nodes);
        Map<String, List<ManifestNode>> byKind =
                objects.stream().collect(Collectors.groupingBy(it -> it.kind().toLowerCase(Locale.ROOT)));
        Function<String, List<ManifestNode>> all =
                kind -> byKind.getOrDefault(kind.toLowerCase(Locale.ROOT), List.of());
        if (all.apply("ClusterQueue").isEmpty()) {
            throw new BadInputException(
                    "There is no ClusterQueue. Save the output of kubectl get " + RESOURCES + " -A -o json.");
        }
        all.apply("Topology").forEach(reader::addTopology);
        all.apply("ResourceFlavor").forEach(reader::addFlavor);
        all.apply("Cohort").forEach(reader::addCohort);
        all.apply("ClusterQueue").forEach(reader::addQueue);
        all.apply("LocalQueue").forEach(reader::addLocalQueue);
        all.apply("WorkloadPriorityClass")
                .forEach(it ->
                        reader.set.putPriorityClasses(it.name(), it.at("value").integer()));
        if (all.apply("ResourceFlavor").isEmpty()
                && all.apply("ClusterQueue").stream().anyMatch(ManifestNode::isStored)) {
            reader.flavorsNamed.forEach(name -> reader.set.addFlavors(Flavor.of(name)));
            reader.set.addFindings(Finding.of(
                    Finding.Code.PARTIAL_SOURCE,
                    "The dump has no ResourceFlavor, so node selectors rule out no flavor. Cohorts and their own quota may be missing too.",
                    "Save the output of kubectl get " + RESOURCES + " -A -o json."));
        }
        reader.addNodes();
        reader.noteNamespaces();
        return reader.unsupported.addTo(reader.set).build();
    }

    private void addTopology(ManifestNode object) {
        topologies.add(object.name());
        set.addTopologies(Topology.of(
                object.name(),
                specOf(object, "levels").at("levels").items().stream()
                        .map(it ->
                                known(object, it, "nodeLabel").at("nodeLabel").text())
                        .toArray(String[]::new)));
    }

    private void addNodes() {
        if (!topologies.isEmpty() || nodes.hasPods()) {
            set.nodes(nodes.nodes());
            if (nodes.lacksPods()) {
                set.addFindings(Finding.of(
                        Finding.Code.PARTIAL_SOURCE,
                        "The dump has no pods, so the room that is taken by pods which Kueue did not place counts as free.",
                        "Save the output of kubectl get " + RESOURCES + ",nodes,pods -A -o json."));
            }
        }
    }

    private void noteNamespaces() {
        if (!withNoSelector.isEmpty()) {
            set.addFindings(Finding.of(
                    Finding.Code.NOT_MODELLED,
                    "With no namespaceSelector, Kueue admits from no namespace. These are taken to admit from all: "
                            + Texts.some(withNoSelector) + ".",
                    "Give each namespaceSelector: {} before you apply it."));
        }
        if (!unknownNamespaces.isEmpty()) {
            set.addFindings(Finding.of(
                    Finding.Code.PARTIAL_SOURCE,
                    "The labels of these namespaces are not known, so their queues' namespaceSelector is taken to allow them: "
                            + Texts.some(unknownNamespaces) + ".",
                    "Add namespaces to the dump. From a cluster, that takes the right to list them."));
        }
    }

    /** An unknown field is a typo in a hand-written manifest, but a newer Kueue's feature in an object from a server. */
    private ManifestNode known(ManifestNode object, ManifestNode part, String... fields) {
        if (object.isStored()) {
            part.unknownFields(fields).forEach(it -> unsupported.add(it.path(), it));
        } else {
            part.requireOnly(fields);
        }
        return part;
    }

    private ManifestNode specOf(ManifestNode object, String... fields) {
        known(object, object, "apiVersion", "kind", "metadata", "spec", "status");
        return known(object, object.at("spec"), fields);
    }

    private void addFlavor(ManifestNode object) {
        ManifestNode spec = specOf(object, "nodeLabels", "nodeTaints", "tolerations", "topologyName");
        Optional<String> topology = spec.at("topologyName").optional(ManifestNode::text);
        // A dump that lacks these still shows quotas and their use.
        boolean isCutShort = topology.isPresent() && (!nodes.hasNodes() || (object.isStored() && topologies.isEmpty()));
        if (isCutShort) {
            unsupported.add("a topologyName with no Topology or no Node among the objects", object);
        }
        set.addFlavors(Flavor.builder(object.name())
                .topology(topology.filter(it -> !isCutShort))
                .nodeLabels(spec.at("nodeLabels").map(it -> it.text("")))
                .taints(KueuePods.taints(spec.at("nodeTaints")))
                .tolerations(KueuePods.tolerations(object.isStored() ? spec : KueuePods.requireKnownFields(spec)))
                .build());
    }

    private void addCohort(ManifestNode object) {
        ManifestNode spec = specOf(object, "parentName", "parent", "resourceGroups", "fairSharing");
        Cohort cohort =
                Cohort.of(object.name(), quotas(object).toArray(Quota[]::new)).withWeight(weightOf(object));
        set.addCohorts(spec.either("parentName", "parent")
                .optional(it -> cohort.withParent(it.text()))
                .orElse(cohort));
    }

    private double weightOf(ManifestNode object) {
        return known(object, object.at("spec", "fairSharing"), "weight")
                .at("weight")
                .optional(it -> it.quantity().doubleValue())
                .orElse(1.0);
    }

    private void addQueue(ManifestNode object) {
        ManifestNode spec = specOf(
                object,
                object.at("apiVersion").text("").toLowerCase(Locale.ROOT).endsWith("v1beta1") ? "cohort" : "cohortName",
                "resourceGroups",
                "queueingStrategy",
                "namespaceSelector",
                "flavorFungibility",
                "preemption",
                "stopPolicy",
                "fairSharing",
                "admissionChecks",
                "admissionChecksStrategy",
                "admissionScope",
                "concurrentAdmissionPolicy");

        unsupported.addIfPresent(
                "admission checks (admissionChecksStrategy)",
                spec.either("admissionChecksStrategy", "admissionChecks"),
                Queue.parse(object.name()));
        if (!spec.at("admissionScope", "admissionMode")
                .text("NoAdmissionFairSharing")
                .equalsIgnoreCase("NoAdmissionFairSharing")) {
            unsupported.add("admission fair sharing (admissionScope)", object, Queue.parse(object.name()));
        }
        unsupported.addIfPresent(
                "concurrent admission (concurrentAdmissionPolicy)",
                spec.at("concurrentAdmissionPolicy"),
                Queue.parse(object.name()));
        if (spec.at("namespaceSelector").isPresent() || object.isStored()) {
            namespaceSelectors.put(
                    object.name(), known(object, spec.at("namespaceSelector"), "matchLabels", "matchExpressions"));
        } else {
            withNoSelector.add(object.name());
        }
        ManifestNode preemption =
                known(object, spec.at("preemption"), "withinClusterQueue", "reclaimWithinCohort", "borrowWithinCohort");
        ManifestNode borrowing = known(object, preemption.at("borrowWithinCohort"), "policy", "maxPriorityThreshold");
        ManifestNode flavors =
                known(object, spec.at("flavorFungibility"), "whenCanBorrow", "whenCanPreempt", "preference");
        set.addQueues(ClusterQueue.builder(object.name())
                .cohort(spec.either("cohortName", "cohort").optional(ManifestNode::text))
                .quotas(quotas(object))
                .weight(weightOf(object))
                .isStrictFifo(spec.at("queueingStrategy")
                        .choice("BestEffortFIFO", "StrictFIFO")
                        .equals("StrictFIFO"))
                .withinClusterQueue(preemption
                        .at("withinClusterQueue")
                        .constant(ClusterQueue.Victims.class, "Never", "LowerPriority", "LowerOrNewerEqualPriority"))
                .reclaimWithinCohort(preemption
                        .at("reclaimWithinCohort")
                        .constant(ClusterQueue.Victims.class, "Never", "LowerPriority", "Any"))
                .borrowWithinCohort(
                        borrowing.at("policy").choice("Never", "LowerPriority").equals("Never")
                                ? OptionalInt.empty()
                                : OptionalInt.of(
                                        borrowing.at("maxPriorityThreshold").integer(Integer.MAX_VALUE)))
                .triesNextFlavorBeforeBorrowing(flavors.at("whenCanBorrow")
                        .choice("MayStopSearch", "TryNextFlavor", "Borrow")
                        .equals("TryNextFlavor"))
                .triesNextFlavorBeforePreempting(flavors.at("whenCanPreempt")
                        .choice("TryNextFlavor", "MayStopSearch", "Preempt")
                        .equals("TryNextFlavor"))
                .prefersPreemption(flavors.at("preference")
                        .choice("BorrowingOverPreemption", "PreemptionOverBorrowing")
                        .equals("PreemptionOverBorrowing"))
                .stopPolicy(stopPolicy(spec))
                .build());
    }

    private static ClusterQueue.StopPolicy stopPolicy(ManifestNode spec) {
        return spec.at("stopPolicy").constant(ClusterQueue.StopPolicy.class, "None", "Hold", "HoldAndDrain");
    }

    private List<Quota> quotas(ManifestNode object) {
        List<Quota> quotas = new ArrayList<>();
        Set<String> grouped = new HashSet<>();
        for (ManifestNode group : object.at("spec", "resourceGroups").items()) {
            ManifestNode resources =
                    known(object, group, "coveredResources", "flavors").at("coveredResources");
            Set<String> covered =
                    resources.items().stream().map(ManifestNode::text).collect(Collectors.toSet());
            if (!Collections.disjoint(grouped, covered)) {
                throw resources.error("a resource may be in only one group");
            }
            grouped.addAll(covered);
            for (ManifestNode flavor : group.at("flavors").items()) {
                String name =
                        known(object, flavor, "name", "resources").at("name").text();
                List<Quota> own = flavor.at("resources").items().stream()
                        .map(it -> known(object, it, "name", "nominalQuota", "borrowingLimit", "lendingLimit"))
                        .map(it -> quota(name, it))
                        .toList();
                if (!covered.equals(own.stream().map(Quota::resource).collect(Collectors.toSet()))) {
                    throw flavor.at("resources").error("they must be the group's coveredResources");
                }
                if (quotas.stream().anyMatch(it -> it.flavor().equals(name))) {
                    throw flavor.at("name").error("a flavor may be listed only once, in one group");
                }
                flavorsNamed.add(name);
                quotas.addAll(own);
            }
        }
        return quotas;
    }

    private static Quota quota(String flavor, ManifestNode fields) {
        return fields.withLocation(() -> {
            Quota plain = Quota.of(
                    flavor, fields.at("name").text(), fields.at("nominalQuota").quantity());
            Quota borrowing = fields.at("borrowingLimit")
                    .optional(it -> plain.withBorrowingLimit(it.quantity()))
                    .orElse(plain);
            return fields.at("lendingLimit")
                    .optional(it -> borrowing.withLendingLimit(it.quantity()))
                    .orElse(borrowing);
        });
    }

    private void addLocalQueue(ManifestNode object) {
        ManifestNode spec = specOf(object, "clusterQueue", "stopPolicy", "fairSharing");
        Queue queue = Queue.of(object.namespace(), object.name());
        if (!isSelected(object.namespace(), spec.at("clusterQueue").text())) {
            set.addUnselectedLocalQueues(queue);
        }
        set.putLocalQueues(queue, spec.at("clusterQueue").text());
        if (stopPolicy(spec) != ClusterQueue.StopPolicy.NONE) {
            set.addHeldLocalQueues(queue);
        }
        if (stopPolicy(spec) == ClusterQueue.StopPolicy.HOLD_AND_DRAIN) {
            unsupported.add("the draining of a LocalQueue", object, queue);
        }
    }

    private boolean isSelected(String namespace, String clusterQueue) {
        ManifestNode selector = namespaceSelectors.get(clusterQueue);
        if (selector == null || !selector.isPresent()) {
            return selector == null;
        }
        List<NodeRule> rules = new ArrayList<>(selector.at("matchExpressions").items().stream()
                .map(KueuePods::rule)
                .toList());
        selector.at("matchLabels")
                .map(it -> it.text(""))
                .forEach((key, value) -> rules.add(NodeRule.of(key, NodeRule.Operator.IN, value)));
        Map<String, String> labels =
                new HashMap<>(nodes.labelsOfNamespace(namespace).orElse(Map.of()));
        labels.put("kubernetes.io/metadata.name", namespace);
        if (nodes.labelsOfNamespace(namespace).isEmpty() && rules.removeIf(it -> !labels.containsKey(it.key()))) {
            unknownNamespaces.add(namespace);
        }
        return rules.stream().allMatch(it -> it.matches(labels));
    }
}
