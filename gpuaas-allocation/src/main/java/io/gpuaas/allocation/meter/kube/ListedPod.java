package io.gpuaas.allocation.meter.kube;

import io.gpuaas.metrics.stream.SampleRun;
import io.gpuaas.model.label.Labels;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A pod that may hold GPUs: where and when it was listed, and what it asked for. */
record ListedPod(Key key, List<SampleRun<Request>> requests, List<SampleRun<Labels>> annotations, boolean hasClaim) {
    /** Its methods are hand-written, because a record's own are slow until the JVM has warmed up. */
    record Key(String namespace, String name, String uid) {
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Key that
                    && name.equals(that.name)
                    && uid.equals(that.uid)
                    && namespace.equals(that.namespace);
        }

        @Override
        public int hashCode() {
            return 31 * name.hashCode() + uid.hashCode();
        }
    }

    record Request(String node, String container, boolean isInit, String resource, long amount) {
        /** Records where and when a pod ran that requests no GPU. */
        static Request ofNothing(String node) {
            return new Request(node, "", false, "", 0);
        }
    }
}
