package io.gpuaas.adapter.kubernetes.objects;

import com.fasterxml.jackson.databind.JsonNode;
import io.gpuaas.allocation.meter.lifecycle.DeviceUnit;
import io.gpuaas.allocation.meter.lifecycle.GpuDemand;
import io.gpuaas.allocation.meter.lifecycle.UnsizedResource;
import io.gpuaas.metrics.dialect.NvidiaNames;
import io.gpuaas.model.quantity.Share;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** The devices that ResourceClaims gave to pods. They are kept by pod, since a claim is deallocated when its pod ends. */
final class DraClaims {
    private record Result(String pool, String device, String shareId, Map<String, Long> consumed) {}

    private record Claim(List<Result> results, Set<String> pods) {}

    /** The claims that are allocated now, by namespace and name. */
    private final Map<List<String>, Claim> claims = new HashMap<>();

    /** By the pod's UID, and then by the claim's name. */
    private final Map<String, Map<String, List<Result>>> given = new HashMap<>();

    void observe(String namespace, String name, JsonNode object) {
        JsonNode allocation = object.path("status").path("allocation");
        if (!allocation.isObject()) {
            deleted(List.of(namespace, name));
            return;
        }
        List<Result> results = new ArrayList<>();
        for (JsonNode result : allocation.path("devices").path("results")) {
            // Admin access only monitors a device that other pods hold.
            if (result.path("driver").asText().equals(NvidiaNames.DRA_DRIVER)
                    && !result.path("adminAccess").asBoolean()) {
                Map<String, Long> consumed = ObjectFields.amounts(result.path("consumedCapacity"), JsonNode::asText);
                results.add(new Result(
                        result.path("pool").asText(),
                        result.path("device").asText(),
                        result.path("shareID").asText(""),
                        consumed));
            }
        }
        Set<String> pods = new HashSet<>();
        object.path("status")
                .path("reservedFor")
                .forEach(holder -> pods.add(holder.path("uid").asText()));
        pods.remove("");
        claims.put(List.of(namespace, name), new Claim(results, pods));
        pods.forEach(pod -> given.computeIfAbsent(pod, key -> new TreeMap<>()).put(name, results));
    }

    void deleted(List<String> key) {
        claims.remove(key);
    }

    void forgetAllBut(Set<String> pods) {
        Set<String> kept = new HashSet<>(pods);
        claims.values().forEach(claim -> kept.addAll(claim.pods()));
        given.keySet().retainAll(kept);
    }

    /** The pod's demand with its claimed devices. A missing claim counts as unsized only if {@code mayBeGpus}. */
    GpuDemand demandOf(PodState pod, DraDevices devices, boolean mayBeGpus) {
        Map<String, List<Result>> own = new TreeMap<>(given.getOrDefault(pod.uid(), Map.of()));
        for (String name : pod.claims()) {
            Optional.ofNullable(claims.get(List.of(pod.namespace(), name)))
                    .ifPresent(claim -> own.putIfAbsent(name, claim.results()));
        }
        List<DeviceUnit> units = new ArrayList<>();
        Set<UnsizedResource> unknown = new LinkedHashSet<>();
        if (mayBeGpus && own.size() < new HashSet<>(pod.claims()).size()) {
            unknown.add(UnsizedResource.of("a DRA claim that is gone or not listed", UnsizedResource.Kind.DEVICE));
        }
        UnsizedResource unlisted =
                UnsizedResource.of("a DRA device that no ResourceSlice lists", UnsizedResource.Kind.DEVICE);
        own.values().stream()
                .flatMap(List::stream)
                .forEach(result -> devices.find(result.pool(), result.device())
                        .ifPresentOrElse(device -> units.add(unitOf(result, device)), () -> unknown.add(unlisted)));
        return pod.demand().withDevices(units, List.copyOf(unknown));
    }

    /** The share of a partial claim is the largest fraction that it consumes of any of the device's capacities. */
    private static DeviceUnit unitOf(Result result, DraDevices.Device device) {
        Share share = result.consumed().entrySet().stream()
                .filter(it -> device.capacity().getOrDefault(it.getKey(), 0L) > 0)
                .map(it -> DeviceUnit.fraction(it.getValue(), device.capacity().getOrDefault(it.getKey(), 1L)))
                .max(Comparator.naturalOrder())
                .orElse(Share.WHOLE);
        String sharedAs = String.join(
                "/", result.pool(), result.device(), result.consumed().isEmpty() ? "" : result.shareId());
        return new DeviceUnit(
                device.card().isEmpty() ? null : device.card(), device.model(), device.profile(), share, sharedAs);
    }
}
