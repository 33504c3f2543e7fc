package io.gpuaas.allocation.queue;

import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.text.Texts;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.ToLongFunction;
import org.immutables.value.Value;

/** Statistics of some workloads in a replay. Waits cover only workloads that ended, and are empty if none did. */
@Value.Immutable
public abstract class QueueFigures implements JsonResult {
    QueueFigures() {}

    static QueueFigures of(List<Outcome> all) {
        List<Outcome> ended = all.stream().filter(Outcome::hasEnded).toList();
        long[] waits = ended.stream().mapToLong(Outcome::waited).sorted().toArray();
        long[] firsts =
                ended.stream().mapToLong(Outcome::untilFirstGpu).sorted().toArray();
        return ImmutableQueueFigures.builder()
                .workloads(all.size())
                .neverAdmitted(all.size() - ended.size())
                .timedOut((int) all.stream().filter(it -> it.isTimedOut).count())
                .preemptions(all.stream().mapToInt(it -> it.preemptions).sum())
                .meanWait(mean(waits))
                .p95Wait(percentile(waits, 95))
                .medianTimeToFirstGpu(percentile(firsts, 50))
                .p95TimeToFirstGpu(percentile(firsts, 95))
                .heldGpuTime(timeOf(
                        all,
                        it -> it.runs.stream()
                                .mapToLong(run -> run.end() - run.start())
                                .sum()))
                .queuedGpuTime(timeOf(ended, Outcome::waited))
                .lostGpuTime(timeOf(all, it -> it.lost))
                .build();
    }

    static Optional<Duration> mean(long[] millis) {
        return Arrays.stream(millis).average().stream()
                .mapToObj(it -> Duration.ofMillis(Math.round(it)))
                .findFirst();
    }

    /** By nearest rank. */
    private static Optional<Duration> percentile(long[] sorted, long percent) {
        return Optional.of(sorted)
                .filter(it -> it.length > 0)
                .map(it -> Duration.ofMillis(it[(int) ((percent * it.length + 99) / 100) - 1]));
    }

    private static GpuTime timeOf(List<Outcome> outcomes, ToLongFunction<Outcome> millis) {
        return GpuTime.ofHours(hours(outcomes, millis));
    }

    static BigDecimal hours(List<Outcome> outcomes, ToLongFunction<Outcome> millis) {
        BigInteger sum = outcomes.stream()
                .map(it -> it.gpusFor(millis.applyAsLong(it)))
                .reduce(BigInteger.ZERO, BigInteger::add);
        return Texts.trimmed(new BigDecimal(sum, 6).divide(BigDecimal.valueOf(3_600_000), 9, RoundingMode.HALF_EVEN));
    }

    /** How many were submitted, whether they ended or not. */
    public abstract int workloads();

    /** The workloads that are still pending when all others have ended. */
    public abstract int neverAdmitted();

    /** The workloads that hit their time limit before they finished. They count as ended. */
    public abstract int timedOut();

    /** How often a workload that had begun to run was preempted. One may count several times. */
    public abstract int preemptions();

    /** The mean of each workload's total time in the queue, which includes waiting again after a preemption. */
    public abstract Optional<Duration> meanWait();

    /** The 95th percentile of the waits, by nearest rank. */
    public abstract Optional<Duration> p95Wait();

    /** The median time from submission to the first admission, by nearest rank. */
    public abstract Optional<Duration> medianTimeToFirstGpu();

    /** The 95th percentile of the time until the first admission, by nearest rank. */
    public abstract Optional<Duration> p95TimeToFirstGpu();

    /** All GPU time that the workloads held, including {@link #lostGpuTime}. */
    public abstract GpuTime heldGpuTime();

    /** Each wait times the GPUs that were asked for. */
    public abstract GpuTime queuedGpuTime();

    /** The GPU time since the last checkpoint that was lost to a preemption or a time limit. */
    public abstract GpuTime lostGpuTime();
}
