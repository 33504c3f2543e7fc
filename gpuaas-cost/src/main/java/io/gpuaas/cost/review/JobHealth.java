package io.gpuaas.cost.review;

import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Window;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import org.immutables.value.Value;

/** The health of one training job. Its costs match those of its causes in the {@link Explanation}. */
@Value.Immutable
public abstract class JobHealth implements JsonResult {
    JobHealth() {}

    /** The job's name, as {@code namespace/name}. */
    public abstract String job();

    /** Its {@code team} label. Empty if it has none. */
    public abstract Optional<String> team();

    /** All the GPU time that its pods held in the window. */
    public abstract GpuTime gpuTime();

    /** The mean activity of its measured time, from 0 to 1, to six decimals. Empty if none was measured. */
    public abstract OptionalDouble utilization();

    /** The mean step time of the median rank. Empty if the job does not report it. */
    public abstract Optional<Duration> step();

    /** Its mean {@code train_comm_wait_ratio}. Empty if it reports none. */
    public abstract OptionalDouble communicationShare();

    /** The cost of communication-bound time. Empty with no signals, or if most activity comes from GPU_UTIL. */
    public abstract Optional<Money> communicationCost();

    /** Whether its ranks waited while NVLink was quiet and PCIe busy. That is a fault of the platform, not of the job. */
    public abstract boolean talksOverPcie();

    /** The periods in which all its ranks paused to save a checkpoint. */
    public abstract List<Window> checkpoints();

    /** The cost of those pauses. Empty if no signals were read. */
    public abstract Optional<Money> checkpointCost();

    /** The cost of stragglers and hangs. Empty if no signals were read, or the job reports no steps. */
    public abstract Optional<Money> stragglerCost();

    /** The periods in which no rank made a step. Each counts once, however many ranks there are. */
    public abstract List<Window> hangs();

    /** The periods in which one rank slowed the others down. */
    public abstract List<Straggler> stragglers();

    @Override
    public String toString() {
        return SafeText.printable(job()) + ": " + gpuTime() + ", "
                + Texts.count(stragglers().size(), "straggler") + ", " + Texts.count(hangs().size(), "hang") + ", "
                + Texts.count(checkpoints().size(), "checkpoint");
    }
}
