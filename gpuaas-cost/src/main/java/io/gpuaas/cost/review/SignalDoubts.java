package io.gpuaas.cost.review;

import io.gpuaas.allocation.diagnosis.Diagnosis;
import io.gpuaas.allocation.diagnosis.Job;
import io.gpuaas.allocation.diagnosis.Reason;
import io.gpuaas.metrics.dcgm.DcgmField;
import io.gpuaas.metrics.dcgm.DcgmGauge;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.internal.Texts;
import java.util.ArrayList;
import java.util.List;

/** Says where the signals were lacking or wrong. */
final class SignalDoubts {
    private SignalDoubts() {}

    static List<Finding> of(Diagnosis diagnosis) {
        List<Finding> findings = new ArrayList<>();
        if (!diagnosis.hasSignals()) {
            findings.add(
                    Finding.of(
                            Finding.Code.NO_SIGNALS,
                            "Only the ledger was read, so most causes cannot be told, and a gauge stuck at 0 passes for a parked card.",
                            "Give the Prometheus that has the fleet's metrics, with --prometheus or --signals (Review.Builder.signals)."));
        } else if (diagnosis.lacking().contains(DcgmGauge.GPU_UTIL.names().get(0))
                && diagnosis.lacking().contains(DcgmField.DRAM_ACTIVE.names().get(0))) {
            findings.add(Finding.of(
                    Finding.Code.NO_SIGNALS,
                    "The signals have neither GPU_UTIL nor DRAM_ACTIVE for this window, so most causes cannot be told.",
                    "Check the store's retention, and the exporter's list of counters."));
        }
        List<Job> stuck = diagnosis.jobs().stream()
                .filter(job -> job.gpuHours(Reason.STUCK_GAUGE::equals) > 0)
                .toList();
        if (!stuck.isEmpty()) {
            findings.add(Finding.of(
                    Finding.Code.PROFILING_STUCK,
                    "The profiling gauge read 0 on busy cards of "
                            + Texts.some(stuck.stream()
                                    .map(job -> Texts.excerpt(job.name().toString()))
                                    .toList())
                            + ". That time is unexplained here, and U, E and a bill's idle cost take it for idle.",
                    "Restart dcgm-exporter on those nodes, and stop any other profiler there."));
        }
        return findings;
    }
}
