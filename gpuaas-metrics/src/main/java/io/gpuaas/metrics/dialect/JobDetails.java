package io.gpuaas.metrics.dialect;

import io.gpuaas.model.label.Labels;
import io.gpuaas.model.text.LabelNames;
import io.gpuaas.model.text.Texts;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;

/** The labels that say which job a holder was part of, how urgent it was, what else it requested, and how it ended. */
public final class JobDetails {
    public static final String JOB = "job";
    public static final String PRIORITY_CLASS = "priority_class";
    public static final String OUTCOME = "outcome";

    /** The cores that the whole pod or job requested. */
    public static final String CPU = "requested_cpu";

    /** The memory that it requested, in bytes. */
    public static final String MEMORY = "requested_memory";

    /** Kubernetes gives a Job's pods this label too. */
    private static final String JOB_NAME = "job_name";

    /** The labels that name a pod's job, widest first: a JobSet has several Jobs. */
    public static final List<String> JOB_LABELS = List.of(
            "jobset_sigs_k8s_io_jobset_name",
            "training_kubeflow_org_job_name",
            "leaderworkerset_sigs_k8s_io_group_key",
            "ray_io_cluster",
            "batch_kubernetes_io_job_name",
            JOB_NAME,
            DcgmDialect.SLURM_JOB);

    /** The reasons of a pod that had to make room, from the scheduler, the kubelet and Kueue. */
    public static final List<String> PREEMPTIONS =
            List.of("PreemptionByScheduler", "Preempting", "WorkloadEvictedDueToPreempted");

    /** How a pod, or one run of a Slurm job, ended. */
    public enum Outcome {
        SUCCEEDED,
        FAILED,
        PREEMPTED,
        /** Removed or cancelled before it was seen to finish. */
        CANCELLED;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    private JobDetails() {}

    /** Takes the kind and name of the pod's controller, and its priority class. Each may be "". */
    public static Labels ofPod(String ownerKind, String ownerName, String priorityClass) {
        return Labels.of(
                JOB_NAME,
                ownerKind.toLowerCase(Locale.ROOT).endsWith("job") ? ownerName : "",
                PRIORITY_CLASS,
                priorityClass);
    }

    /** Slurm's QOS is what ranks and preempts its jobs. A job that runs, or is being resized, has no outcome. */
    public static Labels ofSlurmJob(String qos, String state) {
        String outcome = switch (state.replace("+", "")) {
            case "COMPLETED", "CD" -> Outcome.SUCCEEDED.toString();
            case "FAILED",
                    "F",
                    "TIMEOUT",
                    "TO",
                    "NODE_FAIL",
                    "NF",
                    "OUT_OF_MEMORY",
                    "OUT_OF_ME",
                    "OOM",
                    "BOOT_FAIL",
                    "BF",
                    "DEADLINE",
                    "DL" -> Outcome.FAILED.toString();
            case "PREEMPTED", "PR", "REQUEUED", "RQ" -> Outcome.PREEMPTED.toString();
            case "CANCELLED", "CA", "REVOKED", "RV" -> Outcome.CANCELLED.toString();
            default -> "";
        };
        return Labels.of(PRIORITY_CLASS, qos, OUTCOME, outcome);
    }

    /** The spec's priority class and requests may set a price, so no label of the pod stands in for them. */
    public static Labels addTo(Labels podLabels, Labels details) {
        return LabelNames.orElse(LabelNames.orElse(details.with(JOB_NAME, ""), podLabels), details);
    }

    public static Labels without(Labels owner) {
        return owner.with(JOB_NAME, "")
                .with(PRIORITY_CLASS, "")
                .with(OUTCOME, "")
                .with(CPU, "")
                .with(MEMORY, "");
    }

    public static Labels ofRequests(double cores, double bytes) {
        return Labels.of(
                CPU,
                Texts.trimmed(BigDecimal.valueOf(Math.round(1000 * cores), 3)).toPlainString(),
                MEMORY,
                Long.toString(Math.round(bytes)));
    }
}
