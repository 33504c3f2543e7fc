package io.gpuaas.adapter.kubernetes.kueue;

import io.gpuaas.adapter.kubernetes.objects.Dumps;
import io.gpuaas.allocation.queue.FairSharing;
import io.gpuaas.model.text.Texts;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** What Kueue's own configuration says about its decisions. It comes as a {@code Configuration}, or as the ConfigMap that holds one. */
public record KueueConfiguration(
        FairSharing fairSharing,
        Set<String> excludedResources,
        boolean ignoresUndeclaredResources,
        List<String> notModelled) {
    public static final String CONFIG_MAP = "kueue-manager-config";

    private static final String FILE = "controller_manager_config.yaml";

    /** Empty for any other object. */
    public static Optional<KueueConfiguration> of(ManifestNode object) {
        if (object.kind().equalsIgnoreCase("ConfigMap")
                && object.at("metadata", "name").text("").contains("kueue")) {
            return object.at("data", FILE)
                    .optional(it -> read(new ManifestNode(
                            it.withLocation(() -> Dumps.parseDocument(it.text())), object.owner(), "")));
        }
        return Optional.of(object)
                .filter(it -> it.kind().equalsIgnoreCase("Configuration")
                        && it.at("apiVersion").text("kueue").contains("kueue"))
                .map(it -> read(new ManifestNode(it.node(), "Kueue's Configuration", "")));
    }

    /** Reads the settings at a node, which may be the top of a scenario. */
    public static KueueConfiguration read(ManifestNode top) {
        UnsupportedFeatures unsupported = new UnsupportedFeatures();
        top.at("featureGates").map(it -> it).forEach((gate, value) -> {
            if (!FeatureGates.isModelled(gate, value.isTrue())) {
                unsupported.add("the feature gate " + Texts.excerpt(gate) + "=" + value.isTrue(), value);
            }
        });
        ManifestNode resources = top.at("resources");
        resources
                .unknownFields("excludeResourcePrefixes", "quotaCheckStrategy", "deviceClassMappings")
                .forEach(it -> unsupported.addIfPresent(it.path(), it));
        // In v1beta1 it has an enable, which is also the default of blockAdmission.
        ManifestNode ready = top.at("waitForPodsReady");
        if (ready.either("blockAdmission", "enable").isTrue()
                && ready.either("enable", "blockAdmission").isTrue()) {
            unsupported.add("waitForPodsReady.blockAdmission", top);
        }
        return new KueueConfiguration(
                fairSharing(top),
                resources.at("excludeResourcePrefixes").items().stream()
                        .map(ManifestNode::text)
                        .collect(Collectors.toSet()),
                resources
                        .at("quotaCheckStrategy")
                        .choice("BlockUndeclared", "IgnoreUndeclared")
                        .equals("IgnoreUndeclared"),
                unsupported.all());
    }

    /** In v1beta1 it is on with {@code enable}, and from v1beta2 by being there. */
    private static FairSharing fairSharing(ManifestNode top) {
        ManifestNode settings = top.at("fairSharing");
        settings.requireOnly("preemptionStrategies", "enable");
        ManifestNode strategies = settings.at("preemptionStrategies");
        boolean needsEnable = settings.at("enable").isPresent()
                || top.at("apiVersion").text("").endsWith("v1beta1");
        if (!settings.isPresent() || (needsEnable && !settings.at("enable").isTrue())) {
            return FairSharing.OFF;
        }
        List<String> names = strategies.items().stream().map(ManifestNode::text).toList();
        return names.isEmpty()
                ? FairSharing.FINAL_THEN_INITIAL_SHARE
                : strategies.withLocation(() -> FairSharing.of(names));
    }
}
