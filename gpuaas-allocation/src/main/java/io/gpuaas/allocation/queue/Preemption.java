package io.gpuaas.allocation.queue;

import io.gpuaas.model.internal.Texts;
import org.immutables.value.Value;

/** One workload made to give way to another. */
@Value.Immutable
public abstract class Preemption {
    Preemption() {}

    /** Why Kueue allows it. */
    public enum Reason {
        IN_CLUSTER_QUEUE("InClusterQueue"),
        IN_COHORT_RECLAMATION("InCohortReclamation"),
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

    public abstract String workload();

    public abstract String by();

    public abstract Reason reason();

    @Override
    public String toString() {
        return Texts.printable(workload() + " by " + by()) + " (" + reason() + ")";
    }
}
