package io.gpuaas.cost.pipeline;

import io.gpuaas.cost.pipeline.PipelineReport.MoreGpus;
import io.gpuaas.cost.pipeline.traces.Backlog;
import io.gpuaas.cost.pipeline.traces.DownstreamStage;
import io.gpuaas.cost.pipeline.traces.RequestTimeline.Part;
import io.gpuaas.cost.pipeline.traces.StageConcurrency;
import io.gpuaas.cost.pipeline.traces.TracedRequests;
import io.gpuaas.model.text.Texts;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds a pipeline's bottleneck from where requests queue. The longest span proves nothing, as a slow stage may have
 * many replicas. Of several queues the last counts: that stage cannot keep up even with what the earlier ones let
 * through.
 */
final class TraceAnalysis {
    private static final int MIN_REQUESTS = 200;

    /** A shorter wait may be for a batch to fill, or for the engine's next step. */
    private static final double MIN_WAIT_SECONDS = 0.1;

    /** A wait this long is enough to suspect a stage, though not to name it. */
    private static final double FAINT_WAIT_SECONDS = 0.001;

    private static final double MIN_WAIT_OF_WORK = 0.25;
    private static final double MIN_SHARE = 0.25;

    /** The lowest sampling rate that is assumed if the real one is unknown. */
    private static final double MIN_SAMPLE = 0.05;

    private static final int EVEN_RUN = 30;
    private static final double MAX_UNEVENNESS = 0.3;
    private static final String USE_METRICS =
            "Their pods' throttling and activity, or a load test of each, would tell.";

    /** A part of a stage at which a share of the requests met a backlog. */
    private record Queue(int stage, Part part, double share) {}

    private final List<Stage> stages;
    private final TracedRequests requests;
    private final Optional<Double> served;
    private final List<Queue> queues;

    private TraceAnalysis(List<Stage> stages, TracedRequests requests, Optional<Double> served) {
        this.served = served;
        this.stages = stages;
        this.requests = requests;
        this.queues = requests.count() < MIN_REQUESTS ? List.of() : find(MIN_WAIT_SECONDS);
    }

    static StageEvidence judge(List<Stage> stages, TracedRequests requests, Optional<Double> served) {
        TraceAnalysis analysis = new TraceAnalysis(stages, requests, served);
        Verdict verdict = analysis.verdict();
        boolean isAlwaysFull = verdict.limit().isPresent() && analysis.isAlwaysWaitedIn(analysis.last());
        return new StageEvidence(
                "traces",
                verdict,
                Column.OF_TRACES,
                IntStream.range(0, stages.size()).mapToObj(analysis::readings).toList(),
                Map.of(),
                Set.of(),
                isAlwaysFull,
                requests.findings());
    }

    private StageLine readings(int stage) {
        ImmutableStageLine.Builder line = ImmutableStageLine.builder().stage(stages.get(stage));
        if (!requests.isTraced(stage) || requests.count() == 0) {
            return line.build();
        }
        if (requests.count() >= MIN_REQUESTS) {
            line.backlogged(queues.stream()
                    .filter(it -> it.stage() == stage)
                    .mapToDouble(Queue::share)
                    .max()
                    .orElse(0));
        }
        double own = Backlog.mean(requests.seconds(stage, Part.LEAD_IN, Part.WORK));
        boolean knowsWait = !requests.followsUntimed(stage);
        boolean knowsOwn = !requests.isBeforeUntimed(stage);
        if (knowsWait) {
            line.waitTime(acrossClocks(Backlog.mean(requests.seconds(stage, Part.BEFORE, Part.QUEUE))));
        }
        if (knowsOwn) {
            // No later stage overlaps the last one's span, so its own time comes from a single clock.
            line.ownTime(requests.tracedAfter(stage) < 0 ? Optional.of(time(own)) : acrossClocks(own));
        }
        if (knowsWait && knowsOwn) {
            line.p95Time(acrossClocks(Backlog.quantile(requests.seconds(stage, Part.values()), 0.95)));
        }
        return line.build();
    }

    /** Empty if clock skew could change the time by a tenth. */
    private Optional<Duration> acrossClocks(double seconds) {
        return Optional.of(time(seconds)).filter(it -> 10 * requests.clocks().meanSeconds() <= seconds);
    }

    private static Duration time(double seconds) {
        return Duration.ofNanos(Math.round(seconds * 1e9));
    }

    /** Returns the queues in the order in which a request meets them. */
    private List<Queue> find(double leastWait) {
        return IntStream.range(0, stages.size())
                .filter(requests::isTraced)
                .boxed()
                .flatMap(stage ->
                        Stream.of(Part.values()).map(part -> new Queue(stage, part, share(stage, part, leastWait))))
                .filter(it -> it.share() > 0)
                .toList();
    }

    private double share(int stage, Part part, double leastWait) {
        double[] seconds = requests.seconds(stage, part);
        double wait = Math.max(
                leastWait, MIN_WAIT_OF_WORK * Backlog.quantile(requests.seconds(stage, Part.LEAD_IN, Part.WORK), 0.5));
        return switch (part) {
            case QUEUE -> Backlog.sustained(seconds, wait);
            // Large clock skew can hide a queue's length, but not its growth.
            case BEFORE ->
                Math.max(
                        Backlog.sustained(seconds, gapWithNoWait(seconds) + wait),
                        requests.clocks().differ() ? Backlog.growing(seconds, wait) : 0);
            // An engine that reports its queue also slows down as its batches grow, which is not queueing.
            case LEAD_IN, WORK -> requests.reportsQueue(stage) ? 0 : Backlog.growing(seconds, leastWait);
        };
    }

    /** The shortest gap is network latency, and clock skew may add to the others. */
    private double gapWithNoWait(double[] seconds) {
        return Backlog.quantile(seconds, 0) + requests.clocks().mostSeconds();
    }

    /** Measured by time, not by requests: a peak can hold nearly all requests while the mean rate is far below capacity. */
    private boolean isAlwaysWaitedIn(Queue queue) {
        double[] seconds = requests.seconds(queue.stage(), queue.part());
        return Backlog.shareOfTime(requests.starts(), seconds, delayThreshold(queue, seconds)) >= StageEvidence.ALWAYS;
    }

    private double delayThreshold(Queue queue, double[] seconds) {
        double withNoWait = switch (queue.part()) {
            case QUEUE -> 0;
            case BEFORE -> gapWithNoWait(seconds);
            case LEAD_IN, WORK -> 3 * Backlog.quantile(seconds, 0.01);
        };
        return withNoWait + MIN_WAIT_SECONDS;
    }

    /** How a stage processed the requests that this queue delayed. */
    private StageConcurrency concurrencyAt(int stage, Queue queue) {
        double[] seconds = requests.seconds(queue.stage(), queue.part());
        double over = delayThreshold(queue, seconds);
        return requests.concurrencyAt(stage, request -> seconds[request] > over);
    }

    private List<Queue> lasting() {
        return queues.stream().filter(it -> it.share() >= MIN_SHARE).toList();
    }

    private Queue last() {
        return lasting().get(lasting().size() - 1);
    }

    private Verdict verdict() {
        if (requests.leftOut() > requests.count()) {
            return Verdict.open(
                    "Most requests were left out, so the rest may not stand for them.",
                    "The other findings say why. Mend that, and trace again.");
        }
        if (requests.count() < MIN_REQUESTS) {
            return Verdict.open(
                    "It takes " + MIN_REQUESTS + " requests to tell a queue from chance, and the traces have "
                            + requests.count() + ".",
                    "Trace a longer time at peak load, or a larger sample.");
        }
        if (lasting().isEmpty()) {
            return Verdict.open(
                    "No stage shows a lasting queue, so the traces show where time goes and not what would limit.",
                    "Trace only the peak, or a load test that rises until the pipeline cannot keep up. Or state each stage's rate.");
        }
        Queue queue = last();
        Stage stage = stages.get(queue.stage());
        String seen = Texts.percent(OptionalDouble.of(queue.share())) + " of the requests met a backlog "
                + (queue.part() == Part.BEFORE ? "before " : "in ") + stage;
        return inconclusive(queue, seen).orElseGet(() -> {
            List<Stage> earlier = lasting().stream()
                    .map(it -> stages.get(it.stage()))
                    .filter(it -> !it.equals(stage))
                    .distinct()
                    .toList();
            return Verdict.of(
                    stage,
                    seen + ", and no later stage has a lasting one."
                            + (earlier.isEmpty()
                                    ? ""
                                    : " Requests also queue at " + Texts.some(earlier)
                                            + ", which may be the next limit."));
        });
    }

    private Optional<Verdict> inconclusive(Queue queue, String seen) {
        if (queue.part() == Part.QUEUE) {
            return checkBusy(queue, seen);
        }
        if (requests.mostLackAParent()) {
            return Optional.of(Verdict.open(
                    seen + ", but a span is missing on their path, and its service may be the cause.",
                    "Export the spans of every service on the path."));
        }
        if (queue.part() == Part.BEFORE && requests.reportsQueue(queue.stage())) {
            return Optional.of(Verdict.open(
                    seen + ", and not in its own queue. That is the network, a proxy or the engine's API server.",
                    "Check the CPU throttling of the engine's pods, and any proxy's limit on requests."));
        }
        if (queue.part() != Part.BEFORE && requests.isPicker(queue.stage())) {
            return Optional.of(Verdict.open(
                    seen + ", which may be out of CPU, or be holding them back because the engines are full.",
                    "Check whether its flow control is on, and its pods' CPU throttling."));
        }
        List<Stage> suspects = suspects(queue);
        return suspects.size() == 1
                ? checkBusy(queue, seen)
                : Optional.of(Verdict.open(
                        suspects.stream().anyMatch(Stage::isGpu) ? MoreGpus.UNKNOWN : MoreGpus.WOULD_NOT_HELP,
                        seen + ", and the spans cannot tell which of these is the cause: " + Texts.some(suspects) + ".",
                        USE_METRICS));
    }

    /** Requests may also wait for a timer, a poll or a rate limit, in which case more replicas do not help. */
    private Optional<Verdict> checkBusy(Queue queue, String seen) {
        StageConcurrency visits = concurrencyAt(queue.stage(), queue);
        // Inside a span, waiting cannot be told from work. A reported queue is trusted, unless the stage batches.
        boolean isUncertain = queue.part() == Part.BEFORE || (queue.part() == Part.QUEUE && visits.startsInBatches());
        return !isUncertain
                        || visits.keptWorking(
                                stages.get(queue.stage()).replicas().orElse(1))
                ? Optional.empty()
                : Optional.of(Verdict.open(
                        seen
                                + ", but its spans do not show it at work all that time. They may wait for a batch's timer, a poll or a rate limit.",
                        "Check its batching and its replicas. If the traces are a small sample, trace more of them."));
    }

    /** A worker that waits for a later stage takes no new request, so that stage's backlog shows as a queue here. */
    private boolean mayHideAQueue(int later, Queue queue) {
        if (!requests.isTraced(later) || requests.reportsQueue(later)) {
            return false;
        }
        // A wait at the start of a span may be for the workers of the next stage.
        int first = queue.part() == Part.LEAD_IN ? requests.tracedAfter(queue.stage()) : queue.stage();
        StageConcurrency workers = concurrencyAt(first, queue);
        StageConcurrency visits = concurrencyAt(later, queue);
        // If the wait is inside the workers' spans, their working time is unknown.
        DownstreamStage spans = new DownstreamStage(
                visits, queue.part() == Part.BEFORE ? Math.min(1, visits.meanLength() / workers.meanLength()) : 1);
        if (spans.fillsUp()) {
            return true;
        }
        if (queue.part() == Part.BEFORE && !requests.mostlyEncloses(first, later)) {
            // Workers that start the next request at once, or are always busy, wait for no later stage. But if their
            // work is a whole multiple of the later stage's, they only appear to start at once.
            if (workers.promptHandovers() > (spans.isBrief() ? 0 : 2 * workers.promptHandoversFrom(visits))
                    || stages.get(first).replicas().filter(workers::fills).isPresent()) {
                return false;
            }
            if (workers.handovers() == 0) {
                return true;
            }
            // An apparently steady pause may be the cycle time of the later stage.
        }
        OptionalDouble traced = DoubleStream.of(
                        workers.handovers(), served.map(visits::shareOf).orElse(0.0))
                .filter(it -> it > 0)
                .min();
        return spans.showsAQueue(stages.get(later).replicas().orElse(1), traced)
                || !(spans.isBrief() || hasRoom(stages.get(later), spans, stages.get(first), workers, traced));
    }

    private static boolean hasRoom(
            Stage later, DownstreamStage spans, Stage first, StageConcurrency workers, OptionalDouble traced) {
        double slots = (double) later.replicas().orElse(1) * later.concurrency().orElse(1);
        if (traced.isPresent()) {
            return spans.showsRoom(slots, traced.getAsDouble());
        }
        // Full workers finish at an even pace, which shows only if nearly all requests are traced.
        double unevenness = workers.unevenness(EVEN_RUN);
        boolean outnumbersWorkers = first.replicas().filter(it -> it < slots).isPresent();
        return !later.isGpu()
                || spans.showsRoom(slots, unevenness < MAX_UNEVENNESS ? 1 - unevenness : MIN_SAMPLE)
                || (outnumbersWorkers && spans.hasFreeSlots(slots));
    }

    private List<Stage> suspects(Queue queue) {
        int at = queue.stage();
        SortedSet<Integer> suspects = new TreeSet<>(Set.of(at));
        if (queue.part() == Part.LEAD_IN) {
            suspects.add(requests.tracedAfter(at));
        }
        for (int i = 0; i < stages.size(); i++) {
            boolean liesThere = queue.part() == Part.BEFORE ? i > requests.tracedBefore(at) && i < at : i > at;
            if ((!requests.isTraced(i) && (liesThere || stages.get(i).isGpu()))
                    || (i > at && mayHideAQueue(i, queue))) {
                suspects.add(i);
            }
        }
        // A later stage with a short buffer that is always full pushes its queue back to this one.
        find(FAINT_WAIT_SECONDS).stream()
                .filter(it -> it.stage() > at && it.share() >= MIN_SHARE)
                .forEach(it -> suspects.add(it.stage()));
        return suspects.stream().map(stages::get).toList();
    }
}
