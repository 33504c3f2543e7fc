package io.gpuaas.cost.pipeline;

import io.gpuaas.cost.pipeline.PipelineReport.MoreGpus;
import io.gpuaas.model.finding.Finding;
import java.util.List;
import java.util.Optional;

/** Which stage limits, whether more GPUs would help, and why. */
record Verdict(Optional<Stage> limit, MoreGpus moreGpus, String reason, List<Finding> findings) {
    static Verdict of(Stage limit, MoreGpus moreGpus, String reason) {
        return new Verdict(Optional.of(limit), moreGpus, reason, List.of());
    }

    static Verdict of(Stage limit, String reason) {
        return of(limit, limit.isGpu() ? MoreGpus.WOULD_HELP : MoreGpus.WOULD_NOT_HELP, reason);
    }

    /** A verdict that names no stage. The advice says how to find one. */
    static Verdict open(MoreGpus moreGpus, String reason, String advice) {
        Finding finding = Finding.of(Finding.Code.LIMIT_UNCERTAIN, reason, advice);
        return new Verdict(Optional.empty(), moreGpus, reason, List.of(finding));
    }

    static Verdict open(String reason, String advice) {
        return open(MoreGpus.UNKNOWN, reason, advice);
    }
}
