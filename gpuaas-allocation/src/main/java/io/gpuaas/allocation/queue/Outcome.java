package io.gpuaas.allocation.queue;

import io.gpuaas.model.hardware.CardModel;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What became of one workload in a replay. Times are milliseconds. */
final class Outcome {
    /** A wait, and the run that followed it. */
    record Turn(long waitingSince, long start, long end, Optional<CardModel> model) {}

    final Submission submission;
    final String queue;
    final List<Turn> turns = new ArrayList<>(1);
    int preemptions;
    long lost;
    boolean isFinished;
    boolean isTimedOut;

    Outcome(Submission submission, String queue) {
        this.submission = submission;
        this.queue = queue;
    }

    boolean hasEnded() {
        return isFinished || isTimedOut;
    }

    long waited() {
        return turns.stream().mapToLong(it -> it.start() - it.waitingSince()).sum();
    }

    /** An admission that was taken back at once gave it no GPU. */
    long untilFirstGpu() {
        Turn first =
                turns.stream().filter(it -> it.end() > it.start()).findFirst().orElse(turns.get(turns.size() - 1));
        return first.start() - submission.submitted().toEpochMilli();
    }

    /** In millionths of a GPU, times milliseconds. */
    BigInteger gpusFor(long millis) {
        return millis == 0
                ? BigInteger.ZERO
                : BigInteger.valueOf(
                                Amounts.units(Amounts.GPU, submission.workload().gpus()))
                        .multiply(BigInteger.valueOf(millis));
    }
}
