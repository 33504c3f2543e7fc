package io.gpuaas.allocation.queue;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuaas.allocation.queue.ClusterQueue.Victims;
import io.gpuaas.model.party.Queue;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.Tag;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.statistics.Statistics;

/** Checks random queues against limits that are recomputed here from the admissions, without the model's counters. */
class AdmissionProperties {
    private static final List<String> FLAVORS = List.of("x", "y");
    private static final List<String> RESOURCES = List.of("nvidia.com/gpu", "cpu");

    private record Node(String name, Optional<String> parent, List<Quota> quotas) {}

    /** What a node has, and what it draws on that. */
    private record Balance(double quota, double usage) {}

    /** A workload before it has a name. Each pod set is its GPUs and its CPUs. */
    private record Request(int queue, int priority, List<List<Integer>> podSets) {
        Workload named(String name) {
            List<PodSet> sets = podSets.stream()
                    .map(it -> PodSet.builder(1)
                            .putRequests(RESOURCES.get(0), BigDecimal.valueOf(it.get(0)))
                            .putRequests(RESOURCES.get(1), BigDecimal.valueOf(it.get(1)))
                            .build())
                    .toList();
            return Workload.of(name, Queue.parse("q" + queue), sets).withPriority(priority);
        }
    }

    /** Submits the request, unless it names one of the unfinished workloads to finish. */
    private record Step(Request request, Optional<Integer> finishes) {}

    private record Job(int queue, int gpus, int priority, int submitHour, int hours) {}

    /** Uniform, since jqwik's default favours small numbers. It shrinks towards the minimum. */
    private static Arbitrary<Integer> between(int min, int max) {
        return Arbitraries.of(IntStream.rangeClosed(min, max).boxed().toList());
    }

    private static Arbitrary<Boolean> oneIn(int times) {
        return between(1, times).map(it -> it == times);
    }

    private static <T> Arbitrary<List<T>> upTo(int size, Arbitrary<T> items) {
        return items.list()
                .ofMinSize(1)
                .ofMaxSize(size)
                .withSizeDistribution((genSize, min, max, center) -> random -> max);
    }

    private static Arbitrary<List<Quota>> quotas(boolean hasParent, int max) {
        List<Arbitrary<Quota>> each = new ArrayList<>();
        FLAVORS.forEach(flavor -> RESOURCES.forEach(resource ->
                each.add(Combinators.combine(between(0, max), oneIn(3), between(0, 4), oneIn(3), between(0, max))
                        .as((nominal, limitsBorrowing, borrowing, limitsLending, lending) -> {
                            Quota quota = Quota.of(flavor, resource, BigDecimal.valueOf(nominal));
                            quota = hasParent && limitsBorrowing ? quota.withBorrowingLimit(borrowing) : quota;
                            return hasParent && limitsLending ? quota.withLendingLimit(lending % (nominal + 1)) : quota;
                        }))));
        return Combinators.combine(each).as(List::copyOf);
    }

    private static Arbitrary<ClusterQueue> queue(String name) {
        return Combinators.combine(
                        Arbitraries.of("root", "child"),
                        quotas(true, 6),
                        oneIn(4),
                        Arbitraries.of(Victims.NEVER, Victims.LOWER_PRIORITY, Victims.LOWER_OR_NEWER_EQUAL_PRIORITY),
                        Arbitraries.of(Victims.NEVER, Victims.LOWER_PRIORITY, Victims.ANY),
                        between(0, 2).optional(0.5),
                        oneIn(3),
                        oneIn(2).tuple2())
                .as((cohort, quotas, isStrict, within, reclaim, threshold, triesAll, triesNext) -> ClusterQueue.builder(
                                name)
                        .cohort(cohort)
                        .quotas(quotas)
                        .isStrictFifo(isStrict)
                        .withinClusterQueue(within)
                        .reclaimWithinCohort(reclaim)
                        .borrowWithinCohort(threshold
                                .filter(it -> reclaim != Victims.NEVER)
                                .map(OptionalInt::of)
                                .orElse(OptionalInt.empty()))
                        .triesNextFlavorBeforeBorrowing(triesAll || triesNext.get1())
                        .triesNextFlavorBeforePreempting(triesAll || triesNext.get2())
                        .prefersPreemption(triesAll)
                        .build());
    }

    @Provide
    Arbitrary<QueueSet> queueSets() {
        Arbitrary<List<ClusterQueue>> queues = Combinators.combine(queue("q0"), queue("q1"), queue("q2"), queue("q3"))
                .as(List::of);
        return Combinators.combine(quotas(false, 2), quotas(true, 2), queues)
                .as((root, child, all) -> QueueSet.builder()
                        .flavors(FLAVORS.stream().map(Flavor::of).toList())
                        .addCohorts(
                                Cohort.of("root", root.toArray(Quota[]::new)),
                                Cohort.of("child", child.toArray(Quota[]::new)).withParent("root"))
                        .queues(all)
                        .build());
    }

    private static Arbitrary<Request> request() {
        Arbitrary<List<Integer>> podSet =
                Combinators.combine(between(1, 4), between(0, 2)).as(List::of);
        return Combinators.combine(between(0, 3), between(0, 2), podSet, podSet.optional(0.2))
                .as((queue, priority, first, second) -> new Request(
                        queue, priority, second.map(it -> List.of(first, it)).orElse(List.of(first))));
    }

    @Provide
    Arbitrary<List<Request>> requests() {
        return upTo(25, request());
    }

    @Provide
    Arbitrary<List<Step>> steps() {
        return upTo(
                30,
                Combinators.combine(request(), between(0, 29).optional(1 / 3.0)).as(Step::new));
    }

    @Provide
    Arbitrary<List<Job>> jobs() {
        return upTo(
                40,
                Combinators.combine(between(0, 2), between(1, 4), between(0, 2), between(0, 29), between(0, 8))
                        .as(Job::new));
    }

    private static boolean keepsEveryLimit(QueueSet set, Collection<Admission> admitted) {
        List<Node> nodes = Stream.concat(
                        set.queues().stream().map(it -> new Node(it.name(), it.cohort(), it.quotas())),
                        set.cohorts().stream().map(it -> new Node(it.name(), it.parent(), it.quotas())))
                .toList();
        return nodes.stream()
                .allMatch(node -> node.quotas().stream().allMatch(quota -> {
                    Balance balance = balance(nodes, node, quota.flavor(), quota.resource(), admitted);
                    return balance.usage()
                            <= balance.quota()
                                    + (node.parent().isEmpty()
                                            ? 0
                                            : quota.borrowingLimit()
                                                    .map(BigDecimal::doubleValue)
                                                    .orElse(1e9));
                }));
    }

    private static Quota quotaOf(Node node, String flavor, String resource) {
        return node.quotas().get(2 * FLAVORS.indexOf(flavor) + RESOURCES.indexOf(resource));
    }

    private static double used(String queue, String flavor, String resource, Collection<Admission> admitted) {
        return admitted.stream()
                .filter(it -> it.clusterQueue().equals(queue))
                .mapToDouble(it -> it.usage()
                        .getOrDefault(flavor, Map.of())
                        .getOrDefault(resource, BigDecimal.ZERO)
                        .doubleValue())
                .sum();
    }

    private static Balance balance(
            List<Node> nodes, Node node, String flavor, String resource, Collection<Admission> admitted) {
        double quota = quotaOf(node, flavor, resource).nominal().doubleValue();
        double usage = used(node.name(), flavor, resource, admitted);
        for (Node child : nodes.stream()
                .filter(it -> it.parent().equals(Optional.of(node.name())))
                .toList()) {
            Balance own = balance(nodes, child, flavor, resource, admitted);
            double lent = Math.min(
                    own.quota(),
                    quotaOf(child, flavor, resource)
                            .lendingLimit()
                            .map(BigDecimal::doubleValue)
                            .orElse(1e9));
            quota += lent;
            usage += Math.max(0, own.usage() - (own.quota() - lent));
        }
        return new Balance(quota, usage);
    }

    @Property(seed = "71", tries = 300, edgeCases = EdgeCasesMode.NONE)
    @Tag("slow")
    void noLimitIsEverExceededAndNoWorkloadIsLost(
            @ForAll("queueSets") QueueSet set, @ForAll("steps") List<Step> steps) {
        QueueState state = QueueState.of(set);
        List<String> alive = new ArrayList<>();
        for (int step = 0; step < steps.size(); step++) {
            Optional<Integer> finishes = steps.get(step).finishes();
            if (alive.isEmpty() || finishes.isEmpty()) {
                alive.add("w" + step);
                state = state.submit(steps.get(step).request().named("w" + step));
            } else {
                state = state.finish(alive.remove(finishes.get() % alive.size()));
            }

            assertThat(keepsEveryLimit(set, state.admitted().values())).isTrue();
            assertThat(Stream.concat(
                            state.admitted().keySet().stream(),
                            state.pending().stream().map(it -> it.workload().name())))
                    .containsExactlyInAnyOrderElementsOf(alive);
        }
        Collection<Admission> admitted = state.admitted().values();
        Statistics.label("borrows")
                .collect(set.queues().stream()
                        .anyMatch(queue -> queue.quotas().stream()
                                .anyMatch(it -> used(queue.name(), it.flavor(), it.resource(), admitted)
                                        > it.nominal().doubleValue())));
        Statistics.label("borrows").coverage(it -> it.check(true).percentage(share -> share > 50));
    }

    /** A victim is needed if, were it spared, the preemptor would break a limit or have to borrow. */
    @Property(seed = "72", tries = 300, edgeCases = EdgeCasesMode.NONE)
    void noVictimIsSuperfluous(@ForAll("queueSets") QueueSet set, @ForAll("requests") List<Request> requests) {
        QueueSimulator simulator = new QueueSimulator(set, 0, List.of(), Set.of(), (queued, now) -> 0);
        for (int step = 0; step < requests.size(); step++) {
            QueuedWorkload queued = simulator.submit(requests.get(step).named("w" + step));
            QueueWorkloads queue = simulator.pendingQueue(queued).orElseThrow();
            Nomination pick = new Nomination(queue, queued, new int[0], true);
            Set<QueuedWorkload> victims =
                    pick.victims.stream().map(Victim::queued).collect(Collectors.toSet());
            Function<QueuedWorkload, List<Admission>> sparing = spared -> Stream.concat(
                            simulator.entries.stream()
                                    .filter(it -> it.held != null && (it == spared || !victims.contains(it)))
                                    .map(it -> admission(it.clusterQueue, it.held)),
                            Stream.of(admission(queue.spec.name(), simulator.quotas.amountsOf(pick.usage))))
                    .toList();
            Predicate<List<Admission>> borrows = admitted -> queue.spec.quotas().stream()
                    .filter(it -> simulator
                            .quotas
                            .amountsOf(pick.usage)
                            .containsKey(new FlavorResource(it.flavor(), it.resource())))
                    .anyMatch(it -> used(queue.spec.name(), it.flavor(), it.resource(), admitted)
                            > it.nominal().doubleValue());

            assertThat(victims).allSatisfy(victim -> {
                assertThat(keepsEveryLimit(set, sparing.apply(null))).isTrue();
                assertThat(!keepsEveryLimit(set, sparing.apply(victim))
                                || (borrows.test(sparing.apply(victim)) && !borrows.test(sparing.apply(null))))
                        .isTrue();
            });
            assertThat((queue.mayProgress(queued) && queue.mayAnyProgress(queued))
                            || (!pick.fits() && victims.isEmpty()))
                    .as("the quick bound passes over nothing that could act")
                    .isTrue();
            Statistics.label("victims").collect(Math.min(2, victims.size()));
            simulator.settle();
        }
        Statistics.label("victims").coverage(it -> it.check(2).count(count -> count > 100));
    }

    private static Admission admission(String queue, Map<FlavorResource, Long> held) {
        Map<String, Map<String, BigDecimal>> usage = new HashMap<>();
        held.forEach((slot, units) -> usage.computeIfAbsent(slot.flavor(), it -> new HashMap<>())
                .put(slot.resource(), BigDecimal.valueOf(units, 6)));
        return Admission.of("any", queue, usage, Instant.EPOCH, false);
    }

    @Property(seed = "73", tries = 100)
    void aReplayHoldsTheWorkPlusWhatWasLost(
            @ForAll("jobs") List<Job> jobs, @ForAll @IntRange(max = 3) int checkpointHours) {
        List<Submission> history = new ArrayList<>();
        for (Job job : jobs) {
            history.add(Submission.of(
                    Workload.of("w" + history.size(), "q" + job.queue(), job.gpus())
                            .withPriority(job.priority()),
                    Instant.EPOCH.plus(Duration.ofHours(job.submitHour())),
                    Duration.ofHours(job.hours())));
        }
        QueueSet set = QueueSet.of(IntStream.range(0, 3)
                .mapToObj(i -> ClusterQueue.builder("q" + i)
                        .cohort("c")
                        .addQuotas(Quota.gpus("x", 4))
                        .withinClusterQueue(Victims.LOWER_PRIORITY)
                        .reclaimWithinCohort(Victims.ANY)
                        .build())
                .toArray(ClusterQueue[]::new));
        Replay replay = Replay.of(WorkloadHistory.of(history), set, Duration.ofHours(checkpointHours));
        QueueFigures total = replay.total();

        assertThat(total.heldGpuTime()
                        .hours()
                        .subtract(total.lostGpuTime().hours())
                        .longValueExact())
                .isEqualTo(history.stream()
                        .mapToLong(it -> it.workload().gpus().longValueExact()
                                * it.length().toHours())
                        .sum());
        assertThat(replay.waits().usage().allocated().hours())
                .isEqualByComparingTo(total.queuedGpuTime().hours());
        assertThat(replay.allocation().orElseThrow()).isBetween(0.0, 1.0);
    }
}
