package io.gpuaas.allocation.queue;

import io.gpuaas.model.text.Texts;
import java.util.List;

/** Why some equivalent workloads wait, and the admitted workloads that stand in their way. */
record WaitCause(Waiting.Reason reason, String message, List<QueuedWorkload> blockers) {
    WaitCause(Waiting.Reason reason, String message) {
        this(reason, message, List.of());
    }

    List<String> blockerNames() {
        return blockers.stream().map(QueuedWorkload::name).sorted().toList();
    }

    String inFull() {
        return blockers.isEmpty()
                ? message
                : message + " These would have to end, and work ahead of it goes first: " + Texts.some(blockerNames())
                        + ".";
    }
}
