package io.gpuaas.allocation.queue;

import io.gpuaas.allocation.topology.PlacedPods;
import io.gpuaas.metrics.exporter.CardResources;
import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.text.Texts;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.immutables.value.Value;

/** A workload that holds quota. */
@Value.Immutable
public abstract class Admission implements JsonResult {
    Admission() {}

    /** Takes the amounts by flavor, and then by resource. */
    public static Admission of(
            String workload,
            String clusterQueue,
            Map<String, Map<String, BigDecimal>> usage,
            Instant since,
            boolean isEvicted) {
        Map<String, Map<String, BigDecimal>> copy = new TreeMap<>();
        usage.forEach((flavor, amounts) -> {
            amounts.values().forEach(it -> Amounts.require("What " + Texts.excerpt(workload) + " holds", it));
            copy.put(flavor, Collections.unmodifiableMap(new TreeMap<>(amounts)));
        });
        return ImmutableAdmission.builder()
                .workload(workload)
                .clusterQueue(clusterQueue)
                .usage(copy)
                .since(since)
                .isEvicted(isEvicted)
                .build();
    }

    /** The workload's name. */
    public abstract String workload();

    /** The name of the ClusterQueue that admitted it. */
    public abstract String clusterQueue();

    /** By flavor, and then by resource. */
    public abstract Map<String, Map<String, BigDecimal>> usage();

    /** When the workload was last admitted. */
    public abstract Instant since();

    /** Whether the workload has been evicted but still holds its quota. */
    public abstract boolean isEvicted();

    /** Where Kueue put its pods. Empty if its flavors have no topology. */
    public abstract List<PlacedPods> assignment();

    /** Returns a copy whose pods are in these places. */
    public Admission withAssignment(List<PlacedPods> assignment) {
        return ImmutableAdmission.builder().from(this).assignment(assignment).build();
    }

    /** Its pods by the value of the lowest level, which is usually the hostname. */
    public SortedMap<String, Integer> placed() {
        SortedMap<String, Integer> pods = new TreeMap<>();
        assignment().forEach(it -> pods.merge(it.domain().get(it.domain().size() - 1), it.pods(), Integer::sum));
        return Collections.unmodifiableSortedMap(pods);
    }

    /** The flavors of its GPUs, or all its flavors if it has no GPU, separated by commas. */
    public String flavor() {
        Predicate<String> hasGpus = flavor ->
                usage().getOrDefault(flavor, Map.of()).keySet().stream().anyMatch(CardResources::includes);
        boolean anyHas = usage().keySet().stream().anyMatch(hasGpus);
        return usage().keySet().stream()
                .filter(it -> !anyHas || hasGpus.test(it))
                .sorted()
                .collect(Collectors.joining(","));
    }

    @Override
    public String toString() {
        return SafeText.printable(workload() + " on " + flavor());
    }
}
