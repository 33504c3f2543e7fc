package io.gpuaas.allocation.meter.lifecycle;

import io.gpuaas.allocation.ledger.table.LongColumn;
import io.gpuaas.allocation.ledger.table.TextColumn;
import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.dialect.JobDetails;
import io.gpuaas.model.time.Span;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.RandomAccess;
import org.jspecify.annotations.Nullable;

/** A node's lifetimes, in a quarter of the memory that their objects take. Each {@link #get} makes a new object. */
public final class LifetimeList extends AbstractList<Lifetime> implements RandomAccess {
    /** The fields that pods share with others. */
    private record Kind(
            String namespace, Lifetime.OwnerLabels labels, GpuDemand demand, JobDetails.@Nullable Outcome outcome) {}

    private static final int TIMES = 5;

    /** For each lifetime, its kind. One that has more than a plain pod's fields is kept as it is. */
    private final List<Object> kinds = new ArrayList<>();

    private final Map<Kind, Kind> distinct = new HashMap<>();
    private final TextColumn namesAndUids = new TextColumn();
    private final LongColumn times = new LongColumn();

    @Override
    public boolean add(Lifetime pod) {
        String namespace = pod.identity().getOrEmpty("namespace");
        String name = pod.identity().getOrEmpty("pod");
        String uid = pod.identity().getOrEmpty(DcgmDialect.POD_UID_LABEL);
        boolean isPlain = pod.unseen().isEmpty()
                && pod.findings().isEmpty()
                && pod.ending().filter(it -> it.time() != pod.held().end()).isEmpty()
                && pod.overrulesExporter().size() == 1
                && pod.identity().equals(Lifetime.pod(namespace, name, uid));
        Kind kind = new Kind(
                namespace,
                pod.labels(),
                pod.demand(),
                pod.ending().map(Lifetime.Ending::outcome).orElse(null));
        kinds.add(isPlain ? distinct.computeIfAbsent(kind, it -> it) : pod);
        namesAndUids.add(name);
        namesAndUids.add(uid);
        Span overrules = isPlain ? pod.overrulesExporter().get(0) : pod.held();
        times.add(pod.held().start());
        times.add(pod.held().end());
        times.add(pod.certainUntil());
        times.add(overrules.start());
        times.add(overrules.end());
        return true;
    }

    @Override
    public Lifetime get(int index) {
        if (!(kinds.get(index) instanceof Kind kind)) {
            return (Lifetime) kinds.get(index);
        }
        int at = TIMES * index;
        return new Lifetime(
                Lifetime.pod(kind.namespace(), namesAndUids.get(2 * index), namesAndUids.get(2 * index + 1)),
                new Span(times.get(at), times.get(at + 1)),
                times.get(at + 2),
                List.of(),
                List.of(new Span(times.get(at + 3), times.get(at + 4))),
                kind.labels(),
                kind.demand(),
                Map.of(),
                Optional.ofNullable(kind.outcome()).map(it -> new Lifetime.Ending(times.get(at + 1), it)));
    }

    @Override
    public int size() {
        return kinds.size();
    }
}
