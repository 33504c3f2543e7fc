package io.gpuaas.cost.review.advice;

import io.gpuaas.allocation.cause.Cause;
import io.gpuaas.allocation.cause.rules.CardOccupancy;
import io.gpuaas.allocation.cause.rules.Job;
import io.gpuaas.allocation.cause.rules.StepFunction;
import io.gpuaas.cost.review.advice.Recommendation.Kind;
import io.gpuaas.cost.review.explanation.JobQueries;
import io.gpuaas.cost.review.explanation.Phrases;
import io.gpuaas.metrics.dialect.DcgmGauge;
import io.gpuaas.metrics.dialect.NvidiaNames;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigPlacement;
import io.gpuaas.model.quantity.Share;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Span;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Advises moving light users of whole cards to MIG instances if their memory is known to fit, or else to time slices. */
final class SharingAdviser {
    private static final int MAX_SLICES = 4;

    /** An instance has a little less memory than its name says. */
    private static final double MEBIBYTES_PER_PROFILE_GB = 950;

    private final AdviceInput input;
    private final Proposal.Pricer pricer;

    private final Map<Recommendation, List<SharingPatches.Layout>> layouts = new LinkedHashMap<>();

    /** The nodes that earlier proposals already use, by cluster and name. */
    private final Set<List<String>> taken = new HashSet<>();

    /** By cluster and model. Each takes a pass over the ledger, and many teams may ask for it. */
    private final Map<List<String>, Map<String, Integer>> fleets = new HashMap<>();

    SharingAdviser(AdviceInput input, Proposal.Pricer pricer) {
        this.input = input;
        this.pricer = pricer;
    }

    /** The jobs must be in one cluster and on one card model. */
    Optional<Proposal> propose(List<Job> all, String owner) {
        List<Job> jobs = all.stream()
                .filter(job -> job.occupancies().allMatch(CardOccupancy::mightShare))
                .toList();
        List<CardOccupancy> occupancies =
                jobs.stream().flatMap(Job::occupancies).toList();
        // The changes are for NVIDIA's GPU Operator.
        if (occupancies.size() < 2
                || !occupancies.stream()
                        .allMatch(it -> NvidiaNames.mayBeItsCard(
                                it.cardShare().card(), it.cardShare().activityMetric()))) {
            return Optional.empty();
        }
        double memory = occupancies.stream()
                .mapToDouble(CardOccupancy::maxMebibytes)
                .max()
                .orElseThrow();
        Optional<CardModel> model = JobQueries.cardModelOf(jobs.get(0));
        Optional<MigPlacement> instance = model.flatMap(CardModel::migGeometry).stream()
                .flatMap(it -> it.placements().stream())
                .filter(it -> it.starts().size() > 1 && memory <= it.profile().memoryGb() * MEBIBYTES_PER_PROFILE_GB)
                .max(Comparator.comparingInt(it -> it.starts().size()));
        double fitting = occupancies.stream()
                        .mapToDouble(CardOccupancy::cardMebibytes)
                        .min()
                        .orElseThrow()
                / memory;
        int ways = instance.map(it -> it.starts().size()).orElse(fitting < MAX_SLICES ? (int) fitting : MAX_SLICES);
        StepFunction holders = StepFunction.during(
                occupancies.stream().map(CardOccupancy::span).toList());
        if (ways < 2) {
            return Optional.empty();
        }
        Map<String, Integer> cardsOfNodes = fleets.computeIfAbsent(
                List.of(jobs.get(0).cluster(), model.map(CardModel::name).orElse("")),
                it -> cardsByNode(it.get(0), it.get(1)));
        Map<String, Integer> nodes =
                pickNodes(jobs.get(0), cardsOfNodes, (int) Math.ceil(holders.most() / ways), instance.isPresent());
        int cards = nodes.values().stream().mapToInt(it -> it).sum();
        if ((double) cards * ways < holders.most()) {
            return Optional.empty();
        }
        Span window = Span.of(input.ledger().window());
        StepFunction.Sum freed = new StepFunction.Sum();
        occupancies.forEach(occupancy ->
                freed.add(occupancy.span().start(), occupancy.span().end(), Share.PARTS_PER_CARD));
        freed.add(window.start(), window.end(), -(long) cards * Share.PARTS_PER_CARD);
        ImmutableRecommendation.Builder change = ImmutableRecommendation.builder()
                .kind(instance.isPresent() ? Kind.MIG : Kind.TIME_SLICING)
                .subject(owner)
                .summary("Put the light pods of " + owner + " on " + Texts.count(cards, "card") + ", each in " + ways
                        + instance.map(it -> " MIG instances of " + it.profile())
                                .orElse(" time slices") + ".")
                .addEvidence("Up to " + Phrases.number(holders.most())
                        + " pods at once held a whole card each, at a mean activity of "
                        + Phrases.percent(jobs.stream()
                                        .mapToDouble(job -> JobQueries.hoursOf(job, Cause.WORK))
                                        .sum()
                                / jobs.stream().mapToDouble(JobQueries::hoursOf).sum())
                        + ".")
                .addAssumptions(
                        "The shared cards are set aside all the time, and their nodes are drained first.",
                        "NVIDIA's GPU Operator runs in the namespace gpu-operator, with no such configuration of your own to merge with.")
                .patch(instance.isPresent() ? "" : SharingPatches.timeSlicing(ways, MAX_SLICES, nodes.keySet()));
        if (Double.isNaN(memory)) {
            change.addAssumptions(ways + " of them fit in one card's memory. "
                    + DcgmGauge.FB_USED.names().get(0) + " would tell, and would allow MIG.");
        } else {
            change.addEvidence("None used more than " + Phrases.number(memory) + " MiB.");
        }
        change.addAssumptions(
                instance.isPresent()
                        ? "Their bursts of work may take " + ways + " times as long."
                        : "They trust each other, since a time slice guards neither memory nor against faults.");
        Optional<Proposal> proposal = pricer.price(change, jobs, freed.build());
        proposal.ifPresent(it ->
                nodes.keySet().forEach(node -> taken.add(List.of(jobs.get(0).cluster(), node))));
        proposal.ifPresent(it -> instance.ifPresent(placement -> layouts.put(
                it.change(),
                nodes.entrySet().stream()
                        .map(node -> new SharingPatches.Layout(
                                node.getKey(), placement, node.getValue(), cardsOfNodes.getOrDefault(node.getKey(), 0)))
                        .toList())));
        return proposal;
    }

    /** The GPU Operator reads all MIG layouts from one file, so the patch can be written only once all are known. */
    Proposal finished(Proposal proposal) {
        List<SharingPatches.Layout> own = layouts.get(proposal.change());
        if (own == null) {
            return proposal;
        }
        String patch = SharingPatches.mig(
                own, layouts.values().stream().flatMap(List::stream).toList());
        Recommendation change = ImmutableRecommendation.builder()
                .from(proposal.change())
                .patch(patch)
                .build();
        return new Proposal(change, proposal.model(), proposal.freed(), proposal.jobs());
    }

    private Map<String, Integer> cardsByNode(String cluster, String model) {
        Map<String, Integer> cards = new TreeMap<>();
        double millis = (double) input.ledger().window().duration().toMillis();
        input.ledger()
                .where("cluster", cluster)
                .where("model", model)
                .by("node")
                .forEach((key, usage) -> {
                    Optional<Double> mean =
                            usage.capacity().map(it -> it.hours().doubleValue() * 3_600_000 / millis);
                    key.get("node").ifPresent(node -> mean.ifPresent(it -> cards.put(node, (int) Math.round(it))));
                });
        return cards;
    }

    /** Picks how many cards to share on which nodes, the job's own first. Time-slicing takes all the cards of a node. */
    private Map<String, Integer> pickNodes(Job job, Map<String, Integer> cardsOfNodes, int wanted, boolean isByCard) {
        Set<String> own = job.occupancies()
                .flatMap(occupancy -> occupancy.cardShare().card().node().stream())
                .collect(Collectors.toSet());
        Map<String, Integer> nodes = new LinkedHashMap<>();
        int left = wanted;
        for (Map.Entry<String, Integer> node : cardsOfNodes.entrySet().stream()
                .filter(it -> it.getValue() > 0 && !taken.contains(List.of(job.cluster(), it.getKey())))
                .sorted(Comparator.comparing(it -> !own.contains(it.getKey())))
                .toList()) {
            if (left > 0) {
                nodes.put(node.getKey(), isByCard ? Math.min(left, node.getValue()) : node.getValue());
                left -= node.getValue();
            }
        }
        return nodes;
    }
}
