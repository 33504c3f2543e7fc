package io.gpuaas.cost.request;

import io.gpuaas.allocation.mig.MigLayout;
import io.gpuaas.allocation.queue.Admission;
import io.gpuaas.allocation.queue.Flavor;
import io.gpuaas.allocation.queue.PodSet;
import io.gpuaas.allocation.queue.QueueSet;
import io.gpuaas.allocation.queue.QueueState;
import io.gpuaas.allocation.queue.Quota;
import io.gpuaas.allocation.queue.Waiting;
import io.gpuaas.allocation.queue.Workload;
import io.gpuaas.allocation.topology.TopologyRequest;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.budget.BudgetLine;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.cost.request.Objection.Kind;
import io.gpuaas.metrics.dialect.NvidiaNames;
import io.gpuaas.model.document.Choices;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.party.Queue;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Window;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Checks a request against one offer, and gives a placement or all the objections. */
final class OfferResult {

    final List<Objection> objections = new ArrayList<>();
    final List<Finding> findings = new ArrayList<>();

    private static final Duration UNBOUNDED_WAIT = Duration.ofDays(366);

    private final GpuRequest request;
    private final Catalog.Offer offer;
    private final ImmutablePlacement.Builder placement = ImmutablePlacement.builder();
    private final String resource;

    /** How much later than now the priced run may start. */
    private Duration delay = Duration.ZERO;

    OfferResult(GpuRequest request, Catalog.Offer offer) {
        this.request = request;
        this.offer = offer;
        this.resource = offer.resource()
                .orElse(request.profile().map(MigProfile::resourceName).orElse(NvidiaNames.GPU));
        placement
                .cluster(offer.cluster())
                .model(offer.model())
                .resource(resource)
                .isolation(offer.isolation())
                .runtimeClass(offer.runtimeClass())
                .prometheus(offer.prometheus());
    }

    /** Whether the offer is of the cards that are asked for. */
    static boolean matchesCards(GpuRequest request, Catalog.Offer offer) {
        return request.model().map(offer.model()::equals).orElse(true)
                && request.profile()
                        .map(offer.profiles()::contains)
                        .orElse(offer.profiles().isEmpty());
    }

    void reject(Kind kind, String message) {
        objections.add(Objection.of(kind, "On " + offer + ": " + message));
    }

    void checkHardware() {
        if (offer.isolation().compareTo(request.isolation()) < 0) {
            reject(
                    Kind.HARDWARE,
                    "its isolation is " + Choices.nameOf(offer.isolation()) + ", and "
                            + Choices.nameOf(request.isolation()) + " is needed.");
        }
        boolean needsTheHost =
                offer.isolation() == Isolation.HOST && request.isolation().compareTo(Isolation.PARTITION) > 0;
        if (needsTheHost && (request.profile().isPresent() || request.gpus() < offer.gpusPerNode())) {
            reject(
                    Kind.HARDWARE,
                    "to have a host to itself, each pod takes all its " + offer.gpusPerNode() + " cards.");
        }
        if (request.kind() == GpuRequest.Kind.ENDPOINT && offer.prometheus().isEmpty()) {
            reject(Kind.POLICY, "the catalog names no Prometheus, which an endpoint's autoscaler needs.");
        }
        // A pod gets at most one time slice, since two guarantee no more compute than one.
        int most = offer.replicas() > 1
                ? 1
                : offer.gpusPerNode()
                        * request.profile()
                                .map(it -> MigLayout.of(offer.model().name()).roomFor(it))
                                .orElse(1);
        if (request.gpus() > most) {
            reject(
                    Kind.HARDWARE,
                    "a pod can have " + most + ", and not " + request.gpus() + ". Spread them over more pods.");
        }
    }

    void checkQuota(Catalog.Team team, QueueState cluster, Instant now) {
        Queue queue =
                Queue.of(team.namespace(), request.queue().orElse(team.queues().get(0)));
        QueueState near = cluster.around(queue);
        if (!near.queues().notModelled().isEmpty()) {
            reject(
                    Kind.QUOTA,
                    "these are not modelled, so no start can be promised: "
                            + String.join("; ", near.queues().notModelled()) + ".");
            return;
        }
        QueueState state = near.at(now);
        Flavor flavor = Portal.flavorOf(offer, state);
        int priority =
                team.priorityClass().map(state.queues().priorityClasses()::get).orElse(team.priority());
        Workload workload = workload(queue, flavor, request.minPods()).withPriority(priority);
        QueueState next = state.submit(workload);
        Optional<Waiting> waiting = next.waiting(workload.name());
        waiting.filter(it -> it.reason().isLasting()).ifPresent(it -> reject(Kind.QUOTA, it.message()));
        waiting.map(Waiting::clusterQueue)
                .orElseGet(() -> Optional.ofNullable(next.admitted().get(workload.name()))
                        .map(Admission::clusterQueue))
                .ifPresent(name ->
                        checkPinned(state.queues(), name, workload.podSets().get(0)));
        Optional<Duration> start = next.timeUntilAdmitted(workload.name());
        delay = request.kind() == GpuRequest.Kind.JOB ? start.orElse(UNBOUNDED_WAIT) : Duration.ZERO;
        if (request.maxPods() > request.minPods() && objections.isEmpty()) {
            state.submit(workload(queue, flavor, request.maxPods()))
                    .waiting(workload.name())
                    .filter(it -> it.reason().isLasting())
                    .ifPresent(it -> reject(
                            Kind.QUOTA, "it could never have " + request.maxPods() + " replicas. " + it.message()));
        }
        findings.addAll(next.findings());
        placement
                .queue(queue)
                .flavor(flavor)
                .topology(topologyIn(flavor))
                .priorityClass(team.priorityClass())
                .waiting(waiting)
                .startsWithin(start)
                .preempts(next.preempted().stream()
                        .filter(it -> it.by().equals(workload.name()))
                        .toList());
    }

    /** A queue that also has other flavors gives one with a topology only to pods that ask for it. */
    private Optional<TopologyRequest> topologyIn(Flavor flavor) {
        return request.topology().or(() -> flavor.topology().map(it -> TopologyRequest.unconstrained()));
    }

    /** The quote holds only if Kueue cannot admit the workload to another flavor. */
    private void checkPinned(QueueSet queues, String clusterQueue, PodSet pods) {
        Set<String> listed = queues.queues().stream()
                .filter(it -> it.name().equals(clusterQueue))
                .flatMap(it -> it.quotas().stream())
                .filter(it -> it.resource().equals(resource))
                .map(Quota::flavor)
                .collect(Collectors.toSet());
        queues.flavors().stream()
                .filter(it -> listed.contains(it.name()) && !it.name().equals(offer.flavor()) && pods.canRunOn(it))
                .findFirst()
                .ifPresent(other -> reject(
                        Kind.QUOTA,
                        "Kueue could pick the flavor " + other.name()
                                + ", as the two have no node label that tells them apart."));
    }

    /** The workload that the manifests will create, under a name that no real workload can have. */
    private Workload workload(Queue queue, Flavor flavor, int pods) {
        PodSet.Builder set = PodSet.builder(pods)
                .putRequests(resource, BigDecimal.valueOf(request.gpus()))
                .nodeSelector(flavor.nodeLabels())
                .tolerations(flavor.taints());
        request.cpus().ifPresent(it -> set.putRequests("cpu", it));
        set.topology(topologyIn(flavor));
        request.memoryGib().ifPresent(it -> set.putRequests("memory", it.multiply(BigDecimal.valueOf(1L << 30))));
        Workload workload = Workload.of("this request", queue, List.of(set.build()));
        return RequestValidator.saneTimeLimit(request)
                .map(workload::withTimeLimit)
                .orElse(workload);
    }

    /** A missing price is an objection to this offer only, so that the others are still checked. */
    void checkPrice(Window time, RateCard rates, List<BudgetLine> budgets) {
        try {
            price(time, rates, budgets);
        } catch (BadInputException e) {
            reject(Kind.PRICE, String.valueOf(e.getMessage()));
        }
    }

    private void price(Window time, RateCard rates, List<BudgetLine> budgets) {
        BiFunction<Instant, Duration, Quote> quote = (start, length) -> Quote.of(
                offer, request.profile(), Window.of(start, start.plus(length)).withZone(time.zone()), rates);
        // The cost peaks if the run starts or ends at a rate change, or starts at either end of the wait.
        Instant latest = time.start().plus(delay);
        Stream<Instant> atChanges = rates.rates().stream()
                .filter(it -> it.model().map(offer.model()::equals).orElse(true))
                .flatMap(it -> it.start(time.zone()).stream())
                .flatMap(it -> Stream.of(it, it.minus(time.duration())));
        Quote each = Stream.concat(
                        Stream.of(time.start(), latest),
                        atChanges.filter(it -> it.isAfter(time.start()) && it.isBefore(latest)))
                .distinct()
                .map(it -> quote.apply(it, time.duration()))
                .max(Comparator.comparing(Quote::cost))
                .orElseThrow();
        Quote hour = quote.apply(time.start(), Duration.ofHours(1));
        BigDecimal most = BigDecimal.valueOf((long) request.gpus() * request.maxPods());
        Money cost = each.cost().times(most).rounded();
        BigDecimal hours = Texts.rounded(each.gpuHours().multiply(most), 6);
        for (BudgetLine line : budgets) {
            BigDecimal needed = line.budget().amount().isPresent() ? cost.amount() : hours;
            if (needed.compareTo(line.left()) > 0) {
                reject(
                        Kind.BUDGET,
                        "it may use " + Texts.grouped(needed) + " "
                                + line.budget().unit() + ", and the team has " + Texts.grouped(line.left()) + " left.");
            }
        }
        findings.addAll(each.findings());
        Money perHour = hour.cost().times(BigDecimal.valueOf((long) request.gpus() * request.minPods()));
        placement
                .perHour(Sums.divided(perHour, BigDecimal.ONE, 4))
                .mostCost(cost)
                .mostGpuTime(GpuTime.ofHours(hours))
                .pricedUntil(time.end().plus(delay));
    }

    /** Call this only after the hardware, quota and price checks. */
    Placement placement() {
        return placement.build();
    }
}
