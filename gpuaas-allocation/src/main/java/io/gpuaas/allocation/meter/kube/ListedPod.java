package io.gpuaas.allocation.meter.kube;

import io.gpuaas.metrics.stream.Gaps;
import io.gpuaas.metrics.stream.SampleRun;
import io.gpuaas.metrics.stream.SampleRuns;
import io.gpuaas.model.label.Labels;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A pod that may hold GPUs: where and when it was listed, and what it asked for. */
final class ListedPod {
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

    final Key key;
    final SampleRuns<Request> requests;
    boolean hasClaim;

    /** Whether an annotation, a label or a claim may give it GPUs with no request. */
    boolean mayHoldWithoutRequest;

    private @Nullable SampleRuns<Labels> annotations;

    ListedPod(Key key, Gaps gaps) {
        this.key = key;
        this.requests = new SampleRuns<>(gaps);
    }

    void addAnnotations(SampleRun<Labels> run, Gaps gaps) {
        if (annotations == null) {
            annotations = new SampleRuns<>(gaps);
        }
        annotations.add(run);
    }

    List<SampleRun<Labels>> annotations() {
        return annotations == null ? List.of() : annotations.all();
    }

    /** Whether its node and times must come from kube_pod_info. With no UID, this may be several pods, not all with requests. */
    boolean needsPodInfo() {
        return mayHoldWithoutRequest
                && (key.uid().isEmpty()
                        || requests.all().stream().allMatch(run -> run.value().amount() == 0));
    }

    boolean isBound() {
        return !requests.all().isEmpty();
    }

    /** The time of its first sample on a node. */
    long first() {
        return requests.all().get(0).first();
    }
}
