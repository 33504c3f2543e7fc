package io.gpuaas.allocation.queue;

import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.json.JsonResult;
import org.immutables.value.Value;

/** The preemption of one workload by another. */
@Value.Immutable
public abstract class Preemption implements JsonResult {
    Preemption() {}

    /** Why Kueue allows it. */
    public enum Reason {
        /** Both are in one queue, whose {@code withinClusterQueue} allows it. */
        IN_CLUSTER_QUEUE("InClusterQueue"),
        /** The victim's queue was borrowing, and the preemptor's queue reclaimed its own quota. */
        IN_COHORT_RECLAMATION("InCohortReclamation"),
        /** Both queues borrow, and the victim's had the higher share. */
        IN_COHORT_FAIR_SHARING("InCohortFairSharing"),
        /** The victim's queue was borrowing, and {@code borrowWithinCohort} let the preemptor evict it in order to borrow. */
        IN_COHORT_RECLAIM_WHILE_BORROWING("InCohortReclaimWhileBorrowing");

        private final String kueueName;

        Reason(String kueueName) {
            this.kueueName = kueueName;
        }

        /** As Kueue spells it. */
        @Override
        public String toString() {
            return kueueName;
        }
    }

    /** The victim's name. */
    public abstract String workload();

    /** The preemptor's name. */
    public abstract String by();

    /** The rule that allowed it. */
    public abstract Reason reason();

    @Override
    public String toString() {
        return SafeText.printable(workload() + " by " + by()) + " (" + reason() + ")";
    }
}
