package io.gpuaas.allocation.cause.rules;

import io.gpuaas.allocation.queue.PodSet;
import io.gpuaas.allocation.queue.QueueSet;
import io.gpuaas.allocation.queue.Submission;
import io.gpuaas.allocation.queue.Workload;
import io.gpuaas.allocation.topology.TopologyNode;
import io.gpuaas.allocation.topology.TopologyRequest;
import io.gpuaas.metrics.dialect.NvidiaNames;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.party.Queue;
import io.gpuaas.model.quantity.Share;
import io.gpuaas.model.time.Span;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds when a node's free cards were too scattered for the work that waited: some workload would have fitted in the free cards of its
 * model but for where they lay, and no other waiting workload could use this node's.
 */
final class StrandedTime {
    /** However busy the fleet, it is looked at no more often than this. */
    private static final long STEP_MILLIS = Duration.ofMinutes(1).toMillis();

    /** The whole cards of one model on one node, in parts of a card. */
    record Cards(String node, Optional<CardModel> model, StepFunction free, double most) {}

    /** What decides where a workload's largest GPU pod set may go. */
    private record Request(Queue queue, PodSet pods, Optional<CardModel> model) {}

    /**
     * Workloads that need the same room.
     *
     * @param pools for each card model, the nodes that they may use, by the domain of the level that they require
     */
    private record Shape(int pods, int gpusPerPod, List<List<List<Integer>>> pools) {}

    /** For each node, 1 while its free cards were stranded. */
    final List<StepFunction> stranded;

    /** The parts of cards that the workloads which found no room asked for. */
    final StepFunction blocked;

    /** The parts of cards that were stranded. */
    final StepFunction all;

    /** The levels that were required, and that no node is known to have. */
    final Set<String> unknownLevels = new TreeSet<>();

    private final List<Cards> nodes;
    private final Map<Shape, StepFunction.Sum> waits = new HashMap<>();

    StrandedTime(
            String cluster,
            List<Cards> nodes,
            List<Submission> history,
            Optional<QueueSet> queues,
            NodeDomains domains,
            Span window) {
        this.nodes = nodes;
        Map<Request, StepFunction.Sum> byRequest = new HashMap<>();
        for (Submission it : history) {
            Span wait = new Span(
                    it.submitted().toEpochMilli(), it.start().orElseThrow().toEpochMilli());
            Workload workload = it.workload();
            workload.podSets().stream()
                    .max(Comparator.comparing(pods -> pods.gpusPerPod().multiply(BigDecimal.valueOf(pods.pods()))))
                    .filter(pods -> wait.length() >= ClusterSignals.MIN_WAIT_MILLIS
                            && wait.overlaps(window)
                            && pods.pods() > 0
                            && pods.gpusPerPod().intValue() > 0)
                    .ifPresent(pods -> byRequest
                            .computeIfAbsent(
                                    new Request(
                                            workload.queue(),
                                            PodSet.builder(0)
                                                    .from(pods)
                                                    .nodeRequests(Map.of())
                                                    .requests(Map.of(NvidiaNames.GPU, pods.gpusPerPod()))
                                                    .build(),
                                            workload.model()),
                                    request -> waits.computeIfAbsent(
                                            shapeOf(request, cluster, queues, domains),
                                            shape -> new StepFunction.Sum()))
                            .add(wait.within(window), 1));
        }
        List<StepFunction.Sum> flags =
                Stream.generate(StepFunction.Sum::new).limit(nodes.size()).toList();
        StepFunction.Sum asked = new StepFunction.Sum();
        StepFunction.Sum parts = new StepFunction.Sum();
        Map<Shape, StepFunction> waiting = new HashMap<>();
        waits.forEach((shape, sum) -> waiting.put(shape, sum.build()));
        long[] changes = Stream.concat(waiting.values().stream(), nodes.stream().map(Cards::free))
                .flatMapToLong(StepFunction::changes)
                .sorted()
                .distinct()
                .toArray();
        int next = 0;
        for (long time = changes.length == 0 ? 0 : changes[0]; !waiting.isEmpty() && time < window.end(); ) {
            while (next < changes.length && changes[next] <= time) {
                next++;
            }
            Span step =
                    new Span(time, next == changes.length ? window.end() : Math.max(changes[next], time + STEP_MILLIS));
            look(step, waiting, flags, asked, parts);
            time = step.end();
        }
        this.stranded = flags.stream().map(StepFunction.Sum::build).toList();
        this.blocked = asked.build();
        this.all = parts.build();
    }

    private Shape shapeOf(Request request, String cluster, Optional<QueueSet> queues, NodeDomains domains) {
        Predicate<TopologyNode> allows =
                queues.map(it -> it.nodesFor(request.queue(), request.pods())).orElse(any -> true);
        Optional<String> asked = request.pods().topology().flatMap(TopologyRequest::requiredLevel);
        Optional<String> level = asked.filter(it -> nodes.stream()
                .anyMatch(cards -> domains.domainOf(cluster, cards.node(), it).isPresent()));
        asked.filter(it -> level.isEmpty()).ifPresent(unknownLevels::add);
        Optional<CardModel> model = request.model()
                .filter(it -> nodes.stream().anyMatch(cards -> cards.model().equals(request.model())));
        Map<Optional<CardModel>, Map<String, List<Integer>>> pools = new LinkedHashMap<>();
        for (int i = 0; i < nodes.size(); i++) {
            Cards cards = nodes.get(i);
            Optional<String> domain =
                    level.isEmpty() ? Optional.of("") : domains.domainOf(cluster, cards.node(), level.get());
            if (domain.isPresent()
                    && (model.isEmpty() || model.equals(cards.model()))
                    && domains.node(cards.node()).map(allows::test).orElse(true)) {
                pools.computeIfAbsent(cards.model(), it -> new TreeMap<>())
                        .computeIfAbsent(domain.get(), it -> new ArrayList<>())
                        .add(i);
            }
        }
        int pods = request.pods().pods();
        int gpus = request.pods().gpusPerPod().intValue();
        // What would not fit on the empty nodes is too large, wherever the free cards lie.
        return new Shape(
                pods,
                gpus,
                pools.values().stream()
                        .map(it -> List.copyOf(it.values()))
                        .filter(pool -> pool.stream()
                                .anyMatch(domain -> domain.stream()
                                                .mapToInt(it ->
                                                        cardsOf(nodes.get(it).most()) / gpus)
                                                .sum()
                                        >= pods))
                        .toList());
    }

    private static int cardsOf(double parts) {
        return (int) Math.round(parts / Share.PARTS_PER_CARD);
    }

    private void look(
            Span step,
            Map<Shape, StepFunction> waiting,
            List<StepFunction.Sum> flags,
            StepFunction.Sum asked,
            StepFunction.Sum parts) {
        if (waiting.values().stream().allMatch(it -> it.at(step.start()) == 0)) {
            return;
        }
        int[] free = nodes.stream()
                .mapToInt(it -> cardsOf(it.free().at(step.start())))
                .toArray();
        BitSet tooScattered = new BitSet();
        BitSet ofUse = new BitSet();
        waiting.forEach((shape, counts) -> {
            long workloads = Math.round(counts.at(step.start()));
            if (workloads > 0 && !markRoom(shape, free, ofUse) && markScattered(shape, free, tooScattered)) {
                asked.add(step, workloads * shape.pods() * shape.gpusPerPod() * Share.PARTS_PER_CARD);
            }
        });
        tooScattered.andNot(ofUse);
        tooScattered.stream().forEach(node -> flags.get(node).add(step, 1));
        parts.add(step, tooScattered.stream().mapToLong(node -> free[node]).sum() * Share.PARTS_PER_CARD);
    }

    /** Marks the nodes on which it could have pods, and returns whether there are any. */
    private static boolean markRoom(Shape shape, int[] free, BitSet marks) {
        boolean fits = false;
        for (List<List<Integer>> pool : shape.pools()) {
            for (List<Integer> domain : pool) {
                int room = 0;
                for (int node : domain) {
                    room += free[node] / shape.gpusPerPod();
                }
                if (room >= shape.pods()) {
                    fits = true;
                    domain.stream()
                            .filter(node -> free[node] >= shape.gpusPerPod())
                            .forEach(marks::set);
                }
            }
        }
        return fits;
    }

    /** Marks the nodes of each model that has enough cards free in all, and returns whether any has. */
    private static boolean markScattered(Shape shape, int[] free, BitSet marks) {
        boolean isEnough = false;
        for (List<List<Integer>> pool : shape.pools()) {
            int[] some = pool.stream()
                    .flatMap(List::stream)
                    .filter(node -> free[node] > 0)
                    .mapToInt(it -> it)
                    .toArray();
            if (IntStream.of(some).mapToLong(node -> free[node]).sum() >= (long) shape.pods() * shape.gpusPerPod()) {
                isEnough = true;
                IntStream.of(some).forEach(marks::set);
            }
        }
        return isEnough;
    }
}
