package io.gpuaas.allocation.meter.join;

import io.gpuaas.allocation.meter.lifecycle.GpuDemand;
import io.gpuaas.allocation.meter.lifecycle.Lifecycles;
import io.gpuaas.allocation.meter.lifecycle.NodeFacts;
import io.gpuaas.allocation.meter.lifecycle.NodeHistory;
import io.gpuaas.allocation.meter.lifecycle.SiteResources;
import io.gpuaas.metrics.dialect.GpuLabels;
import io.gpuaas.metrics.dialect.GpuResources;
import io.gpuaas.metrics.dialect.MigProfiles;
import io.gpuaas.metrics.dialect.Schedulers;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigPlacement;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.quantity.Share;
import io.gpuaas.model.text.Texts;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A node's physical cards, and what one unit of each resource that it offers is. */
final class NodeInventory {
    private static final int MAX_CARDS = 4096;

    /** One unit of the resource is one of this many replicas of a card or MIG instance. */
    record Offer(@Nullable MigProfile profile, long replicas) {}

    final Optional<CardModel> model;
    final List<NodeFacts.KnownCard> knownCards;
    final int cards;
    final Card anyCard;

    /** What was assumed where the labels were missing or wrong. */
    final SortedSet<String> assumptions = new TreeSet<>();

    private final NodeFacts facts;
    private final GpuLabels labels;
    final DialectOffers others;
    private final ObservedCards seen;
    private final String node;
    private final LifecycleJoin.Settings settings;
    private final Map<String, Offer> offers = new TreeMap<>();
    private final boolean hasHami;
    private final Map<GpuDemand, Sizing> sizings = new HashMap<>();
    private @Nullable Boolean hidesHolders;

    NodeInventory(
            NodeHistory node,
            NodeFacts facts,
            Labels nodeLabels,
            ObservedCards seen,
            boolean hasHamiPods,
            LifecycleJoin.Settings settings) {
        this.facts = facts;
        this.labels = new GpuLabels(facts.labels());
        this.others = new DialectOffers(
                node.name(), facts, nodeLabels, seen, settings.site().dialects());
        this.seen = seen;
        this.node = node.name();
        this.settings = settings;
        this.knownCards = facts.cards();
        this.hasHami = labels.replicas() <= 1 && !labels.saysShared() && (facts.hasHami() || hasHamiPods);
        this.model = Stream.concat(
                        Stream.of(seen.model(), labels.model()),
                        Stream.concat(
                                knownCards.stream().map(NodeFacts.KnownCard::model),
                                Stream.concat(
                                        resources().map(it -> meaningOf(it).flatMap(SiteResources.Meaning::model)),
                                        Stream.of(others.model()))))
                .flatMap(Optional::stream)
                .findFirst();
        this.anyCard = node.anyCard(model);
        resources()
                .forEach(resource -> findOffer(resource)
                        .filter(offer -> offer.profile() == null
                                || settings.migShares()
                                        .of(model, offer.profile().toString())
                                        .isPresent())
                        .ifPresent(offer -> offers.put(resource, offer)));
        long counted = countCards();
        if (counted > MAX_CARDS) {
            throw new BadInputException("The node " + Texts.excerpt(node.name()) + " comes to " + counted
                    + " cards, which is over the limit of " + MAX_CARDS);
        }
        this.cards = (int) counted;
    }

    Sizing sizingOf(GpuDemand demand) {
        return sizings.computeIfAbsent(demand, it -> new Sizing(it, this, settings.migShares()));
    }

    private Stream<String> resources() {
        return facts.capacity().keySet().stream().sorted();
    }

    Optional<SiteResources.Meaning> meaningOf(String resource) {
        return settings.site().meaningOf(resource, node);
    }

    /** The size of one unit of a resource that the site has declared to be memory, or else 0. */
    long mebibytesPerUnit(String resource) {
        return meaningOf(resource).map(SiteResources.Meaning::mebibytes).orElse(0L);
    }

    private Optional<Offer> findOffer(String resource) {
        if (meaningOf(resource).isPresent() && schedulerOf(resource).isEmpty()) {
            return declaredOffer(resource);
        }
        if (GpuResources.isDevice(resource)) {
            return GpuResources.profileOf(resource)
                    .map(profile -> migOffer(resource, profile))
                    .or(() -> gpuOffer(resource));
        }
        if (others.includes(resource)) {
            return others.offerOf(resource, model, assumptions);
        }
        // An unknown resource counts whole cards if it is the node's only one and equals the node's card count.
        long cardCount = Math.max(listedCards(), seen.cards());
        return Optional.of(new Offer(null, 1))
                .filter(it -> facts.capacity().size() == 1
                        && units(resource) == cardCount
                        && seen.instances().isEmpty());
    }

    private Optional<Offer> declaredOffer(String resource) {
        return meaningOf(resource).filter(it -> it.perDevice() > 0).map(it -> new Offer(it.profile(), it.perDevice()));
    }

    private Offer migOffer(String resource, MigProfile profile) {
        String plain = GpuResources.unshared(resource);
        long shown = GpuResources.computeInstanceOf(resource).isPresent() ? 0 : seen.countOf(profile);
        return offer(
                profile,
                new ReplicaCount(resource, units(resource), labels.replicas(plain), labels.count(plain), shown, false));
    }

    private Optional<Offer> gpuOffer(String resource) {
        boolean isMixed =
                resources().anyMatch(name -> GpuResources.profileOf(name).isPresent());
        Optional<MigProfile> profile = labels.profile();
        long listed = isMixed ? 0 : profile.isPresent() ? labels.count() : listedCards();
        if (profile.isEmpty()
                && !isMixed
                && seen.wholeCards() == 0
                && seen.instances().size() == 1
                && (units(resource) > seen.cards() || labels.hasUnknownProfile())) {
            profile = seen.instances().keySet().stream().findFirst();
            listed = 0;
        }
        if (profile.isEmpty() && labels.hasUnknownProfile()) {
            return Optional.empty();
        }
        long shown = profile.map(seen::countOf).orElse(isMixed ? seen.wholeCards() : seen.cards());
        boolean isVirtual = schedulerOf(resource).isPresent();
        boolean countsOneModel = knownCards.isEmpty() && labels.machineCards() == 0 && !isVirtual;
        long labelled = isVirtual ? 0 : labels.replicas();
        ReplicaCount count = new ReplicaCount(resource, units(resource), labelled, listed, shown, countsOneModel);
        return Optional.of(offer(profile.orElse(null), count));
    }

    /** The card count according to the node's annotations, its cloud machine type or GPU Feature Discovery. */
    private long listedCards() {
        long discovered = labels.profile().isPresent() || labels.hasUnknownProfile() ? 0 : labels.count();
        return knownCards.isEmpty() ? Math.max(discovered, labels.machineCards()) : knownCards.size();
    }

    /** If a node offers both NAME and NAME.shared, the plain name counts the devices that are not shared. */
    private Offer offer(@Nullable MigProfile profile, ReplicaCount count) {
        boolean hasSharedTwin = facts.capacity().containsKey(count.resource() + GpuResources.SHARED);
        return new Offer(profile, hasSharedTwin ? 1 : replicas(count));
    }

    private long replicas(ReplicaCount count) {
        long known = count.replicas(labels.saysUnshared(), assumptions);
        if (known > 0) {
            return known;
        }
        String resource = count.resource();
        Optional<Schedulers.VirtualGpus> scheduler = schedulerOf(resource);
        // A scheduler that offers cores offers 100 for each card.
        long cores = scheduler.map(it -> units(it.cores())).orElse(0L);
        long cardsByCores = cores % 100 == 0 ? cores / 100 : 0;
        if (cardsByCores > 0 && count.units() % cardsByCores == 0) {
            return count.units() / cardsByCores;
        }
        if (scheduler.filter(it -> count.units() % it.defaultSplit() == 0).isPresent()) {
            assumptions.add(scheduler.get().name() + " offers each card "
                    + scheduler.get().defaultSplit() + " times");
            return scheduler.get().defaultSplit();
        }
        if (scheduler.isPresent()
                || resource.endsWith(GpuResources.SHARED)
                || (resource.equals(GpuResources.GPU) && (labels.saysShared() || count.isTooManyForCards()))) {
            throw new BadInputException(
                    "The node " + Texts.excerpt(node) + " shares its GPUs, and nothing says how many its "
                            + count.units() + " of " + GpuResources.spelled(resource)
                            + " are. Give it GPU Feature Discovery's labels, and give"
                            + " kube-state-metrics --metric-labels-allowlist=nodes=[*]; or say so in a resource map (Meter.Builder.resources).");
        }
        assumptions.add("no unit of " + GpuResources.spelled(resource) + " is a replica");
        return 1;
    }

    /** HAMi's resource has the same name as the device plugin's, so other evidence of HAMi is needed. */
    Optional<Schedulers.VirtualGpus> schedulerOf(String resource) {
        return Schedulers.VIRTUAL_GPUS.stream()
                .filter(it -> it.cards().equals(resource) && (hasHami || !resource.equals(GpuResources.GPU)))
                .findFirst();
    }

    /** Whether a pod may have a grant that this source does not show. */
    boolean mayHideGrants() {
        return settings.kind() == Lifecycles.Kind.SERIES;
    }

    boolean isDevice(String resource) {
        return settings.site().isDevice(resource);
    }

    long units(String resource) {
        return facts.capacity().getOrDefault(resource, 0L);
    }

    private long countCards() {
        if (!knownCards.isEmpty()) {
            return knownCards.size();
        }
        long whole = 0;
        long wholeOfOtherMake = 0;
        long cardsOfOtherPlugins = 0;
        double divided = 0;
        boolean isSingle = false;
        for (Map.Entry<String, Offer> entry : offers.entrySet()) {
            String resource = entry.getKey();
            Offer offer = entry.getValue();
            long devices = (units(resource) + offer.replicas() - 1) / offer.replicas();
            if (offer.profile() != null) {
                boolean areAlike = GpuResources.profileOf(resource).isEmpty();
                isSingle |= areAlike;
                divided += (double) devices * room(offer.profile(), areAlike) * computeShare(resource, offer.profile());
            } else if (others.overlapsOthers(resource)) {
                wholeOfOtherMake = Math.max(wholeOfOtherMake, devices);
            } else if (offer.replicas() > 1 && !GpuResources.unshared(resource).equals(GpuResources.GPU)) {
                // Another plugin's fractions are of the same physical cards, so they are not added.
                cardsOfOtherPlugins = Math.max(cardsOfOtherPlugins, devices);
            } else {
                whole += devices;
            }
        }
        long offered = Math.max(cardsOfOtherPlugins, whole + wholeOfOtherMake + (long) Math.ceil(divided - 1e-9));
        if (listedCards() > 0 && (!isSingle || seen.cards() == 0)) {
            return divided > 0 ? listedCards() : Math.max(listedCards(), offered);
        }
        if (divided > 0 && !isSingle && seen.cards() == 0) {
            assumptions.add("its MIG instances fill as few cards as they can");
        }
        return Math.max(facts.capacity().isEmpty() || others.cardLimit > 0 ? 0 : seen.cards(), offered);
    }

    private static double computeShare(String resource, MigProfile profile) {
        return (double) GpuResources.computeInstanceOf(resource).orElse(profile.computeSlices())
                / profile.computeSlices();
    }

    /** How much of a card an instance uses up. If all instances are alike, this includes the slices left over. */
    private double room(MigProfile profile, boolean areAlike) {
        MigShares.Size size = settings.migShares().of(model, profile.toString()).orElseThrow();
        int parts = size.share().parts();
        Optional<MigPlacement> placement =
                model.flatMap(CardModel::migGeometry).flatMap(it -> it.placement(size.profile()));
        int perCard = placement.map(it -> it.starts().size()).orElse(Share.PARTS_PER_CARD / parts);
        return areAlike ? 1.0 / perCard : (double) parts / Share.PARTS_PER_CARD;
    }

    /** How many cards the node offers beyond its labels' count, which covers one model only. */
    int cardsOfOtherModels() {
        boolean isLabelled = labels.count() > 0 && labels.count() == listedCards() && knownCards.isEmpty();
        return isLabelled && seen.cards() < cards ? cards - (int) labels.count() : 0;
    }

    /** Whether each unit of {@code nvidia.com/gpu} is a whole card, so that no pod can have been given less. */
    boolean offersWholeCards() {
        return !hasHami && new Offer(null, 1).equals(offers.get(GpuResources.GPU));
    }

    /** Whether pods get this node's cards through requests, so that the records list every holder. */
    boolean offersGpus() {
        return !facts.capacity().isEmpty() || !knownCards.isEmpty();
    }

    boolean offersAll(List<String> resources) {
        return facts.capacity().keySet().containsAll(resources);
    }

    /** Whether a card that the exporter shows as free, or with one holder, may have more holders. */
    boolean hidesHolders() {
        if (hidesHolders == null) {
            hidesHolders = mayShareCards();
        }
        return hidesHolders;
    }

    private boolean mayShareCards() {
        return hasVirtualGpus()
                || !knownCards.isEmpty()
                || offerOf(GpuResources.GPU)
                        .filter(offer -> offer.replicas() > 1)
                        .isPresent()
                || offers.values().stream().anyMatch(offer -> offer.replicas() > 1)
                || resources()
                        .anyMatch(it -> !offers.containsKey(it) && GpuResources.namesAGpu(it) && !isOfWholeDevices(it));
    }

    /** Whether the node offers no more units of a resource than its exporter shows devices. */
    boolean isOfWholeDevices(String resource) {
        int instances = seen.instances().values().stream().reduce(0, Integer::sum);
        return seen.cards() > 0 && units(resource) <= seen.wholeCards() + instances;
    }

    /** The exporter does not name the pods of virtual GPUs. */
    boolean hasVirtualGpus() {
        return hasHami || resources().anyMatch(it -> schedulerOf(it).isPresent());
    }

    /** For a resource that the node does not offer, the answer comes from the resource map or the labels alone. */
    Optional<Offer> offerOf(String resource) {
        if (facts.capacity().containsKey(resource)) {
            return Optional.ofNullable(offers.get(resource));
        }
        return declaredOffer(resource)
                .or(() ->
                        others.includes(resource) ? others.offerOf(resource, model, new HashSet<>()) : Optional.empty())
                .or(() -> GpuResources.profileOf(resource)
                        .map(profile ->
                                new Offer(profile, Math.max(1, labels.replicas(GpuResources.unshared(resource))))))
                .or(() -> Optional.of(new Offer(labels.profile().orElse(null), Math.max(1, labels.replicas())))
                        .filter(it -> GpuResources.isDevice(resource)));
    }

    /** How many replicas a device with this profile has. It is 1 unless all such devices are shared. */
    long replicasOf(@Nullable MigProfile profile) {
        return (offers.isEmpty() ? declaredOffer(GpuResources.GPU).stream() : offers.values().stream())
                .filter(offer -> !hasVirtualGpus()
                        && Objects.equals(
                                offer.profile() == null ? null : MigProfiles.canonical(model, offer.profile()),
                                profile))
                .mapToLong(Offer::replicas)
                .min()
                .orElse(1);
    }

    /** A card's memory in the unit of a resource that counts the whole node's memory, or 0 if it is not known. */
    long memoryPerCard(String resource) {
        return cards == 0 ? 0 : units(resource) / cards;
    }

    /** A card's memory as its scheduler registered it, or 0. */
    long registeredMemoryOf(@Nullable String card) {
        return registered(card).map(NodeFacts.KnownCard::memory).orElse(0L);
    }

    private Optional<NodeFacts.KnownCard> registered(@Nullable String card) {
        return knownCards.stream()
                .filter(it -> it.memory() > 0 && (card == null || it.id().equals(card)))
                .findFirst();
    }

    /** A card's physical memory, or 0 if it is not known. HAMi lists more when it oversells, so the smaller is used. */
    long mebibytesOf(@Nullable String card) {
        boolean isLabelled = registered(card)
                .flatMap(NodeFacts.KnownCard::model)
                .map(it -> it.equals(labels.model().orElse(it)))
                .orElse(true);
        return LongStream.of(hasHami ? registeredMemoryOf(card) : 0, isLabelled ? labels.mebibytes() : 0)
                .filter(it -> it > 0)
                .min()
                .orElse(0);
    }
}
