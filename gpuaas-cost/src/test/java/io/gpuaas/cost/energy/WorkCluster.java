package io.gpuaas.cost.energy;

import io.gpuaas.metrics.series.RecordedSamples;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.text.LabelNames;
import io.gpuaas.model.time.Window;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;

/** Two days of a node whose pods end in every way, as its exporter and kube-state-metrics show them each minute. */
final class WorkCluster {
    static final Window DAYS = Window.parse("2026-09-01", "2026-09-03");

    /** Each has a card to itself from {@code start} to {@code end}, in hours, at 300 W. A free card draws 50 W. */
    private record Run(String name, int start, int end, String phase, String reason, boolean isDeleted) {}

    private static final List<Run> RUNS = List.of(
            new Run("good", 1, 3, "Succeeded", "", false),
            new Run("bad", 2, 42, "Failed", "", false),
            new Run("pushed", 4, 8, "Failed", "PreemptionByScheduler", true),
            new Run("stopped", 4, 9, "Failed", "", true),
            new Run("gone", 4, 10, "", "", true),
            new Run("long", 41, 100, "", "", false));

    private WorkCluster() {}

    /** The first three cards' energy counters restart at hour 45, the fourth's is stuck, and the rest have none. Two scrapers repeat all. */
    static RecordedSamples samples() {
        RecordedSamples samples =
                new RecordedSamples(Clock.fixed(Instant.parse("2027-01-01T00:00:00Z"), ZoneOffset.UTC));
        double[] millijoules = new double[RUNS.size()];
        for (int minute = -60; minute < 52 * 60; minute++) {
            Instant time = DAYS.start().plusSeconds(60L * minute);
            samples.add(
                    "kube_node_status_capacity",
                    Labels.of("node", "n", "resource", "nvidia_com_gpu"),
                    time,
                    RUNS.size());
            samples.add(
                    "kube_node_labels",
                    Labels.of("node", "n", "label_karpenter_sh_capacity_type", minute < 24 * 60 ? "spot" : "on-demand"),
                    time,
                    1);
            for (int i = 0; i < RUNS.size(); i++) {
                Run run = RUNS.get(i);
                boolean isHeld = minute >= 60 * run.start && minute < 60 * run.end;
                Labels pod = Labels.of("namespace", "ml", "pod", run.name + "-x7k2p");
                Labels card = LabelNames.orElse(
                        Labels.of("UUID", "GPU-" + i, "Hostname", "n", "modelName", "H100", "service", "dcgm-exporter"),
                        isHeld ? pod : Labels.of());
                millijoules[i] = minute == 45 * 60 ? 0 : millijoules[i];
                for (String replica : List.of("a", "b")) {
                    samples.add("DCGM_FI_PROF_SM_ACTIVE", card.with("replica", replica), time, isHeld ? 0.5 : 0);
                    samples.add("DCGM_FI_DEV_POWER_USAGE", card.with("replica", replica), time, isHeld ? 300 : 50);
                    if (i < 4) {
                        samples.add(
                                "DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION",
                                card.with("replica", replica),
                                time,
                                i < 3 ? millijoules[i] : 0);
                    }
                }
                millijoules[i] += (isHeld ? 300 : 50) * 60_000;
                if (minute >= 60 * run.start && minute < 60 * run.end + (run.phase.isEmpty() ? 0 : 2)) {
                    addPod(samples, run, pod.with("uid", "uid-" + i), time, isHeld);
                }
            }
        }
        return samples;
    }

    private static void addPod(RecordedSamples samples, Run run, Labels pod, Instant time, boolean isRunning) {
        samples.add(
                "kube_pod_container_resource_requests",
                pod.with("node", "n").with("container", "c").with("resource", "nvidia_com_gpu"),
                time,
                1);
        for (String container : List.of("c", "sidecar")) {
            Labels own = pod.with("node", "n").with("container", container);
            samples.add("kube_pod_container_resource_requests", own.with("resource", "cpu"), time, 1.5);
            samples.add("kube_pod_container_resource_requests", own.with("resource", "memory"), time, 1 << 30);
        }
        samples.add(
                "kube_pod_info",
                pod.with("created_by_kind", "Job")
                        .with("created_by_name", run.name)
                        .with("priority_class", run.name.equals("pushed") ? "low" : "high"),
                time,
                1);
        for (String phase : List.of("Running", "Succeeded", "Failed")) {
            samples.add(
                    "kube_pod_status_phase",
                    pod.with("phase", phase),
                    time,
                    phase.equals(isRunning ? "Running" : run.phase) ? 1 : 0);
        }
        samples.add(
                "kube_pod_status_reason",
                pod.with("reason", "PreemptionByScheduler"),
                time,
                isRunning || run.reason.isEmpty() ? 0 : 1);
        if (run.isDeleted && !isRunning) {
            samples.add("kube_pod_deletion_timestamp", pod, time, (double) time.getEpochSecond());
        }
    }
}
