package io.gpuaas.allocation.meter.lifecycle;

import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.dialect.GpuResources;
import io.gpuaas.metrics.dialect.Wildcards;
import io.gpuaas.metrics.exporter.Dialects;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigProfile;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A site's definitions of its own resources and Slurm GRES types, which go before those of its dialects. */
public record SiteResources(List<Entry> entries, Dialects dialects) {

    /**
     * What one unit of a resource is.
     *
     * @param perDevice how many units make a card, or an instance of the profile; 0 for memory or a non-GPU
     * @param mebibytes 0 unless the resource is memory
     */
    public record Meaning(
            long perDevice, long mebibytes, @Nullable MigProfile profile, Optional<CardModel> model) {
        public boolean isGpu() {
            return perDevice > 0 || mebibytes > 0;
        }
    }

    /** A definition that applies on the nodes whose names match. */
    public record Entry(String resource, Predicate<String> nodes, Meaning meaning) {}

    /** Normalises a resource name, so that its Kubernetes and kube-state-metrics spellings are equal. */
    public static String keyOf(String resource) {
        return DcgmDialect.labelFor(resource).toLowerCase(Locale.ROOT);
    }

    /** The first entry that matches. */
    public Optional<Meaning> meaningOf(String resource, String node) {
        String key = entries.isEmpty() ? "" : keyOf(resource);
        return entries.stream()
                .filter(it -> it.resource().equals(key) && it.nodes().test(node))
                .map(Entry::meaning)
                .findFirst();
    }

    /** Whether a pod that requests this resource must be billed, or else named in a finding. */
    public boolean mayBeGpus(String resource, String node) {
        return meaningOf(resource, node)
                .map(Meaning::isGpu)
                .orElseGet(() -> GpuResources.mayBeGpus(resource)
                        || dialects.ofResource(resource).isPresent());
    }

    /** Whether it is an accelerator that nothing here can size. */
    boolean isOfOtherMaker(String resource, String node) {
        return GpuResources.isOfOtherMaker(resource)
                && meaningOf(resource, node).isEmpty()
                && dialects.ofResource(resource).isEmpty();
    }

    /** Whether its units are cards, or parts of one that are devices of their own. */
    public boolean isDevice(String resource) {
        return GpuResources.isDevice(resource) || dialects.ofResource(resource).isPresent();
    }

    /** A regular expression that matches every resource that {@link #mayBeGpus} may accept. */
    public String candidates() {
        return Stream.concat(
                        entries.stream().map(it -> "|(?i:" + it.resource() + ")"),
                        dialects.accelerators().stream()
                                .flatMap(it -> it.allResources().stream())
                                .map(Wildcards::sanitized)
                                .filter(it -> !GpuResources.mayBeGpus(it))
                                .map(it -> "|" + Wildcards.regex(List.of(it))))
                .distinct()
                .collect(Collectors.joining("", GpuResources.CANDIDATES, ""));
    }
}
