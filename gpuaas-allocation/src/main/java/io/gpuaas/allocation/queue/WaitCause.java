package io.gpuaas.allocation.queue;

import io.gpuaas.model.text.Texts;
import java.util.List;

/** Why some equivalent workloads wait. */
record WaitCause(Waiting.Reason reason, String message, List<String> blockers) {
    WaitCause(Waiting.Reason reason, String message) {
        this(reason, message, List.of());
    }

    /** Adds what would have to end, if anything would do. */
    WaitCause after(List<QueuedWorkload> ending) {
        List<String> names = ending.stream().map(QueuedWorkload::name).sorted().toList();
        return names.isEmpty()
                ? this
                : new WaitCause(reason, message + " It could start once these end: " + Texts.some(names) + ".", names);
    }
}
