package io.gpuaas.cost.review;

import io.gpuaas.allocation.queue.QueueSet;
import io.gpuaas.allocation.queue.Replay;
import io.gpuaas.cost.review.advice.Recommendation;
import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Money;
import java.util.List;
import java.util.Optional;
import org.immutables.value.Value;

/** One thing to change, with what it would have saved in the window that was reviewed. */
@Value.Immutable
public abstract class Change implements JsonResult {
    Change() {}

    static Change of(Recommendation it) {
        return ImmutableChange.builder()
                .kind(Kind.valueOf(it.kind().name()))
                .subject(it.subject())
                .summary(it.summary())
                .saving(it.saving())
                .gpuTime(it.gpuTime())
                .evidence(it.evidence())
                .assumptions(it.assumptions())
                .patch(it.patch())
                .queues(it.queues())
                .build();
    }

    /** The type of a change. Later releases may add kinds. */
    public enum Kind {
        /** Let queues borrow, or give them cards that no quota covers. This saves waiting and frees no card. */
        QUOTA,
        /** Put light pods on MIG instances, so that they need fewer cards. */
        MIG,
        /** Put light pods on time slices, which share a card without isolation. */
        TIME_SLICING,
        /** Let KEDA scale replicas with the load, from a lower minimum. */
        REPLICAS,
        /** Serve a model from one endpoint. */
        MERGE,
        /** Stop pods that have been idle for a time. */
        IDLE_TIMEOUT,
        /** Keep fewer cards, or reserve some and rent the peak. */
        CAPACITY
    }

    /** The type of change, which determines what {@link #subject} names. */
    public abstract Kind kind();

    /** The queues, team, service, served model or card model that it is about. */
    public abstract String subject();

    /** What to do, as a sentence. */
    public abstract String summary();

    /** No other change of the same advice counts this saving. A freed card saves money once it is reused or given up. */
    public abstract Money saving();

    /** The allocated time that it frees, the waiting that it avoids, or the capacity that it gives up. */
    public abstract GpuTime gpuTime();

    /** The measurements that support the change, as sentences. */
    public abstract List<String> evidence();

    /** What must be true for the saving to be realized. */
    public abstract List<String> assumptions();

    /** POSIX shell commands to review and then run. Manual steps are given as comments. */
    public abstract String patch();

    /** For a quota change, the queues after the patch, ready for {@link Replay}. */
    public abstract Optional<QueueSet> queues();

    @Override
    public String toString() {
        return SafeText.printable(summary()) + " It saves " + saving() + ".";
    }
}
