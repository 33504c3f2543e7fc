package io.gpuaas.adapter.kubernetes;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.gpuaas.adapter.kubernetes.kueue.KueueQueues;
import io.gpuaas.adapter.kubernetes.kueue.KueueWorkload;
import io.gpuaas.adapter.kubernetes.kueue.ManifestNode;
import io.gpuaas.adapter.kubernetes.kueue.UnsupportedFeatures;
import io.gpuaas.adapter.kubernetes.objects.Dumps;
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
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A snapshot of Kueue's flavors, cohorts, queues and workloads, in v1beta2 or v1beta1. Immutable.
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
    private final UnsupportedFeatures unsupported;

    KueueObjects() {
        this(new UnsupportedFeatures());
    }

    private KueueObjects(UnsupportedFeatures unsupported) {
        this.unsupported = unsupported;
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
            return;
        }
        if (!version.toLowerCase(Locale.ROOT).startsWith(GROUP)) {
            if ((object.isStored() || isWorkload)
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
            workloads.put(key, new KueueWorkload(object, unsupported));
        } else {
            queues.put(key, object);
        }
    }

    /** Returns a copy with the given flavors, cohorts and queues applied. Each replaces the object of the same name. */
    public KueueObjects with(KueueObjects changes) {
        if (changes.queues.isEmpty()) {
            throw new BadInputException("There is no " + String.join(", ", KueueQueues.KINDS) + " to apply");
        }
        KueueObjects all = new KueueObjects(unsupported);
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

    /** Returns the queues, with a finding for each feature that is not modelled. An error names the invalid field. */
    public QueueSet queues() {
        return QueueSet.builder()
                .from(KueueQueues.read(queues.values()))
                .addAllFindings(unsupported.findings())
                .addAllFindings(findings)
                .build();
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
        return WorkloadHistory.of(ran, workloads.size() - ran.size(), unfinished);
    }

    @Override
    public String toString() {
        return "KueueObjects: " + Texts.count(workloads.size(), "workload") + " and "
                + Texts.count(queues.size(), "other");
    }
}
