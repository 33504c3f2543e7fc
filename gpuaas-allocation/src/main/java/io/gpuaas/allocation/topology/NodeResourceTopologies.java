package io.gpuaas.allocation.topology;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.metrics.exporter.CardResources;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.text.Texts;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Reads a NodeResourceTopology, which Node Feature Discovery keeps for each node. */
final class NodeResourceTopologies {
    private NodeResourceTopologies() {}

    static HostLayout parse(String text) {
        JsonNode top;
        try {
            top = new YAMLMapper().readTree(text.replace('\t', ' '));
        } catch (JsonProcessingException e) {
            throw new BadInputException(
                    "this is not what kubectl get -o json or -o yaml prints: " + Texts.excerpt(e.getOriginalMessage()),
                    e);
        }
        if (top.has("items") && top.get("items").size() != 1) {
            throw new BadInputException("it lists "
                    + Texts.count(top.get("items").size(), "node") + ". Give the NodeResourceTopology of one");
        }
        JsonNode object = top.has("items") ? top.get("items").path(0) : top;
        List<NumaNode> nodes = Json.each(object.path("zones"))
                .filter(it -> it.path("type").asText("Node").equalsIgnoreCase("Node"))
                .map(NodeResourceTopologies::numaNode)
                .toList();
        if (nodes.stream().allMatch(it -> it.gpus() == 0)) {
            throw new BadInputException(
                    "none of its zones has GPUs. The device plugin must report each card's NUMA node");
        }
        return new HostLayout(nodes, true, Optional.empty(), policyOf(object));
    }

    private static NumaNode numaNode(JsonNode zone) {
        Predicate<String> gpus = CardResources::includes;
        return new NumaNode(
                zone.path("name").asText(),
                amount(zone, gpus, "capacity"),
                amount(zone, gpus, "available"),
                amount(zone, "cpu"::equals, "capacity"),
                amount(zone, "cpu"::equals, "allocatable"),
                amount(zone, "cpu"::equals, "available"));
    }

    private static int amount(JsonNode zone, Predicate<String> resources, String field) {
        return Json.each(zone.path("resources"))
                .filter(it -> resources.test(it.path("name").asText()))
                .mapToInt(it -> {
                    String amount = it.path(field.equals("allocatable") && !it.has(field) ? "capacity" : field)
                            .asText();
                    if (!amount.matches("\\d{1,6}|\\d{1,9}m")) {
                        throw new BadInputException("the zone "
                                + Texts.excerpt(zone.path("name").asText()) + " has no count for the " + field + " of "
                                + Texts.excerpt(it.path("name").asText()));
                    }
                    return amount.endsWith("m")
                            ? Integer.parseInt(amount.replace("m", "")) / 1000
                            : Integer.parseInt(amount);
                })
                .sum();
    }

    /** It is an attribute from v1alpha2 on, and before that one of {@code topologyPolicies}, such as {@code SingleNUMANodePodLevel}. */
    private static Optional<HostLayout.Policy> policyOf(JsonNode object) {
        return Stream.concat(
                        Json.each(object.path("attributes"))
                                .filter(it -> it.path("name").asText().equals("topologyManagerPolicy"))
                                .map(it -> it.path("value")),
                        Json.each(object.path("topologyPolicies")))
                .findFirst()
                .map(it -> it.asText().replace("-", "").toUpperCase(Locale.ROOT))
                .flatMap(name -> Stream.of(HostLayout.Policy.values())
                        .filter(it -> name.startsWith(it.name().replace("_", "")))
                        .findFirst());
    }
}
