package io.gpuaas.allocation.cause.rules;

import io.gpuaas.allocation.ledger.table.ActivityCells;
import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.queue.QueueSet;
import io.gpuaas.allocation.queue.Submission;
import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.dialect.GpuResources;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.quantity.Share;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.value.Lists;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Splits free time by reason, moment by moment: faults first, then capacity that no waiting pod or workload fits, then as much as
 * queued workloads request. If a signal counts cards without naming them, it is spread over the free cards of the node
 * or cluster.
 */
final class FreeTime {
    private static final String WHOLE = "";
    private static final String LEFT_OVER = "?";

    /** The free shares of one kind on one node: whole cards, instances of one profile, or the rest of a card. */
    private record Bin(String cluster, String node, Optional<CardModel> model, String kind) {}

    /** The fraction of a bin that each state applies to, over time. {@code usable} is what the others leave. */
    private record Parts(StepFunction down, StepFunction unhealthy, StepFunction unfit, StepFunction usable) {}

    private final HoldingTable table;
    private final ClusterSignals signals;
    /** Whether any signal could explain free time. */
    private final boolean hasSignals;

    private final Map<String, List<Span>> broken = new HashMap<>();
    private final Map<Bin, Parts> bins = new HashMap<>();

    /** By cluster: all its card models, and the models that queued workloads were seen to use. */
    private final Map<String, Set<Optional<CardModel>>> models = new HashMap<>();

    private final Map<String, Set<Optional<CardModel>>> queuedModels = new HashMap<>();
    /** The fraction of a bin's usable cards that queued workloads asked for. Bins share these, since each has the whole cluster's steps. */
    private final Map<Bin, StepFunction> wanted = new HashMap<>();

    /** The free card parts whose fault an XID already explains. */
    private final Map<Bin, StepFunction.Sum> explainedByXid = new HashMap<>();

    private final Map<Bin, StrandedTime.Fractions> stranded = new HashMap<>();

    /** By cluster, the card parts that waiting workloads asked for and that stranded time accounts for. */
    private final Map<String, StepFunction> explained = new HashMap<>();

    final SortedSet<String> unknownLevels = new TreeSet<>();

    /** The work whose waits and shapes are known. */
    record WaitingWork(List<Submission> waits, Optional<QueueSet> queues, NodeDomains domains) {}

    FreeTime(HoldingTable table, Span window, Holders holders, ClusterSignals signals, WaitingWork work) {
        this.table = table;
        this.signals = signals;
        findBrokenCards(holders, window);
        signals.faults.forEach((card, spans) ->
                broken.merge(card, spans, (one, other) -> Span.joined(Lists.concat(one, other), 0)));
        this.hasSignals = !(broken.isEmpty()
                && signals.down.isEmpty()
                && signals.capacity.isEmpty()
                && signals.unscheduled.isEmpty()
                && signals.queuedParts.isEmpty()
                && signals.queuedWorkloads.isEmpty());
        if (hasSignals) {
            findParts(window, holders, work);
        }
    }

    private void findParts(Span window, Holders holders, WaitingWork work) {
        List<Bin> binsOfShares =
                table.cardShares().stream().map(FreeTime::binOf).toList();

        table.cardShares()
                .forEach(cardShare -> models.computeIfAbsent(cardShare.cluster(), it -> new HashSet<>())
                        .add(cardShare.card().model()));
        holders.occupancies.stream()
                .filter(occupancy -> occupancy.pod.labels.get("queue") != null)
                .forEach(occupancy -> queuedModels
                        .computeIfAbsent(occupancy.pod.cluster, it -> new HashSet<>())
                        .add(occupancy.cardShare().card().model()));
        Map<Bin, StepFunction.Sum> free = new HashMap<>();
        Map<List<String>, StepFunction.Sum> cards = new HashMap<>();
        for (int row = 0; row < table.rows(); row++) {
            CardShare cardShare = table.cardShareOf(row);
            Bin bin = binsOfShares.get(table.cardShare(row));
            Span span = table.span(row).within(window);
            List<String> node = List.of(bin.cluster(), bin.node());
            if (signals.capacity.containsKey(node) || !work.waits().isEmpty()) {
                cards.computeIfAbsent(node, it -> new StepFunction.Sum()).add(span, cardShare.parts());
            }
            if (cardShare.state() == CardShare.State.FREE) {
                StepFunction.Sum all = free.computeIfAbsent(bin, it -> new StepFunction.Sum());
                span.without(brokenTimes(cardShare)).forEach(healthy -> all.add(healthy, cardShare.parts()));
                span.within(brokenTimes(cardShare))
                        .forEach(it -> explainedByXid
                                .computeIfAbsent(bin, key -> new StepFunction.Sum())
                                .add(it, cardShare.parts()));
            }
        }
        Map<ClusterSignals.PodRequest, StepFunction> requests = new HashMap<>();
        signals.unscheduled.forEach((request, sum) -> requests.put(request, sum.build()));
        Map<Bin, StepFunction> freeParts = new HashMap<>();

        free.forEach((bin, sum) -> {
            StepFunction parts = sum.build();
            StepFunction all = ClusterSignals.built(cards, List.of(bin.cluster(), bin.node()));
            freeParts.put(bin, parts);
            bins.put(bin, partsOf(bin, parts, all, requests));
        });
        signals.onlyCluster()
                .filter(it -> !work.waits().isEmpty())
                .ifPresent(cluster -> findStranded(cluster, binsOfShares, freeParts, cards, work, window));
        findWanted(freeParts);
    }

    private void findStranded(
            String cluster,
            List<Bin> all,
            Map<Bin, StepFunction> free,
            Map<List<String>, StepFunction.Sum> cards,
            WaitingWork work,
            Span window) {
        List<Bin> whole = all.stream()
                .filter(it -> it.kind().equals(WHOLE)
                        && it.cluster().equals(cluster)
                        && !it.node().isEmpty())
                .distinct()
                .toList();
        List<StrandedTime.Cards> nodes = whole.stream()
                .map(bin -> new StrandedTime.Cards(
                        bin.node(),
                        bin.model(),
                        Optional.ofNullable(bins.get(bin))
                                .map(it -> StepFunction.combine(
                                        List.of(Objects.requireNonNull(free.get(bin)), it.down(), it.unhealthy()),
                                        at -> at[0] * (1 - at[1] - at[2])))
                                .orElse(StepFunction.ZERO),
                        ClusterSignals.built(cards, List.of(cluster, bin.node()))
                                .most()))
                .toList();
        StrandedTime search = new StrandedTime(cluster, nodes, work);
        List<StrandedTime.Fractions> found = search.find(window);
        IntStream.range(0, whole.size()).forEach(i -> stranded.put(whole.get(i), found.get(i)));
        explained.put(cluster, search.explained());
        unknownLevels.addAll(search.unknownLevels);
    }

    /** Spreads what queued workloads asked for over the usable cards. While cards are too scattered, those that are not stranded are all wanted. */
    private void findWanted(Map<Bin, StepFunction> free) {
        bins.keySet().stream()
                .collect(Collectors.groupingBy(Bin::cluster, Collectors.groupingBy(this::strandedOf)))
                .forEach((cluster, groups) -> {
                    StepFunction.Sum usable = new StepFunction.Sum();
                    groups.forEach((fractions, some) -> {
                        StepFunction.Sum own = new StepFunction.Sum();
                        some.forEach(bin -> own.add(StepFunction.combine(
                                List.of(
                                        Objects.requireNonNull(free.get(bin)),
                                        Objects.requireNonNull(bins.get(bin)).usable()),
                                at -> at[0] * at[1])));
                        usable.add(StepFunction.combine(
                                List.of(own.build(), fractions.scattered()), at -> at[0] * (1 - at[1])));
                    });
                    StepFunction share = shareWanted(cluster, usable.build());
                    groups.forEach((fractions, some) -> {
                        StepFunction own = StepFunction.combine(
                                List.of(share, fractions.scattered(), fractions.stranded()),
                                at -> at[1] > 0 ? 1 - at[2] : at[0]);
                        some.forEach(bin -> wanted.put(bin, own));
                    });
                });
    }

    private StrandedTime.Fractions strandedOf(Bin bin) {
        return stranded.getOrDefault(bin, StrandedTime.Fractions.NONE);
    }

    /** The gauge keeps its last code after a repair, so a fault ends when the card next starts to work. */
    private void findBrokenCards(Holders holders, Span window) {
        Map<String, NavigableSet<Long>> starts = new HashMap<>();
        for (CardOccupancy occupancy : holders.occupancies) {
            String card = occupancy.cardShare().card().id().orElse(null);
            if (card != null && signals.xids.containsKey(card) && occupancy.firstActivity != ActivityCells.NEVER) {
                starts.computeIfAbsent(card, it -> new TreeSet<>()).add(occupancy.firstActivity);
            }
        }
        signals.xids.forEach((card, spans) -> {
            NavigableSet<Long> ofCard = starts.getOrDefault(card, new TreeSet<>());
            for (Span span : spans) {
                long repaired = Objects.requireNonNullElse(ofCard.higher(span.start()), window.end());
                Span fault = span.within(new Span(span.start(), repaired));
                if (!fault.isEmpty()) {
                    broken.computeIfAbsent(card, it -> new ArrayList<>()).add(fault);
                }
            }
        });
    }

    private List<Span> brokenTimes(CardShare cardShare) {
        return cardShare.card().id().map(broken::get).orElse(List.of());
    }

    private static Bin binOf(CardShare cardShare) {
        MigProfile profile = cardShare.profile();
        return new Bin(
                cardShare.cluster(),
                cardShare.card().node().orElse(""),
                cardShare.card().model(),
                profile != null
                        ? DcgmDialect.labelFor(profile.resourceName())
                        : cardShare.share().equals(Share.WHOLE) ? WHOLE : LEFT_OVER);
    }

    private Parts partsOf(
            Bin bin, StepFunction free, StepFunction cards, Map<ClusterSignals.PodRequest, StepFunction> requests) {
        List<String> node = List.of(bin.cluster(), bin.node());
        StepFunction down =
                StepFunction.combine(List.of(ClusterSignals.built(signals.down, node)), at -> Math.min(1, at[0]));
        StepFunction unhealthy = !bin.kind().equals(WHOLE)
                ? StepFunction.ZERO
                : StepFunction.combine(
                        List.of(
                                ClusterSignals.built(signals.capacity, node),
                                ClusterSignals.built(signals.allocatablePlusOne, node),
                                cards,
                                ClusterSignals.built(explainedByXid, bin),
                                free,
                                down),
                        at -> at[0] == 0 || at[1] == 0 || at[4] == 0 || at[5] > 0
                                ? 0
                                : unhealthyShare(at[0], at[1] - 1, at[2], at[3], at[4]));
        List<ClusterSignals.PodRequest> waiting = requests.keySet().stream()
                .filter(it -> it.cluster().equals(bin.cluster())
                        && (signals.otherResources.containsKey(node)
                                ? it.resource().equals(signals.otherResources.get(node))
                                : GpuResources.isDevice(it.resource())))
                .toList();
        List<StepFunction> inputs = new ArrayList<>(List.of(free, down, unhealthy));
        int firstRequest = inputs.size();
        waiting.forEach(request -> inputs.add(requests.getOrDefault(request, StepFunction.ZERO)));
        StepFunction unfit = StepFunction.combine(inputs, at -> {
            double healthy = 1 - at[1] - at[2];
            int[] present = IntStream.range(0, waiting.size())
                    .filter(i -> at[firstRequest + i] > 0)
                    .toArray();
            return at[0] > 0
                            && present.length > 0
                            && Arrays.stream(present).noneMatch(i -> fits(waiting.get(i), bin, at[0] * healthy))
                    ? healthy
                    : 0;
        });
        boolean isOfUse =
                queuedModels.getOrDefault(bin.cluster(), Set.of(bin.model())).contains(bin.model());
        StepFunction usable = StepFunction.combine(
                List.of(free, down, unhealthy, unfit), at -> at[0] > 0 && isOfUse ? 1 - at[1] - at[2] - at[3] : 0);
        return new Parts(down, unhealthy, unfit, usable);
    }

    /** The unhealthy fraction of free capacity, beyond XIDs. A unit of capacity is a card, or less if shared. */
    private static double unhealthyShare(
            double capacity, double allocatable, double cards, double explained, double free) {
        double lost = (capacity - allocatable) * Math.min(Share.PARTS_PER_CARD, cards / capacity);
        return Math.max(0, Math.min(1, (lost - explained) / free));
    }

    private static boolean fits(ClusterSignals.PodRequest request, Bin bin, double freeParts) {
        return bin.kind().equals(WHOLE)
                ? GpuResources.profileOf(request.resource()).isEmpty()
                        && request.count() <= Math.round(freeParts / Share.PARTS_PER_CARD)
                : bin.kind().equals(request.resource());
    }

    private StepFunction shareWanted(String cluster, StepFunction usable) {
        return signals.queuedParts.containsKey(cluster)
                ? StepFunction.combine(
                        List.of(
                                ClusterSignals.built(signals.queuedParts, cluster),
                                usable,
                                explained.getOrDefault(cluster, StepFunction.ZERO)),
                        at -> at[1] > 0 ? Math.min(1, Math.max(0, at[0] - at[2]) / at[1]) : 0)
                : StepFunction.combine(
                        List.of(ClusterSignals.built(signals.queuedWorkloads, cluster)), at -> Math.min(1, at[0]));
    }

    private Reason quotaReason(String cluster) {
        if (!queuedModels.containsKey(cluster)
                && models.getOrDefault(cluster, Set.of()).size() > 1) {
            return Reason.QUOTA_OF_ANY_MODEL;
        }
        return signals.queuedParts.containsKey(cluster) ? Reason.QUOTA : Reason.QUOTA_AT_MOST;
    }

    void split(int row, Span span, TimeByReason byReason) {
        double work = table.cardShareOf(row).activityMetric() == null ? 0 : table.activeMillis(row, span);
        byReason.add(span.length());
        byReason.assign(Reason.WORK_UNOWNED, work);
        if (hasSignals) {
            explain(table.cardShareOf(row), span, 1 - work / (double) span.length(), byReason);
        }
        byReason.assignRest(signals.knowsWaiting ? Reason.NO_DEMAND : Reason.NO_DEMAND_UNCHECKED);
    }

    private void explain(CardShare cardShare, Span span, double inactive, TimeByReason byReason) {
        Bin bin = binOf(cardShare);
        Parts parts = Objects.requireNonNull(bins.get(bin));
        List<Span> healthy = span.without(brokenTimes(cardShare));
        ToDoubleFunction<StepFunction> millis = steps ->
                inactive * healthy.stream().mapToDouble(steps::integral).sum();

        byReason.assign(Reason.XID, inactive * (double) (span.length() - Span.totalLength(healthy)));
        byReason.assign(Reason.NODE_DOWN, millis.applyAsDouble(parts.down()));
        byReason.assign(Reason.UNHEALTHY, millis.applyAsDouble(parts.unhealthy()));
        byReason.assign(Reason.NO_FIT, millis.applyAsDouble(parts.unfit()));
        ToDoubleFunction<StepFunction> ofUsable = fraction -> inactive
                * healthy.stream()
                        .mapToDouble(it -> parts.usable().integralTimes(fraction, it))
                        .sum();
        double asked = ofUsable.applyAsDouble(strandedOf(bin).wanted());
        byReason.assign(Reason.STRANDED, asked);
        byReason.assign(
                Reason.STRANDED_SURPLUS,
                Math.max(0, ofUsable.applyAsDouble(strandedOf(bin).stranded()) - asked));
        byReason.assign(
                quotaReason(bin.cluster()), ofUsable.applyAsDouble(wanted.getOrDefault(bin, StepFunction.ZERO)));
    }
}
