package io.gpuaas.allocation.meter.kube;

import io.gpuaas.allocation.ledger.table.BytePool;
import io.gpuaas.allocation.ledger.table.LongColumn;
import io.gpuaas.metrics.dialect.Schedulers;
import io.gpuaas.metrics.stream.Gaps;
import io.gpuaas.metrics.stream.SampleRun;
import io.gpuaas.metrics.stream.SampleRuns;
import io.gpuaas.model.label.Labels;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/** A cluster's pods that may hold GPUs, numbered from 0. There may be millions, so they are kept in columns. */
final class ListedPods {
    /** No name in Kubernetes has this character. */
    private static final char SEPARATOR = '\0';

    private static final int TIMES = 3;

    private final Gaps gaps;
    private final BytePool keys = new BytePool();
    private final BitSet haveClaims = new BitSet();
    private final BitSet mayHoldWithoutRequest = new BitSet();
    private final Map<Integer, SampleRuns<Labels>> annotations = new HashMap<>();

    /** For each pod, its latest run of requests plus 1. Each run leads to the pod's previous one in the same way. */
    private int[] latestRuns = new int[16];

    private final LongColumn previousRuns = new LongColumn();
    private final List<ListedPod.Request> requests = new ArrayList<>();
    private final LongColumn series = new LongColumn();
    private final LongColumn lasts = new LongColumn();
    /** How long before a run's last sample its first, second and third were, or -1 if it has none. */
    private final LongColumn distances = new LongColumn();

    boolean hasReservations;

    ListedPods(Gaps gaps) {
        this.gaps = gaps;
    }

    /** Returns the pod's number, and adds it if it is new. */
    int add(ListedPod.Key key) {
        int known = keys.size();
        int pod = keys.intern(textOf(key));
        latestRuns = pod < latestRuns.length ? latestRuns : Arrays.copyOf(latestRuns, pod + pod / 2);
        hasReservations |= pod == known && Schedulers.isReservation(key.namespace(), key.name());
        return pod;
    }

    OptionalInt find(ListedPod.Key key) {
        return keys.find(textOf(key));
    }

    private static String textOf(ListedPod.Key key) {
        return key.namespace() + SEPARATOR + key.name() + SEPARATOR + key.uid();
    }

    void addRequests(int pod, SampleRun<ListedPod.Request> run) {
        previousRuns.add(latestRuns[pod]);
        requests.add(run.value());
        latestRuns[pod] = requests.size();
        series.add(run.series());
        lasts.add(run.last());
        for (long time : new long[] {run.first(), run.second(), run.third()}) {
            distances.add(time == SampleRun.NONE ? -1 : run.last() - time);
        }
    }

    /** Notes that an annotation, a label or a claim may give the pod GPUs with no request. */
    int addWithoutRequest(ListedPod.Key key) {
        int pod = add(key);
        mayHoldWithoutRequest.set(pod);
        return pod;
    }

    void addClaim(ListedPod.Key key) {
        haveClaims.set(addWithoutRequest(key));
    }

    void addAnnotations(ListedPod.Key key, SampleRun<Labels> run) {
        annotations
                .computeIfAbsent(addWithoutRequest(key), pod -> new SampleRuns<>(gaps))
                .add(run);
    }

    /** Whether its node and times must come from kube_pod_info. With no UID, this may be several pods, not all with requests. */
    boolean needsPodInfo(int pod) {
        return mayHoldWithoutRequest.get(pod)
                && (key(pod).uid().isEmpty()
                        || requests(pod).stream().allMatch(run -> run.value().amount() == 0));
    }

    IntStream all() {
        return IntStream.range(0, keys.size());
    }

    ListedPod.Key key(int pod) {
        String text = keys.text(pod);
        int name = text.indexOf(SEPARATOR) + 1;
        int uid = text.lastIndexOf(SEPARATOR) + 1;
        return new ListedPod.Key(text.substring(0, name - 1), text.substring(name, uid - 1), text.substring(uid));
    }

    /** The merged runs of a pod's requests, in order. A pod that was never bound to a node has none. */
    List<SampleRun<ListedPod.Request>> requests(int pod) {
        Deque<SampleRun<ListedPod.Request>> asRead = new ArrayDeque<>(2);
        for (int run = latestRuns[pod] - 1; run >= 0; run = (int) previousRuns.get(run) - 1) {
            long last = lasts.get(run);
            asRead.push(new SampleRun<>(
                    (int) series.get(run),
                    requests.get(run),
                    time(last, run, 0),
                    last,
                    time(last, run, 1),
                    time(last, run, 2)));
        }
        SampleRuns<ListedPod.Request> merged = new SampleRuns<>(gaps);
        asRead.forEach(merged::add);
        return merged.all();
    }

    private long time(long last, int run, int which) {
        long distance = distances.get(TIMES * run + which);
        return distance < 0 ? SampleRun.NONE : last - distance;
    }

    /** It may be called on any thread, once all is added. */
    ListedPod get(int pod) {
        SampleRuns<Labels> own = annotations.get(pod);
        return new ListedPod(key(pod), requests(pod), own == null ? List.of() : own.all(), haveClaims.get(pod));
    }
}
