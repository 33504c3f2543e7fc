package io.gpuaas.adapter.kubernetes.kueue;

import io.gpuaas.allocation.topology.PlacedPods;
import io.gpuaas.allocation.topology.TopologyRequest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Reads what a workload asks of a topology, and where Kueue put its pods. */
public final class KueueTopologies {
    /** Kueue's own limit on the domains in one slice of an assignment. */
    private static final int MAX_DOMAINS = 100_000;

    private KueueTopologies() {}

    /** Reads a pod set's {@code topologyRequest}. Each field that changes the placement and that the model lacks goes to the consumer. */
    public static Optional<TopologyRequest> request(ManifestNode fields, Consumer<ManifestNode> notModelled) {
        fields.unknownFields(
                        "required",
                        "preferred",
                        "unconstrained",
                        "podIndexLabel",
                        "subGroupIndexLabel",
                        "subGroupCount")
                .forEach(notModelled);
        List<TopologyRequest> asked = fields.withLocation(() -> Stream.of(
                        fields.at("required").optional(it -> TopologyRequest.required(it.text())),
                        fields.at("preferred").optional(it -> TopologyRequest.preferred(it.text())),
                        Optional.of(TopologyRequest.unconstrained())
                                .filter(it -> fields.at("unconstrained").isTrue()))
                .flatMap(Optional::stream)
                .toList());
        if (asked.size() > 1) {
            throw fields.error("give only one of required, preferred and unconstrained");
        }
        return asked.stream().findFirst();
    }

    /** Reads a {@code topologyAssignment}, which lists domains in v1beta1, and packs them into slices in v1beta2. */
    static List<PlacedPods> placed(ManifestNode assignment, int podSet, String flavor) {
        List<PlacedPods> placed = new ArrayList<>();
        for (ManifestNode domain : assignment.at("domains").items()) {
            List<String> values =
                    domain.at("values").items().stream().map(it -> it.text("")).toList();
            placed.add(domain.withLocation(() ->
                    PlacedPods.of(podSet, flavor, values, domain.at("count").integer())));
        }
        for (ManifestNode slice : assignment.at("slices").items()) {
            int domains = slice.at("domainCount").integer();
            if (domains < 1 || domains > MAX_DOMAINS) {
                throw slice.at("domainCount").error("it must be from 1 to " + MAX_DOMAINS);
            }
            List<List<String>> levels = slice.at("valuesPerLevel").items().stream()
                    .map(it -> valuesOf(it, domains))
                    .toList();
            ManifestNode counts = slice.at("podCounts");
            List<ManifestNode> pods = counts.at("universal")
                    .optional(it -> Collections.nCopies(domains, it))
                    .orElseGet(() -> each(counts.at("individual"), domains));
            for (int i = 0; i < domains; i++) {
                int domain = i;
                placed.add(slice.withLocation(() -> PlacedPods.of(
                        podSet,
                        flavor,
                        levels.stream().map(it -> it.get(domain)).toList(),
                        pods.get(domain).integer())));
            }
        }
        return placed;
    }

    private static List<String> valuesOf(ManifestNode level, int domains) {
        ManifestNode packed = level.at("individual");
        return packed.isPresent()
                ? each(packed.at("roots"), domains).stream()
                        .map(root -> packed.at("prefix").text("")
                                + root.text("")
                                + packed.at("suffix").text(""))
                        .toList()
                : Collections.nCopies(domains, level.at("universal").text(""));
    }

    private static List<ManifestNode> each(ManifestNode list, int domains) {
        List<ManifestNode> items = list.items();
        if (items.size() != domains) {
            throw list.error("it needs an entry for each of the " + domains + " domains");
        }
        return items;
    }
}
