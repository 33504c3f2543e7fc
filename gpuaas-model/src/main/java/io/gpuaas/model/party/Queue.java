package io.gpuaas.model.party;

import java.util.Optional;
import org.immutables.value.Value;

/** A queue that admits work. Queues of one name in two namespaces are two queues. */
@Value.Immutable
public abstract class Queue {
    Queue() {}

    /** A queue of one namespace, such as Kueue's LocalQueue. */
    public static Queue of(String namespace, String name) {
        return ImmutableQueue.builder().namespace(namespace).name(name).build();
    }

    /** Reads {@code namespace/name}, or the bare name of a cluster-wide queue. */
    public static Queue parse(String text) {
        int slash = text.indexOf('/');
        return slash < 0
                ? ImmutableQueue.builder().name(text).build()
                : of(text.substring(0, slash), text.substring(slash + 1));
    }

    /** Empty for a cluster-wide queue. */
    public abstract Optional<String> namespace();

    /** Without the namespace. */
    public abstract String name();

    @Override
    public String toString() {
        return namespace().map(namespace -> namespace + "/" + name()).orElse(name());
    }
}
