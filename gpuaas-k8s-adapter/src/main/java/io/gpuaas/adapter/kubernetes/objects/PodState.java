package io.gpuaas.adapter.kubernetes.objects;

import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodCondition;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.gpuaas.allocation.meter.lifecycle.Container;
import io.gpuaas.allocation.meter.lifecycle.FractionAnnotations;
import io.gpuaas.allocation.meter.lifecycle.GpuDemand;
import io.gpuaas.allocation.meter.lifecycle.VirtualGpuAnnotations;
import io.gpuaas.metrics.dialect.JobDetails;
import io.gpuaas.metrics.dialect.Schedulers;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.text.LabelNames;
import io.gpuaas.model.value.Lists;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The fields of one version of a pod that matter for metering.
 *
 * @param node "" if the pod is not bound
 * @param claims the names of its DRA claims; "" for one that has not been created yet
 * @param outcome how it has ended if it is finished, or else would have if it vanished now
 * @param finishedAt empty if it has not finished, or does not say when
 */
public record PodState(
        String namespace,
        String name,
        String uid,
        String node,
        Labels labels,
        long boundAt,
        boolean isFinished,
        Optional<Long> finishedAt,
        JobDetails.Outcome outcome,
        GpuDemand demand,
        List<String> claims) {

    public static PodState of(Pod pod) {
        PodSpec spec = Objects.requireNonNullElseGet(pod.getSpec(), PodSpec::new);
        PodStatus status = Objects.requireNonNullElseGet(pod.getStatus(), PodStatus::new);
        boolean isFinished = Set.of("Succeeded", "Failed").contains(ObjectFields.text(status.getPhase()));
        String namespace = Objects.requireNonNullElse(ObjectFields.metadata(pod).getNamespace(), "default");
        Labels labels = ObjectFields.labels(pod);
        Labels annotations = ObjectFields.annotations(pod, Schedulers.POD_ANNOTATIONS);
        // With this status, a DRA claim replaces the containers' requests.
        List<Container> containers = status.getExtendedResourceClaimStatus() == null
                ? containers(spec, VirtualGpuAnnotations.grantsOf(annotations))
                : List.of();
        // The default scheduler ignores GPU fraction annotations.
        boolean mayHaveFraction =
                !"default-scheduler".equals(spec.getSchedulerName()) || FractionAnnotations.hasGroup(labels);
        Labels ofFractions = mayHaveFraction ? annotations : Labels.of();
        String name = ObjectFields.name(pod);
        return new PodState(
                namespace,
                name,
                ObjectFields.text(ObjectFields.metadata(pod).getUid()),
                ObjectFields.text(spec.getNodeName()),
                JobDetails.addTo(labels, jobDetails(pod, spec)),
                boundAt(pod, status),
                isFinished,
                isFinished ? finishedAt(status) : Optional.empty(),
                outcome(pod, status),
                FractionAnnotations.demandOf(namespace, name, containers, labels, ofFractions, true),
                claims(spec, status));
    }

    private static Labels jobDetails(Pod pod, PodSpec spec) {
        Optional<OwnerReference> controller =
                ObjectFields.list(ObjectFields.metadata(pod).getOwnerReferences()).stream()
                        .filter(it -> Objects.equals(it.getController(), true))
                        .findFirst();
        Labels ofPod = JobDetails.ofPod(
                controller.map(OwnerReference::getKind).orElse(""),
                controller.map(OwnerReference::getName).orElse(""),
                ObjectFields.text(spec.getPriorityClassName()));
        double cores = requested(spec, "cpu");
        double bytes = requested(spec, "memory");
        return cores + bytes > 0 ? LabelNames.orElse(ofPod, JobDetails.ofRequests(cores, bytes)) : ofPod;
    }

    /** The API server fills in a request from its limit, and a manifest may give only that. */
    private static double requested(PodSpec spec, String resource) {
        return ObjectFields.list(spec.getContainers()).stream()
                .flatMap(it -> Stream.ofNullable(it.getResources()))
                .flatMap(it -> Stream.of(it.getRequests(), it.getLimits())
                        .filter(Objects::nonNull)
                        .map(all -> all.get(resource))
                        .filter(Objects::nonNull)
                        .limit(1))
                .mapToDouble(it -> ObjectFields.exactAmount(it.toString())
                        .min(BigDecimal.valueOf(ObjectFields.FOREVER))
                        .doubleValue())
                .sum();
    }

    /** A pod that is deleted while it runs may pass through Failed. */
    private static JobDetails.Outcome outcome(Pod pod, PodStatus status) {
        if ("Succeeded".equals(status.getPhase())) {
            return JobDetails.Outcome.SUCCEEDED;
        }
        boolean wasPreempted = Stream.concat(
                        Stream.of(status.getReason()),
                        ObjectFields.list(status.getConditions()).stream()
                                .filter(it -> "True".equals(it.getStatus()))
                                .map(PodCondition::getReason))
                .map(ObjectFields::text)
                .anyMatch(JobDetails.PREEMPTIONS::contains);
        if (wasPreempted) {
            return JobDetails.Outcome.PREEMPTED;
        }
        return "Failed".equals(status.getPhase()) && ObjectFields.metadata(pod).getDeletionTimestamp() == null
                ? JobDetails.Outcome.FAILED
                : JobDetails.Outcome.CANCELLED;
    }

    PodState withDemand(GpuDemand other) {
        return new PodState(
                namespace, name, uid, node, labels, boundAt, isFinished, finishedAt, outcome, other, claims);
    }

    boolean mayHoldGpus() {
        return !node.isEmpty() && (!claims.isEmpty() || !demand.isEmpty());
    }

    /** A pod that was created with a nodeName has no PodScheduled condition until the kubelet sees it. */
    private static long boundAt(Pod pod, PodStatus status) {
        return ObjectFields.list(status.getConditions()).stream()
                .filter(it -> "PodScheduled".equals(it.getType()) && "True".equals(it.getStatus()))
                .flatMap(it -> ObjectFields.time(it.getLastTransitionTime()).stream())
                .findFirst()
                .or(() -> ObjectFields.time(status.getStartTime()))
                .orElseGet(() -> ObjectFields.createdAt(pod));
    }

    /** After a node loss or an eviction the containers have no end time, so the pod's conditions give it. */
    private static Optional<Long> finishedAt(PodStatus status) {
        List<ContainerStatus> main = ObjectFields.list(status.getContainerStatuses());
        boolean allHaveEndTime =
                !main.isEmpty() && main.stream().allMatch(it -> finishedAt(it).isPresent());
        Stream<Long> ofConditions = ObjectFields.list(status.getConditions()).stream()
                .filter(it -> !allHaveEndTime && !"PodScheduled".equals(it.getType()))
                .filter(it -> "DisruptionTarget".equals(it.getType()) || !"True".equals(it.getStatus()))
                .flatMap(it -> ObjectFields.time(it.getLastTransitionTime()).stream());
        Stream<Long> ofContainers = Lists.concat(main, ObjectFields.list(status.getInitContainerStatuses())).stream()
                .flatMap(it -> finishedAt(it).stream());
        return Stream.concat(ofContainers, ofConditions).max(Long::compare);
    }

    private static Optional<Long> finishedAt(ContainerStatus container) {
        return Optional.ofNullable(container.getState())
                .map(ContainerState::getTerminated)
                .flatMap(ended -> ObjectFields.time(ended.getFinishedAt()))
                .filter(time -> time > 0);
    }

    /** Newer releases of HAMi list the init containers too, before the others. */
    private static List<Container> containers(PodSpec spec, List<List<Container.Grant>> grants) {
        int inits = ObjectFields.list(spec.getInitContainers()).size();
        var all = Lists.concat(ObjectFields.list(spec.getInitContainers()), ObjectFields.list(spec.getContainers()));
        List<Container> containers = new ArrayList<>();
        for (var container : all) {
            Container.Kind kind = containers.size() >= inits
                    ? Container.Kind.MAIN
                    : "Always".equals(container.getRestartPolicy()) ? Container.Kind.SIDECAR : Container.Kind.INIT;
            // The API server fills in a request from its limit, and a manifest may give only that.
            Map<String, Long> requests = new TreeMap<>();
            Optional.ofNullable(container.getResources()).ifPresent(resources -> {
                requests.putAll(ObjectFields.extendedResources(resources.getLimits()));
                requests.putAll(ObjectFields.extendedResources(resources.getRequests()));
            });
            int index = containers.size() - (grants.size() >= all.size() ? 0 : inits);
            boolean hasGrants = index >= 0 && index < grants.size() && !requests.isEmpty();
            containers.add(new Container(
                    ObjectFields.text(container.getName()), kind, requests, hasGrants ? grants.get(index) : List.of()));
        }
        return containers;
    }

    private static List<String> claims(PodSpec spec, PodStatus status) {
        Map<String, String> made = new HashMap<>();
        ObjectFields.list(status.getResourceClaimStatuses())
                .forEach(it -> made.put(ObjectFields.text(it.getName()), ObjectFields.text(it.getResourceClaimName())));
        return Stream.concat(
                        ObjectFields.list(spec.getResourceClaims()).stream()
                                .map(it -> Objects.requireNonNullElse(
                                        it.getResourceClaimName(),
                                        made.getOrDefault(ObjectFields.text(it.getName()), ""))),
                        Stream.ofNullable(status.getExtendedResourceClaimStatus())
                                .map(it -> ObjectFields.text(it.getResourceClaimName())))
                .toList();
    }
}
