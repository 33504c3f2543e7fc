package io.gpuaas.allocation.queue;

import io.gpuaas.model.finding.BadInputException;
import java.util.List;
import java.util.stream.Stream;

/**
 * Kueue's fair sharing, and when it lets a queue that borrows preempt another that does. A queue's share is the largest fraction that it
 * borrows of any resource in its cohort, divided by its weight.
 */
public enum FairSharing {
    /** Weights count for nothing, and preemption is classic. */
    OFF,
    /** The preemptor's share must be no more than the share that is left to the victim's queue. */
    FINAL_SHARE("LessThanOrEqualToFinalShare"),
    /** The preemptor's share must be below the share that the victim's queue had. */
    INITIAL_SHARE("LessThanInitialShare"),
    /** The first of these rules, and the second if that frees too little. */
    FINAL_THEN_INITIAL_SHARE("LessThanOrEqualToFinalShare", "LessThanInitialShare");

    private final String strategies;

    FairSharing(String... strategies) {
        this.strategies = String.join(", ", strategies);
    }

    /** Takes the {@code preemptionStrategies} of Kueue's configuration, and refuses a list that Kueue refuses. */
    public static FairSharing of(List<String> preemptionStrategies) {
        return Stream.of(values())
                .filter(it -> it != OFF && it.strategies.equalsIgnoreCase(String.join(", ", preemptionStrategies)))
                .findFirst()
                .orElseThrow(() -> new BadInputException("the strategies must be one or both of "
                        + FINAL_THEN_INITIAL_SHARE.strategies + ", in that order"));
    }

    /** As Kueue's configuration spells them. */
    String strategies() {
        return strategies;
    }
}
