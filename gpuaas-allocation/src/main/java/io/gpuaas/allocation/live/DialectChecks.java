package io.gpuaas.allocation.live;

import io.gpuaas.metrics.dialect.GpuResources;
import io.gpuaas.metrics.dialect.KubeMetrics;
import io.gpuaas.metrics.dialect.UnreadExporters;
import io.gpuaas.metrics.exporter.Dialects;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.text.Texts;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;

/** Names the accelerators that can be seen and not read. */
record DialectChecks(DoctorInput now, List<Finding> findings) {
    private static final String ADVICE = "Describe them in a dialect (Meter.Builder.dialects).";

    void run() {
        Dialects dialects = now.settings.dialects();
        SortedSet<String> unknown = new TreeSet<>();
        SortedSet<String> unscraped = new TreeSet<>();
        now.samples(List.of(KubeMetrics.ALLOCATABLE))
                .filter(it -> it.value() > 0)
                .map(it -> it.labels().getOrEmpty("resource"))
                .distinct()
                .forEach(resource -> dialects.ofResource(resource)
                        .ifPresentOrElse(
                                dialect -> {
                                    if (!now.exporters.contains(dialect.name())
                                            && now.exporters.stream()
                                                    .allMatch(it -> it.equals(DoctorInput.DCGM)
                                                            || dialects.accelerators().stream()
                                                                    .anyMatch(other -> other.name()
                                                                                    .equals(it)
                                                                            && !other.allResources()
                                                                                    .isEmpty()))) {
                                        unscraped.add(GpuResources.spelled(resource));
                                    }
                                },
                                () -> {
                                    if (GpuResources.mayBeGpus(resource) && GpuResources.isOfOtherMaker(resource)) {
                                        unknown.add(GpuResources.spelled(resource));
                                    }
                                }));
        UnreadExporters.METRICS.forEach((metric, maker) -> {
            if (now.has(List.of(metric))) {
                unknown.add(maker + "'s " + metric);
            }
        });
        if (!unknown.isEmpty()) {
            findings.add(
                    Finding.of(
                            Finding.Code.OTHER_ACCELERATORS,
                            "There are accelerators that no dialect reads, so they are in no figure: "
                                    + Texts.some(unknown) + ".",
                            ADVICE
                                    + " To bill a resource by its requests alone, a resource map is enough (Meter.Builder.resources)."));
        }
        if (!unscraped.isEmpty()) {
            findings.add(Finding.of(
                    Finding.Code.NO_ACTIVITY,
                    "Nodes offer " + Texts.some(unscraped)
                            + ", and no exporter reports those cards. They are billed by their requests, and have no utilization.",
                    "Run the maker's exporter on those nodes, and scrape it."));
        }
        now.refusals.stream()
                .findFirst()
                .ifPresent(refusal -> findings.add(Finding.of(
                        Finding.Code.NO_METERED_GAUGE, "Some cards cannot be read, so a bill is refused.", refusal)));
    }
}
