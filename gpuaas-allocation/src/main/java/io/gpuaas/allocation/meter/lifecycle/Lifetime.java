package io.gpuaas.allocation.meter.lifecycle;

import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.dialect.JobDetails;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.value.Lists;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongConsumer;

/**
 * One pod or job on one node.
 *
 * @param identity its namespace, pod and UID; or its job ids
 * @param held from its binding until it ended; empty if it never held anything
 * @param certainUntil after this it may already have ended, so it yields to a holder that needs its card
 * @param unseen the times in which its source could not see it
 * @param overrulesExporter the times in which this record overrules what an exporter says about the workload
 * @param findings what is uncertain about the record, each with the time affected
 */
public record Lifetime(
        Labels identity,
        Span held,
        long certainUntil,
        List<Span> unseen,
        List<Span> overrulesExporter,
        OwnerLabels labels,
        GpuDemand demand,
        Map<Finding.Code, Span> findings,
        Optional<Ending> ending) {
    /** How a pod ended, and when that is recorded. */
    public record Ending(long time, JobDetails.Outcome outcome) {}

    /** A workload's labels and its namespace's. Unless they are {@code complete}, an exporter may add more. */
    public record OwnerLabels(ValueHistory<Labels> own, ValueHistory<Labels> ofNamespace, boolean complete) {}

    public static final String JOB_ID = "job";

    /** Pods share its array of names. */
    private static final Labels POD = Labels.of("namespace", "-", "pod", "-", DcgmDialect.POD_UID_LABEL, "-");

    public static Labels pod(String namespace, String name, String uid) {
        return POD.withValues(new String[] {namespace, name, uid});
    }

    /**
     * The record applies while the pod was listed. Before and after that, it applies only while the source was watching,
     * since otherwise another pod may have had the same name.
     */
    public static List<Span> overrulesExporter(Span listed, Span around, List<Span> watched) {
        return List.copyOf(Span.joined(Lists.concat(List.of(listed), around.within(watched)), 0));
    }

    /** Passes on each time at which this record changes while it holds something, in no order. */
    public void forEachChange(LongConsumer out) {
        if (held.isEmpty()) {
            return;
        }
        LongConsumer whileHeld = time -> {
            if (time >= held.start() && time <= held.end()) {
                out.accept(time);
            }
        };
        out.accept(held.start());
        out.accept(held.end());
        whileHeld.accept(certainUntil);
        labels.own().changesIn(held).forEach(out::accept);
        labels.ofNamespace().changesIn(held).forEach(out::accept);
        for (Span span : findings.isEmpty() ? unseen : Lists.concat(unseen, List.copyOf(findings.values()))) {
            whileHeld.accept(span.start());
            whileHeld.accept(span.end());
        }
    }

    /** The names that an exporter may use. A Slurm prolog may write an array task's id in either form. */
    public List<String> names() {
        String name = DcgmDialect.workloadName(identity);
        String job = identity.get(JOB_ID);
        return job == null || name.equals("job " + job) ? List.of(name) : List.of(name, "job " + job);
    }

    /** Whether an exporter's series with the same name may belong to this workload. */
    public boolean mayBe(Labels series) {
        String uid = series.get(DcgmDialect.POD_UID_LABEL);
        String own = identity.get(DcgmDialect.POD_UID_LABEL);
        return uid == null || own == null || uid.equals(own);
    }

    public boolean isJob() {
        return identity.get(JOB_ID) != null;
    }

    public Lifetime with(GpuDemand other) {
        return new Lifetime(identity, held, certainUntil, unseen, overrulesExporter, labels, other, findings, ending);
    }
}
