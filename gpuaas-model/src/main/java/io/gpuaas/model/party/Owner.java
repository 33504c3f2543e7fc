package io.gpuaas.model.party;

import io.gpuaas.model.label.Labels;
import java.util.Optional;
import org.immutables.value.Value;

/** The workload that holds a GPU, described by the labels that it had at the time. */
@Value.Immutable
public abstract class Owner {
    Owner() {}

    public static Owner of(Labels labels) {
        return ImmutableOwner.builder().labels(labels).build();
    }

    public static Owner pod(String namespace, String name) {
        return of(Labels.of("namespace", namespace, "pod", name));
    }

    public static Owner team(String name) {
        return of(Labels.of("team", name));
    }

    /** Every label, {@code namespace}, {@code pod} and {@code queue} among them where they are known. */
    public abstract Labels labels();

    public Optional<String> label(String name) {
        return Optional.ofNullable(labels().get(name));
    }

    public Optional<Queue> queue() {
        return label("queue").map(Queue::parse);
    }

    public Owner withLabel(String name, String value) {
        return of(labels().with(name, value));
    }

    public Owner withQueue(Queue queue) {
        return withLabel("queue", queue.toString());
    }

    @Override
    public String toString() {
        return label("pod")
                .map(pod -> label("namespace").map(namespace -> namespace + "/").orElse("") + pod)
                .orElseGet(() -> labels().toString());
    }
}
