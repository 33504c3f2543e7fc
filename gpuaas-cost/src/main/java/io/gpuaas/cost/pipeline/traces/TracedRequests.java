package io.gpuaas.cost.pipeline.traces;

import io.gpuaas.cost.pipeline.traces.RequestTimeline.Part;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.text.Texts;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The requests that passed every traced stage, in order of start, with findings on those that were left out. */
public final class TracedRequests {
    private static final String POSSIBLE_TIMES =
            "A span's times are nanoseconds since 1970, in order, and within a day of the rest of its trace.";

    private final List<StageSpans> stages;
    private final List<RequestTimeline> whole = new ArrayList<>();
    private final BitSet traced = new BitSet();

    /** The stages that have spans, and none with possible times. */
    private final BitSet untimed = new BitSet();

    private final BitSet reportingQueues = new BitSet();
    private final BitSet pickers = new BitSet();
    private final List<Finding> findings = new ArrayList<>();
    private final ClockSkew clocks = new ClockSkew();
    private final int impossibleSpans;
    private int partial;
    private int failed;
    private int impossible;
    private int orphaned;

    public TracedRequests(Traces traces) {
        this.stages = traces.stages;
        this.impossibleSpans = traces.clearImpossibleTimes();
        traces.all().stream()
                .flatMap(it -> it.values().stream())
                .filter(it -> it.stage() != TraceSpan.NO_STAGE)
                .forEach(this::learn);
        untimed.andNot(traced);
        if (traced.isEmpty()) {
            throw new BadInputException(
                    untimed.isEmpty()
                            ? "The traces have no span of any stage. " + traces.hint()
                            : "No span of any stage has possible times. " + POSSIBLE_TIMES);
        }
        for (Map<Long, TraceSpan> trace : traces.all()) {
            // Ignore stages with no valid times, or one service's wrong clock would exclude every request.
            trace.replaceAll((id, it) ->
                    it.stage() != TraceSpan.NO_STAGE && untimed.get(it.stage()) ? it.of(TraceSpan.NO_STAGE, "") : it);
            TraceTree tree = new TraceTree(trace);
            tree.requests().forEach(request -> add(request, tree));
        }
        whole.sort(Comparator.comparingLong(RequestTimeline::start));
        noteFindings(traces);
    }

    private void learn(TraceSpan span) {
        if (!span.hasTimes()) {
            untimed.set(span.stage());
            return;
        }
        traced.set(span.stage());
        if (!Double.isNaN(span.queued())) {
            reportingQueues.set(span.stage());
        }
        if (SpanNames.PICKER.contains(span.name())) {
            pickers.set(span.stage());
        }
    }

    private void add(List<TraceSpan> request, TraceTree tree) {
        if (!request.stream().allMatch(TraceSpan::isPossible)) {
            impossible++;
        } else if (request.stream().anyMatch(TraceSpan::failed)) {
            failed++;
        } else if (request.stream().mapToInt(TraceSpan::stage).distinct().count() < traced.cardinality()) {
            // The missing stage's time would be attributed to the span around it.
            partial++;
        } else {
            whole.add(new RequestTimeline(stages.size(), request));
            orphaned += tree.hasLostParent(request) ? 1 : 0;
            clocks.add(request, tree::outermost);
        }
    }

    private void noteFindings(Traces traces) {
        note(
                1,
                Finding.Code.PARTIAL_SOURCE,
                "The figures are of " + Texts.count(whole.size(), "traced request")
                        + ". Traces may be a sample, so no rate is taken from them.",
                "Use all traces or a random sample. A sampler that keeps the slow ones makes a queue look constant.");
        int[] untraced = IntStream.range(0, stages.size())
                .filter(it -> !isTraced(it) && !untimed.get(it))
                .toArray();
        note(
                untraced.length,
                Finding.Code.NO_MATCH,
                "No span is of " + namesOf(IntStream.of(untraced)) + ", whose time counts with the stages around.",
                traces.hint());
        note(
                partial,
                Finding.Code.INCOMPLETE_RECORDS,
                "Left out for lack of a stage's span: " + Texts.count(partial, "request") + ".",
                "Have every service pass traceparent on and sample as its parent did, and give the files of all collectors.");
        note(
                failed,
                Finding.Code.INCOMPLETE_RECORDS,
                "Left out as failed: " + Texts.count(failed, "request") + ".",
                "A stage that refuses requests can be full with no queue. See which one fails them.");
        note(
                impossibleSpans,
                Finding.Code.IMPOSSIBLE_VALUE,
                "Left out for times that are missing or impossible: " + Texts.count(impossibleSpans, "span")
                        + (untimed.isEmpty() ? "." : ", with all of " + namesOf(untimed.stream()) + "."),
                POSSIBLE_TIMES);
        note(
                impossible,
                Finding.Code.IMPOSSIBLE_VALUE,
                "Left out for a time that is missing or impossible: " + Texts.count(impossible, "request") + ".",
                "A span must end after it starts, and last as long as its time in the queue, which is in seconds.");
        note(
                orphaned,
                Finding.Code.INCOMPLETE_RECORDS,
                "A parent span is missing between the stages of " + Texts.count(orphaned, "request") + ".",
                "Export the spans of every service on the path.");
        note(
                traces.repeated(),
                Finding.Code.REPEATED_REQUESTS,
                "Repeated, and counted once: " + Texts.count(traces.repeated(), "span") + ".",
                "Check whether the files overlap.");
        clocks.finding().ifPresent(findings::add);
    }

    private String namesOf(IntStream indexes) {
        return Texts.some(indexes.mapToObj(stages::get).toList());
    }

    private void note(int cases, Finding.Code code, String message, String advice) {
        if (cases > 0) {
            findings.add(Finding.of(code, message, advice));
        }
    }

    /** Each request's total time in these parts of a stage. */
    public double[] seconds(int stage, Part... parts) {
        return whole.stream()
                .mapToDouble(it -> Stream.of(parts)
                        .mapToDouble(part -> it.seconds(stage, part))
                        .sum())
                .toArray();
    }

    /** Each request's start, in seconds after the first. */
    public double[] starts() {
        return whole.stream()
                .mapToDouble(it -> (it.start() - whole.get(0).start()) / 1e9)
                .toArray();
    }

    /** The predicate takes a request's index. */
    public StageConcurrency concurrencyAt(int stage, IntPredicate isDelayed) {
        return new StageConcurrency(IntStream.range(0, whole.size())
                .mapToObj(i -> whole.get(i).visitTo(stage, whole.get(0).start(), isDelayed.test(i)))
                .toList());
    }

    public boolean mostlyEncloses(int stage, int other) {
        return 2 * whole.stream().filter(it -> it.encloses(stage, other)).count() > whole.size();
    }

    public int count() {
        return whole.size();
    }

    public int leftOut() {
        return partial + failed + impossible;
    }

    public boolean mostLackAParent() {
        return 2 * orphaned > whole.size();
    }

    public ClockSkew clocks() {
        return clocks;
    }

    public boolean isTraced(int stage) {
        return traced.get(stage);
    }

    /** Whether this stage's own time may include that of a later stage whose spans had no valid times. */
    public boolean isBeforeUntimed(int stage) {
        return untimed.nextSetBit(stage) >= 0;
    }

    /** Whether the wait before this stage may include the time of a stage whose spans had no valid times. */
    public boolean followsUntimed(int stage) {
        return untimed.previousSetBit(stage) > tracedBefore(stage);
    }

    /** The previous traced stage, or -1. */
    public int tracedBefore(int stage) {
        return traced.previousSetBit(stage - 1);
    }

    /** The next traced stage, or -1. */
    public int tracedAfter(int stage) {
        return traced.nextSetBit(stage + 1);
    }

    public boolean reportsQueue(int stage) {
        return reportingQueues.get(stage);
    }

    public boolean isPicker(int stage) {
        return pickers.get(stage);
    }

    public List<Finding> findings() {
        return findings;
    }
}
