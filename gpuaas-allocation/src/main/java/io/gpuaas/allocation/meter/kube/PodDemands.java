package io.gpuaas.allocation.meter.kube;

import io.gpuaas.allocation.meter.lifecycle.Container;
import io.gpuaas.allocation.meter.lifecycle.FractionAnnotations;
import io.gpuaas.allocation.meter.lifecycle.GpuDemand;
import io.gpuaas.allocation.meter.lifecycle.Lifetime;
import io.gpuaas.allocation.meter.lifecycle.UnsizedResource;
import io.gpuaas.allocation.meter.lifecycle.ValueHistory;
import io.gpuaas.allocation.meter.lifecycle.VirtualGpuAnnotations;
import io.gpuaas.metrics.dialect.JobDetails;
import io.gpuaas.metrics.dialect.Schedulers;
import io.gpuaas.metrics.stream.SampleRun;
import io.gpuaas.model.label.Labels;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** Works out what pods ask for. Pods that are alike share the result, which saves most of a pod's time and memory. */
final class PodDemands {
    static final UnsizedResource CLAIM = UnsizedResource.of(
            "a DRA claim, whose devices kube-state-metrics does not show", UnsizedResource.Kind.CLAIM);

    /** Labels such as a job's name differ for nearly every pod, so only so many kinds of pod are remembered. */
    private static final int MAX_KINDS = 1 << 14;

    /** All that decides a pod's demand, apart from its name. */
    record Spec(
            List<ListedPod.Request> requests,
            Set<String> sidecars,
            List<PodSeries.Granted> granted,
            Labels labels,
            Labels annotations,
            boolean hasClaim) {}

    private final PodSeries.Setting setting;
    private final Map<Spec, GpuDemand> demands = new HashMap<>();
    private final Map<String, String> namespaces = new HashMap<>();
    private final Map<GpuDemand, GpuDemand> distinct = new HashMap<>();
    private final Map<List<Object>, Lifetime.OwnerLabels> labels = new HashMap<>();

    PodDemands(PodSeries.Setting setting) {
        this.setting = setting;
    }

    Labels identity(ListedPod.Key pod) {
        return Lifetime.pod(namespaces.computeIfAbsent(pod.namespace(), it -> it), pod.name(), pod.uid());
    }

    Lifetime.OwnerLabels labels(List<SampleRun<Labels>> own, Labels jobDetails, ValueHistory<Labels> ofNamespace) {
        Supplier<Lifetime.OwnerLabels> history = () -> new Lifetime.OwnerLabels(
                LabelRuns.history(own, setting).map(it -> JobDetails.addTo(it, jobDetails)), ofNamespace, false);
        return own.size() > 1
                ? history.get()
                : remember(
                        labels,
                        List.of(own.isEmpty() ? Labels.of() : own.get(0).value(), jobDetails, ofNamespace),
                        history);
    }

    GpuDemand of(ListedPod.Key pod, Spec spec) {
        if (Schedulers.mayBeReservation(pod.namespace(), pod.name())) {
            return demand(pod, spec);
        }
        return remember(demands, spec, () -> {
            GpuDemand demand = demand(pod, spec);
            return remember(distinct, demand, () -> demand);
        });
    }

    private static <K, V> V remember(Map<K, V> known, K key, Supplier<V> value) {
        if (known.size() == MAX_KINDS) {
            known.clear();
        }
        return known.computeIfAbsent(key, it -> value.get());
    }

    private GpuDemand demand(ListedPod.Key pod, Spec spec) {
        Labels annotated = spec.annotations();
        boolean hasGroup = FractionAnnotations.hasGroup(spec.labels());
        if (!setting.hasReservations() && !hasGroup) {
            // Other tools use this key too, and only a scheduler that reserves cards acts on it.
            for (Schedulers.Fractions scheduler : Schedulers.FRACTIONS) {
                annotated = annotated.with(scheduler.memoryKey(), "");
            }
        }
        List<List<Container.Grant>> grants = VirtualGpuAnnotations.grantsOf(annotated);
        GpuDemand demand = FractionAnnotations.demandOf(
                pod.namespace(),
                pod.name(),
                PodContainers.of(
                        spec.requests(),
                        spec.sidecars(),
                        grants.isEmpty() ? PodContainers.grantsOf(spec.granted()) : grants),
                spec.labels(),
                annotated,
                Schedulers.isReservation(pod.namespace(), pod.name())
                        && setting.context().showsSharers().test(hasGroup));
        return spec.hasClaim() && demand.isEmpty() ? demand.withDevices(List.of(), List.of(CLAIM)) : demand;
    }
}
