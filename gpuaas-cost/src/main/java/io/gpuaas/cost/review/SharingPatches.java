package io.gpuaas.cost.review;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuaas.cost.file.Trees;
import io.gpuaas.model.hardware.MigPlacement;
import java.util.Map;
import java.util.Set;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The commands that have NVIDIA's GPU Operator share some nodes' cards. Each merges, so that several can be applied. */
final class SharingPatches {
    private static final String POLICY =
            "kubectl patch clusterpolicies.nvidia.com cluster-policy --type=merge --patch=";

    private SharingPatches() {}

    /** The first so many cards of each node are split, and its others stay whole. */
    static String mig(MigPlacement instance, Map<String, Integer> nodes, ToIntFunction<String> cardsOf) {
        ObjectNode config = Trees.object().put("version", "v1");
        ObjectNode layouts = config.putObject("mig-configs");
        layouts.putArray("all-disabled").addObject().put("devices", "all").put("mig-enabled", false);
        StringBuilder labels = new StringBuilder();
        nodes.forEach((node, split) -> {
            int all = cardsOf.applyAsInt(node);
            String name = "gpuaas-" + split + "-of-" + all + "-" + instance.profile();
            ArrayNode entries = layouts.putArray(name);
            devices(entries, 0, split)
                    .put("mig-enabled", true)
                    .putObject("mig-devices")
                    .put(instance.profile().toString(), instance.starts().size());
            if (all > split) {
                devices(entries, split, all).put("mig-enabled", false);
            }
            labels.append(label(node, "nvidia.com/mig.config=" + name));
        });
        return Words.apply(configMap("gpuaas-mig", "config.yaml", config))
                + POLICY
                + Words.shell(
                        "{\"spec\":{\"mig\":{\"strategy\":\"mixed\"},\"migManager\":{\"config\":{\"name\":\"gpuaas-mig\"}}}}")
                + "\n"
                + labels
                + Words.comment("Then have those pods ask for "
                        + instance.profile().resourceName() + " in place of nvidia.com/gpu.");
    }

    private static ObjectNode devices(ArrayNode entries, int from, int to) {
        ObjectNode entry = entries.addObject();
        IntStream.range(from, to).forEach(entry.putArray("devices")::add);
        return entry;
    }

    static String timeSlicing(int replicas, Set<String> nodes) {
        ObjectNode config = Trees.object().put("version", "v1");
        config.withObject("/sharing/timeSlicing")
                .put("renameByDefault", true)
                .putArray("resources")
                .addObject()
                .put("name", "nvidia.com/gpu")
                .put("replicas", replicas);
        String name = "shared-by-" + replicas;
        return Words.apply(configMap("gpuaas-time-slicing", name, config))
                + POLICY + Words.shell("{\"spec\":{\"devicePlugin\":{\"config\":{\"name\":\"gpuaas-time-slicing\"}}}}")
                + "\n"
                + nodes.stream()
                        .map(node -> label(node, "nvidia.com/device-plugin.config=" + name))
                        .collect(Collectors.joining())
                + Words.comment("Then have those pods ask for nvidia.com/gpu.shared in place of nvidia.com/gpu.");
    }

    private static String label(String node, String label) {
        return "kubectl label --overwrite " + Words.shell("node/" + node) + " " + Words.shell(label) + "\n";
    }

    private static ObjectNode configMap(String name, String key, ObjectNode config) {
        ObjectNode map = Trees.object().put("apiVersion", "v1").put("kind", "ConfigMap");
        map.putObject("metadata").put("name", name).put("namespace", "gpu-operator");
        map.putObject("data").put(key, Trees.yaml(config));
        return map;
    }
}
