package io.gpuaas.adapter.kubernetes;

import io.fabric8.kubernetes.api.model.APIGroup;
import io.fabric8.kubernetes.api.model.APIResource;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.gpuaas.adapter.kubernetes.kueue.KueueConfiguration;
import io.gpuaas.adapter.kubernetes.kueue.KueueQueues;
import io.gpuaas.adapter.kubernetes.objects.ApiCalls;
import io.gpuaas.adapter.kubernetes.objects.Dumps;
import io.gpuaas.model.finding.SourceException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Lists Kueue's objects from an API server. It needs fabric8's client, as the {@link Recorder} does. */
public final class KueueCluster {

    private KueueCluster() {}

    /**
     * Lists each kind once, in the version that the server prefers. It also reads the nodes, pods, namespaces and Kueue's configuration,
     * if it may; a topology needs the first two. The client stays the caller's to close.
     *
     * @throws SourceException if the server fails or refuses, or has no Kueue
     */
    public static KueueObjects read(KubernetesClient client) {
        try {
            APIGroup group = client.getApiGroup(KueueObjects.GROUP);
            if (group == null) {
                throw new SourceException("The API server at " + client.getMasterUrl() + " has no " + KueueObjects.GROUP
                        + ". Is Kueue installed?");
            }
            KueueObjects all = new KueueObjects();
            Set<String> listed = new HashSet<>();
            // Older releases have cohorts only in an alpha version.
            for (String version : Stream.concat(Stream.of(group.getPreferredVersion()), group.getVersions().stream())
                    .map(it -> it.getGroupVersion())
                    .distinct()
                    .toList()) {
                for (APIResource resource : client.getApiResources(version).getResources()) {
                    if (List.of(KueueQueues.RESOURCES.split(",", -1)).contains(resource.getName())
                            && listed.add(resource.getName())) {
                        ResourceDefinitionContext type = ResourceDefinitionContext.fromApiResource(version, resource);
                        ApiCalls.list(
                                client.genericKubernetesResources(type).inAnyNamespace(), null, it -> add(all, it));
                    }
                }
            }
            Runnable listNodes = () -> {
                ApiCalls.list(client.nodes(), null, it -> add(all, it));
                ApiCalls.list(client.pods().inAnyNamespace(), null, it -> add(all, it));
            };
            if (all.needsNodes()) {
                listNodes.run();
            } else {
                unlessForbidden(listNodes);
            }
            unlessForbidden(() -> ApiCalls.list(client.namespaces(), null, it -> add(all, it)));
            unlessForbidden(() -> configurationOf(client).ifPresent(it -> add(all, it)));
            return all;
        } catch (KubernetesClientException e) {
            throw new SourceException(
                    "Kueue's objects cannot be listed at " + client.getMasterUrl() + ": " + ApiCalls.causeOf(e)
                            + (e.getCode() == 403
                                    ? " It needs to list " + KueueQueues.RESOURCES
                                            + " and, for a topology, nodes and pods."
                                    : ""),
                    e);
        }
    }

    /** Kueue may be installed in any namespace. If it seems to be in several, none is read. */
    private static Optional<ConfigMap> configurationOf(KubernetesClient client) {
        return Optional.ofNullable(client.configMaps()
                        .inNamespace("kueue-system")
                        .withName(KueueConfiguration.CONFIG_MAP)
                        .get())
                .or(() -> Optional.of(client.configMaps()
                                .inAnyNamespace()
                                .withField("metadata.name", KueueConfiguration.CONFIG_MAP)
                                .list()
                                .getItems())
                        .filter(found -> found.size() == 1)
                        .map(found -> found.get(0)));
    }

    private static void add(KueueObjects all, HasMetadata object) {
        all.add(Dumps.MAPPER.valueToTree(object));
    }

    /** The queues' findings say what is missing, where it matters. */
    private static void unlessForbidden(Runnable read) {
        try {
            read.run();
        } catch (KubernetesClientException e) {
            if (e.getCode() != 403) {
                throw e;
            }
        }
    }
}
