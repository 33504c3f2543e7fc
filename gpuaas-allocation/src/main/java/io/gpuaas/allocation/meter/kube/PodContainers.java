package io.gpuaas.allocation.meter.kube;

import io.gpuaas.allocation.meter.lifecycle.Container;
import io.gpuaas.metrics.dialect.Schedulers;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/** Rebuilds a pod's containers from its series, which do not show their order. */
final class PodContainers {
    private PodContainers() {}

    /** Assumes that sidecars start after the init containers, and that the largest grant is for the largest request. */
    static List<Container> of(
            List<ListedPod.Request> requests, Set<String> sidecars, List<List<Container.Grant>> grants) {
        Map<String, Container> byName = new TreeMap<>();
        for (ListedPod.Request request : requests) {
            Container.Kind kind = !request.isInit()
                    ? Container.Kind.MAIN
                    : sidecars.contains(request.container()) ? Container.Kind.SIDECAR : Container.Kind.INIT;
            if (request.amount() > 0) {
                byName.computeIfAbsent(
                                kind + request.container(),
                                name -> new Container(request.container(), kind, new TreeMap<>(), List.of()))
                        .requests()
                        .merge(request.resource(), request.amount(), Math::max);
            }
        }
        List<Container> containers = new ArrayList<>(byName.values());
        List<List<Container.Grant>> given = grants.stream()
                .filter(own -> !own.isEmpty())
                .sorted(Comparator.comparingInt((List<Container.Grant> own) -> own.size())
                        .thenComparingLong(own -> own.get(0).memory()))
                .toList();
        if (given.size() == containers.size()) {
            containers.sort(Comparator.comparingLong((Container it) -> sum(it, Schedulers.VirtualGpus::cards))
                    .thenComparingLong(it -> sum(it, Schedulers.VirtualGpus::memory)));
            for (int i = 0; i < given.size(); i++) {
                containers.set(i, containers.get(i).withGrants(given.get(i)));
            }
        }
        return containers.stream().sorted(Comparator.comparing(Container::kind)).toList();
    }

    private static long sum(Container container, Function<Schedulers.VirtualGpus, String> resource) {
        return Schedulers.VIRTUAL_GPUS.stream()
                .map(resource)
                .mapToLong(container::request)
                .sum();
    }

    /** Memory and cores come in separate series, and duplicate series repeat them. */
    static List<List<Container.Grant>> grantsOf(List<PodSeries.Granted> granted) {
        Map<String, Map<String, Container.Grant>> byContainer = new TreeMap<>();
        granted.forEach(it -> byContainer
                .computeIfAbsent(it.container(), key -> new TreeMap<>())
                .merge(
                        it.grant().card(),
                        it.grant(),
                        (one, other) -> new Container.Grant(
                                one.card(),
                                Math.max(one.memory(), other.memory()),
                                Math.max(one.cores(), other.cores()))));
        return byContainer.values().stream()
                .map(byCard -> byCard.values().stream()
                        .filter(grant -> grant.memory() > 0 && !grant.card().isEmpty())
                        .toList())
                .toList();
    }
}
