package io.gpuaas.adapter.kubernetes;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.gpuaas.adapter.kubernetes.kueue.KueueConfiguration;
import io.gpuaas.adapter.kubernetes.kueue.KueueNodes;
import io.gpuaas.adapter.kubernetes.kueue.KueueQueues;
import io.gpuaas.adapter.kubernetes.kueue.KueueWorkload;
import io.gpuaas.adapter.kubernetes.kueue.ManifestNode;
import io.gpuaas.adapter.kubernetes.kueue.UnsupportedFeatures;
import io.gpuaas.adapter.kubernetes.objects.Dumps;
import io.gpuaas.allocation.queue.FairSharing;
import io.gpuaas.allocation.queue.QueueSet;
import io.gpuaas.allocation.queue.QueueState;
import io.gpuaas.allocation.queue.Submission;
import io.gpuaas.allocation.queue.WorkloadHistory;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.text.Texts;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A snapshot of Kueue's objects, in v1beta2 or v1beta1, with its configuration and the nodes, pods and namespaces if they are given. Immutable.
 *
 * <pre>{@code
 * QueueState now = KueueObjects.read(Path.of("kueue.json")).state();
 * }</pre>
 */
public final class KueueObjects {
    static final String GROUP = "kueue.x-k8s.io";

    private final Map<List<String>, ManifestNode> queues = new LinkedHashMap<>();
    private final Map<List<String>, KueueWorkload> workloads = new HashMap<>();
    private final Map<List<String>, Integer> digests = new HashMap<>();
    private final List<Finding> findings = new ArrayList<>();
    private final KueueNodes nodes = new KueueNodes();
    private final UnsupportedFeatures ofAllWorkloads;
    private final UnsupportedFeatures ofPresentWorkloads;
    private Optional<KueueConfiguration> configuration = Optional.empty();

    /** Whether the status of a cluster's queues shows that fair sharing is on. Empty if no queue is from a cluster. */
    private Optional<Boolean> showsFairSharing = Optional.empty();

    KueueObjects() {
        this(new UnsupportedFeatures(), new UnsupportedFeatures());
    }

    private KueueObjects(UnsupportedFeatures ofAllWorkloads, UnsupportedFeatures ofPresentWorkloads) {
        this.ofAllWorkloads = ofAllWorkloads;
        this.ofPresentWorkloads = ofPresentWorkloads;
    }

    /** Reads manifests, or the output of {@code kubectl get -o json} or {@code -o yaml}. Other kinds are ignored. */
    public static KueueObjects read(Path... files) {
        KueueObjects all = new KueueObjects();
        Stream.of(files).forEach(file -> Dumps.readTrees(file, KueueQueues.RESOURCES, all::add));
        return all;
    }

    /** Takes fabric8's generic objects, or those of classes that were generated from Kueue's CRDs. */
    public static KueueObjects of(Collection<? extends HasMetadata> objects) {
        KueueObjects all = new KueueObjects();
        objects.forEach(it -> all.add(Dumps.MAPPER.valueToTree(it)));
        return all;
    }

    void add(JsonNode tree) {
        ManifestNode object = ManifestNode.of(tree);
        String version = object.at("apiVersion").text(GROUP);
        boolean isWorkload = object.kind().equalsIgnoreCase("Workload");
        if (!isWorkload && KueueQueues.KINDS.stream().noneMatch(object.kind()::equalsIgnoreCase)) {
            if (!nodes.add(object)) {
                KueueConfiguration.of(object).ifPresent(this::configure);
            }
            return;
        }
        if (!version.toLowerCase(Locale.ROOT).startsWith(GROUP)) {
            if ((object.isStored() || isWorkload || object.kind().equalsIgnoreCase("Topology"))
                    && !version.toLowerCase(Locale.ROOT).contains("kueue")) {
                return;
            }
            throw object.at("apiVersion").error("it must be " + GROUP + "/v1beta2 or v1beta1");
        }
        String kind = object.kind().toLowerCase(Locale.ROOT);
        List<String> key =
                List.of(kind, isWorkload || kind.equals("localqueue") ? object.namespace() : "", object.name());
        Integer other = digests.put(key, tree.hashCode());
        if (other != null && other != tree.hashCode()) {
            throw object.error("it is there twice, and the two differ");
        }
        if (isWorkload) {
            workloads.put(key, new KueueWorkload(object, ofAllWorkloads, ofPresentWorkloads));
        } else {
            queues.put(key, object);
        }
        if (kind.equals("clusterqueue") && object.at("status").isPresent()) {
            showsFairSharing = Optional.of(showsFairSharing.orElse(false)
                    || object.at("status", "fairSharing").isPresent());
        }
    }

    void configure(KueueConfiguration settings) {
        configuration = Optional.of(settings);
    }

    /** Whether a flavor has a topology, so that nodes and pods bear on Kueue's decisions. */
    boolean needsNodes() {
        return queues.values().stream()
                .anyMatch(it -> it.at("spec", "topologyName").isPresent());
    }

    /** Returns a copy with the given flavors, cohorts, queues, topologies, nodes and configuration applied. Each replaces the object of the same name. */
    public KueueObjects with(KueueObjects changes) {
        if (changes.queues.isEmpty() && !changes.nodes.hasNodes() && changes.configuration.isEmpty()) {
            throw new BadInputException(
                    "There is no " + String.join(", ", KueueQueues.KINDS) + ", Node or Configuration to apply");
        }
        KueueObjects all = new KueueObjects(ofAllWorkloads, ofPresentWorkloads);
        all.nodes.addAll(nodes);
        all.nodes.addAll(changes.nodes);
        all.configuration = changes.configuration.or(() -> configuration);
        all.showsFairSharing = showsFairSharing;
        all.queues.putAll(queues);
        all.queues.putAll(changes.queues);
        all.workloads.putAll(workloads);
        all.findings.addAll(findings);
        Map<List<String>, ManifestNode> added = new LinkedHashMap<>(changes.queues);
        added.keySet().removeAll(queues.keySet());
        if (!added.isEmpty()) {
            all.findings.add(Finding.of(
                    Finding.Code.UNMATCHED_RULE,
                    "These replace nothing, and are added: " + Texts.some(added.values(), ManifestNode::owner) + ".",
                    "If one was meant to replace another, check its name."));
        }
        if (!workloads.keySet().containsAll(changes.workloads.keySet())) {
            all.findings.add(Finding.of(
                    Finding.Code.UNMATCHED_RULE,
                    "Workloads among the changes are not applied.",
                    "To try a workload, use a scenario or QueueState.submit."));
        }
        return all;
    }

    /** Returns the queues, which list each setting that is not modelled. An error names the invalid field. */
    public QueueSet queues() {
        QueueSet read = KueueQueues.read(queues.values(), nodes);
        boolean hasWeights = queues.values().stream()
                .anyMatch(it -> !it.kind().equalsIgnoreCase("LocalQueue")
                        && it.at("spec", "fairSharing").isPresent());
        FairSharing sharing = configuration
                .map(KueueConfiguration::fairSharing)
                .orElse(showsFairSharing.orElse(hasWeights) ? FairSharing.FINAL_THEN_INITIAL_SHARE : FairSharing.OFF);
        QueueSet.Builder set = ofPresentWorkloads
                .addTo(QueueSet.builder().from(read))
                .fairSharing(sharing)
                .addAllFindings(findings);
        configuration.ifPresent(it -> set.excludedResources(it.excludedResources())
                .ignoresUndeclaredResources(it.ignoresUndeclaredResources())
                .addAllNotModelled(it.notModelled()));
        List<String> unsettled = oldestFirst().stream()
                .filter(it -> it.isUnsettled)
                .flatMap(it -> it.present.stream())
                .map(it -> Texts.excerpt(it.name()))
                .toList();
        if (!unsettled.isEmpty()) {
            set.addFindings(Finding.of(
                    Finding.Code.NOT_MODELLED,
                    "These back off after waitForPodsReady, or have an unhealthy node, and are taken as any other: "
                            + Texts.some(unsettled) + ".",
                    "Kueue may admit them later, or move their pods."));
        }
        if (sharing != FairSharing.OFF && configuration.isEmpty()) {
            set.addFindings(Finding.of(
                    Finding.Code.PARTIAL_SOURCE,
                    "Kueue's configuration was not read, so fair sharing is taken to be on, with both preemption strategies.",
                    "Add its Configuration, or the ConfigMap " + KueueConfiguration.CONFIG_MAP
                            + ", to the objects. From a cluster, that takes the right to get it."));
        } else if (sharing == FairSharing.OFF && hasWeights) {
            set.addFindings(Finding.of(
                    Finding.Code.UNMATCHED_RULE,
                    "Weights change nothing, since fair sharing is off.",
                    "It is on if Kueue's Configuration, or the top of a scenario, has fairSharing."));
        }
        return set.build();
    }

    /** Kueue's times are whole seconds. It breaks ties by UID, whereas this breaks them by name. */
    private List<KueueWorkload> oldestFirst() {
        return workloads.entrySet().stream()
                .sorted(Comparator.comparing((Map.Entry<List<String>, KueueWorkload> it) -> it.getValue().created)
                        .thenComparing(it -> it.getKey().toString()))
                .map(Map.Entry::getValue)
                .toList();
    }

    /** The newest timestamp in the workloads. A dump does not record when it was taken, but it cannot be earlier. */
    private Instant newest() {
        return workloads.values().stream()
                .map(it -> it.newest)
                .max(Comparator.naturalOrder())
                .orElse(Instant.EPOCH);
    }

    /** The state at the snapshot, with evicted workloads that still hold quota. Workloads are named {@code namespace/name}. */
    public QueueState state() {
        List<KueueWorkload> all = oldestFirst();
        return QueueState.of(
                queues(),
                newest(),
                all.stream().flatMap(it -> it.present.stream()).toList(),
                all.stream().flatMap(it -> it.admission.stream()).toList());
    }

    /** The workloads that have run. Deleted workloads are missing. */
    public WorkloadHistory history() {
        Instant now = newest();
        List<Submission> ran = new ArrayList<>();
        int unfinished = 0;
        for (KueueWorkload workload : oldestFirst()) {
            Optional<Submission> submission = workload.submission(now);
            submission.ifPresent(ran::add);
            unfinished += submission.isPresent() && workload.isUnfinished() ? 1 : 0;
        }
        return WorkloadHistory.of(ran, workloads.size() - ran.size(), unfinished, pending())
                .withNotModelled(ofAllWorkloads.all());
    }

    /** The waits that go on, up to the last sign of life. A workload that could never start waits for no GPU. */
    private List<Submission> pending() {
        Instant now = Collections.max(List.of(newest(), nodes.lastHeartbeat().orElse(Instant.EPOCH)));
        List<Submission> waits =
                oldestFirst().stream().flatMap(it -> it.waitUntil(now).stream()).toList();
        if (waits.isEmpty()
                || queues.keySet().stream().noneMatch(it -> it.get(0).equals("clusterqueue"))) {
            return List.of();
        }
        QueueState state = state();
        return waits.stream()
                .filter(it -> !state.waiting(it.workload().name())
                        .orElseThrow()
                        .reason()
                        .isLasting())
                .toList();
    }

    @Override
    public String toString() {
        return "KueueObjects: " + Texts.count(workloads.size(), "workload") + " and "
                + Texts.count(queues.size(), "other");
    }
}
