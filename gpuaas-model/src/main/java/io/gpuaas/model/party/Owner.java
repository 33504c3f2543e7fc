package io.gpuaas.model.party;

import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.label.Labels;
import java.util.Optional;
import org.immutables.value.Value;

/** The workload that holds a GPU, described by the labels that it had at the time. */
@Value.Immutable
public abstract class Owner implements JsonResult {
    Owner() {}

    /** Takes any labels. Owners with equal labels are one owner. */
    public static Owner of(Labels labels) {
        return ImmutableOwner.builder().labels(labels).build();
    }

    /** An owner with only the labels {@code namespace} and {@code pod}. */
    public static Owner pod(String namespace, String name) {
        return of(Labels.of("namespace", namespace, "pod", name));
    }

    /** An owner with only the label {@code team}. */
    public static Owner team(String name) {
        return of(Labels.of("team", name));
    }

    /** Every label, {@code namespace}, {@code pod} and {@code queue} among them where they are known. */
    public abstract Labels labels();

    /** The value of one label. Empty if the owner lacks it. */
    public Optional<String> label(String name) {
        return Optional.ofNullable(labels().get(name));
    }

    /** Its {@code queue} label, as {@link Queue#parse} reads it. Empty if it has none. */
    public Optional<Queue> queue() {
        return label("queue").map(Queue::parse);
    }

    /** Returns this owner with one label set, or removed if the value is empty. */
    public Owner withLabel(String name, String value) {
        return of(labels().with(name, value));
    }

    @Override
    public String toString() {
        return label("pod")
                .map(pod -> label("namespace").map(namespace -> namespace + "/").orElse("") + pod)
                .orElseGet(() -> labels().toString());
    }
}
