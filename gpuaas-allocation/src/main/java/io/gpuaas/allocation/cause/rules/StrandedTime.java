package io.gpuaas.allocation.cause.rules;

import io.gpuaas.allocation.queue.PodSet;
import io.gpuaas.allocation.queue.Submission;
import io.gpuaas.allocation.topology.TopologyNode;
import io.gpuaas.allocation.topology.TopologyRequest;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.party.Queue;
import io.gpuaas.model.quantity.Share;
import io.gpuaas.model.time.Span;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Finds when free cards were too scattered for the work that waited: some workload would have fitted in the free cards of its model but for
 * where they lay. It goes by whole cards alone, since a ledger knows no more of the past.
 */
final class StrandedTime {
    /** However busy the fleet, it is looked at no more often than this. */
    private static final long STEP_MILLIS = Duration.ofMinutes(1).toMillis();

    /** Fractions are summed as whole numbers. */
    private static final double WHOLE = 1e12;

    /** The whole cards of one model on one node, in parts of a card. */
    record Cards(String node, Optional<CardModel> model, StepFunction free, double most) {}

    /**
     * What became of the free cards of the nodes that the same workloads may use.
     *
     * @param scattered 1 while a workload found them too scattered
     * @param stranded the fraction of them that then was of no use to other waiting work
     * @param wanted the part of that which the workloads with no room asked for
     */
    record Fractions(StepFunction scattered, StepFunction stranded, StepFunction wanted) {
        static final Fractions NONE = new Fractions(StepFunction.ZERO, StepFunction.ZERO, StepFunction.ZERO);
    }

    /** What decides where a workload's pods may go. */
    private record Request(Queue queue, PodSet pods, Optional<CardModel> model) {}

    /** The levels that were required, and that no node is known to have. */
    final Set<String> unknownLevels = new TreeSet<>();

    private final String cluster;
    private final List<Cards> nodes;
    private final FreeTime.WaitingWork work;
    private final Map<JobShape, StepFunction> waiting = new LinkedHashMap<>();

    /** By pool, when its cards were too scattered. */
    private final IdentityHashMap<JobShape.Pool, StepFunction.Sum> scattered = new IdentityHashMap<>();

    private final StepFunction.Sum stranded = new StepFunction.Sum();
    private final StepFunction.Sum wanted = new StepFunction.Sum();
    private final StepFunction.Sum explained = new StepFunction.Sum();

    StrandedTime(String cluster, List<Cards> nodes, FreeTime.WaitingWork work) {
        this.cluster = cluster;
        this.nodes = nodes;
        this.work = work;
    }

    /** Returns the fractions of each node. Nodes share them where they can, since each has a step for every change in the fleet. */
    List<Fractions> find(Span window) {
        addWaits(window);
        long[] changes = Stream.concat(waiting.values().stream(), nodes.stream().map(Cards::free))
                .flatMapToLong(StepFunction::changes)
                .sorted()
                .toArray();
        int next = 0;
        for (long time = window.start(); !waiting.isEmpty() && time < window.end(); ) {
            while (next < changes.length && changes[next] <= time) {
                next++;
            }
            Span step =
                    new Span(time, next == changes.length ? window.end() : Math.max(changes[next], time + STEP_MILLIS));
            look(step);
            time = step.end();
        }
        List<List<StepFunction>> byNode = Stream.<List<StepFunction>>generate(ArrayList::new)
                .limit(nodes.size())
                .toList();
        scattered.forEach((pool, sum) -> {
            StepFunction times = sum.build();
            pool.nodes().forEach(node -> byNode.get(node).add(times));
        });
        List<StepFunction> shares = List.of(stranded.build(), wanted.build());
        Map<List<StepFunction>, Fractions> shared = new HashMap<>();
        return byNode.stream()
                .map(own -> shared.computeIfAbsent(own, it -> {
                    StepFunction any =
                            StepFunction.combine(own, at -> Arrays.stream(at).anyMatch(count -> count > 0) ? 1 : 0);
                    Function<StepFunction, StepFunction> meanwhile =
                            share -> StepFunction.combine(List.of(any, share), at -> at[0] * at[1] / WHOLE);
                    return new Fractions(any, meanwhile.apply(shares.get(0)), meanwhile.apply(shares.get(1)));
                }))
                .toList();
    }

    /** The card parts that waiting workloads asked for and that {@link #find} has accounted for, so that they explain no other card. */
    StepFunction explained() {
        return explained.build();
    }

    private void addWaits(Span window) {
        Map<JobShape, StepFunction.Sum> byShape = new LinkedHashMap<>();
        Map<Request, StepFunction.Sum> byRequest = new HashMap<>();
        for (Submission it : work.waits()) {
            Span wait = new Span(
                    it.submitted().toEpochMilli(), it.start().orElseThrow().toEpochMilli());
            if (wait.length() >= ClusterSignals.MIN_WAIT_MILLIS && wait.overlaps(window)) {
                JobShape.largestOf(it.workload())
                        .ifPresent(pods -> byRequest
                                .computeIfAbsent(
                                        new Request(
                                                it.workload().queue(),
                                                pods,
                                                it.workload().model()),
                                        request -> byShape.computeIfAbsent(
                                                shapeOf(request), shape -> new StepFunction.Sum()))
                                .add(wait.within(window), 1));
            }
        }
        byShape.forEach((shape, sum) -> waiting.put(shape, sum.build()));
    }

    private JobShape shapeOf(Request request) {
        NodeDomains domains = work.domains();
        Predicate<TopologyNode> allows = work.queues()
                .map(it -> it.nodesFor(request.queue(), request.pods()))
                .orElse(any -> true);
        Optional<String> asked = request.pods().topology().flatMap(TopologyRequest::requiredLevel);
        Optional<String> level = asked.filter(it -> nodes.stream()
                .anyMatch(cards -> domains.domainOf(cluster, cards.node(), it).isPresent()));
        asked.filter(it -> level.isEmpty()).ifPresent(unknownLevels::add);
        Optional<CardModel> model = request.model()
                .filter(it -> nodes.stream().anyMatch(cards -> cards.model().equals(request.model())));
        Map<Optional<CardModel>, Map<String, List<Integer>>> byModel = new LinkedHashMap<>();
        for (int i = 0; i < nodes.size(); i++) {
            Cards cards = nodes.get(i);
            Optional<String> domain =
                    level.isEmpty() ? Optional.of("") : domains.domainOf(cluster, cards.node(), level.get());
            if (domain.isPresent()
                    && (model.isEmpty() || model.equals(cards.model()))
                    && domains.node(cards.node()).map(allows::test).orElse(true)) {
                byModel.computeIfAbsent(cards.model(), it -> new TreeMap<>())
                        .computeIfAbsent(domain.get(), it -> new ArrayList<>())
                        .add(i);
            }
        }
        JobShape size =
                new JobShape(request.pods().pods(), request.pods().gpusPerPod().intValue(), List.of());
        int[] whenEmpty = nodes.stream().mapToInt(it -> cardsOf(it.most())).toArray();
        // What would not fit on the empty nodes is too large, wherever the free cards lie.
        return new JobShape(
                size.pods(),
                size.gpusPerPod(),
                byModel.values().stream()
                        .map(it -> new JobShape.Pool(List.copyOf(it.values())))
                        .filter(it -> size.fits(it, whenEmpty))
                        .toList());
    }

    private static int cardsOf(double parts) {
        return (int) Math.round(parts / Share.PARTS_PER_CARD);
    }

    private void look(Span step) {
        if (waiting.values().stream().allMatch(it -> it.at(step.start()) == 0)) {
            return;
        }
        int[] free = nodes.stream()
                .mapToInt(it -> cardsOf(it.free().at(step.start())))
                .toArray();
        BitSet tooScattered = new BitSet();
        List<Map.Entry<JobShape, Long>> fitting = new ArrayList<>();
        long blocked = 0;
        for (Map.Entry<JobShape, StepFunction> entry : waiting.entrySet()) {
            JobShape shape = entry.getKey();
            long gpus = Math.round(entry.getValue().at(step.start())) * shape.gpus();
            if (gpus > 0 && shape.pools().stream().anyMatch(it -> shape.fits(it, free))) {
                fitting.add(Map.entry(shape, gpus));
            } else if (gpus > 0 && markScattered(shape, free, step, tooScattered)) {
                blocked += gpus;
            }
        }
        long all = tooScattered.stream().mapToLong(node -> free[node]).sum();
        long ofUse = Math.min(
                all,
                fitting.stream()
                        .mapToLong(it -> Math.min(it.getValue(), usableBy(it.getKey(), free, tooScattered)))
                        .sum());
        if (all > 0) {
            stranded.add(step, Math.round(WHOLE * (double) (all - ofUse) / (double) all));
            wanted.add(step, Math.round(WHOLE * (double) Math.min(blocked, all - ofUse) / (double) all));
            explained.add(step, (blocked + ofUse) * Share.PARTS_PER_CARD);
        }
    }

    /** Marks the nodes of each pool that has enough cards free in all, and returns whether any has. */
    private boolean markScattered(JobShape shape, int[] free, Span step, BitSet marks) {
        boolean isEnough = false;
        for (JobShape.Pool pool : shape.pools()) {
            if (pool.nodes().mapToLong(node -> free[node]).sum() >= shape.gpus()) {
                isEnough = true;
                pool.nodes().forEach(marks::set);
                scattered.computeIfAbsent(pool, it -> new StepFunction.Sum()).add(step, 1);
            }
        }
        return isEnough;
    }

    /** The cards on some nodes that pods of this shape could take. */
    private static long usableBy(JobShape shape, int[] free, BitSet among) {
        return among.isEmpty()
                ? 0
                : shape.pools().stream()
                        .flatMapToInt(JobShape.Pool::nodes)
                        .filter(among::get)
                        .mapToLong(node -> free[node] - free[node] % shape.gpusPerPod())
                        .sum();
    }
}
