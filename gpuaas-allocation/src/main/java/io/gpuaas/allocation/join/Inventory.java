package io.gpuaas.allocation.join;

import io.gpuaas.allocation.lifecycle.GpuLabels;
import io.gpuaas.allocation.lifecycle.NodeFacts;
import io.gpuaas.allocation.lifecycle.NodeHistory;
import io.gpuaas.allocation.lifecycle.Resources;
import io.gpuaas.allocation.lifecycle.Unit;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigPlacement;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.internal.Texts;
import io.gpuaas.model.quantity.Share;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A node's physical cards, and what one unit of each resource that it offers is. */
final class Inventory {
    /** HAMi offers each card this many times unless it is told otherwise. */
    private static final int USUAL_HAMI_SPLIT = 10;

    private static final int MOST_CARDS = 4096;

    /** One unit is one of so many replicas of a card, or of a MIG instance. */
    record Offer(@Nullable MigProfile profile, long replicas) {}

    final Optional<CardModel> model;
    final List<NodeFacts.KnownCard> knownCards;
    final int cards;

    /** What the labels left open, and what was taken instead. */
    final SortedSet<String> assumptions = new TreeSet<>();

    private final NodeFacts facts;
    private final GpuLabels labels;
    private final Hardware seen;
    private final Card anyCard;
    private final MigShares migShares;
    private final Map<String, Offer> offers = new TreeMap<>();
    private boolean isHami;

    Inventory(NodeHistory node, NodeFacts facts, Hardware seen, boolean hasHamiPods, MigShares migShares) {
        this.facts = facts;
        this.labels = new GpuLabels(facts.labels());
        this.seen = seen;
        this.migShares = migShares;
        this.knownCards = facts.cards();
        this.isHami = labels.replicas() <= 1 && (facts.hasHami() || hasHamiPods);
        this.model = seen.model()
                .or(labels::model)
                .or(() -> knownCards.stream()
                        .flatMap(card -> card.model().stream())
                        .findFirst());
        this.anyCard = node.anyCard(model);
        for (String resource : new TreeSet<>(facts.capacity().keySet())) {
            if (Resources.isDevice(resource)) {
                Offer offer = Resources.profileOf(resource)
                        .map(profile -> migOffer(resource, profile))
                        .orElseGet(() -> gpuOffer(resource));
                offers.put(resource, offer);
                // This refuses a profile whose share is not known.
                migShares.partsOf(Unit.ofAnyCard(offer.profile(), Share.WHOLE), anyCard);
            }
        }
        long counted = countCards();
        if (counted > MOST_CARDS) {
            throw new BadInputException("The node " + Texts.excerpt(node.name()) + " comes to " + counted
                    + " cards, which is over the limit of " + MOST_CARDS);
        }
        this.cards = (int) counted;
    }

    private Offer migOffer(String resource, MigProfile profile) {
        String plain = Resources.unshared(resource);
        long replicas = isBesideRenamed(resource) ? 1 : labels.replicas(plain);
        return new Offer(
                profile,
                replicas(
                        resource,
                        replicas,
                        labels.count(plain),
                        seen.instances().getOrDefault(profile, 0)));
    }

    private Offer gpuOffer(String resource) {
        boolean isMixed = facts.capacity().keySet().stream()
                .anyMatch(name -> Resources.profileOf(name).isPresent());
        Optional<MigProfile> profile = labels.profile();
        long listed = isMixed ? 0 : knownCards.isEmpty() ? labels.count() : knownCards.size();
        if (profile.isEmpty()
                && !isMixed
                && seen.wholeCards() == 0
                && seen.instances().size() == 1
                && units(resource) > seen.cards()) {
            profile = seen.instances().keySet().stream().findFirst();
            listed = 0;
        }
        long shown = profile.map(it -> seen.instances().getOrDefault(it, 0))
                .orElse(isMixed ? seen.wholeCards() : seen.cards());
        // The device plugin labels every replica, so a node that offers more than its label says is HAMi's.
        if (!isHami && labels.replicas() == 1 && listed > 0 && units(resource) > listed) {
            isHami = true;
            assumptions.add("a node that offers more GPUs than its labels count runs HAMi");
        } else if (!isHami
                && listed > 0
                && !isBesideRenamed(resource)
                && units(resource) < listed * Math.max(1, labels.replicas())) {
            assumptions.add("its labels are right, though it offers fewer GPUs than they count");
        }
        return new Offer(
                profile.orElse(null),
                isBesideRenamed(resource) ? 1 : replicas(resource, isHami ? 0 : labels.replicas(), listed, shown));
    }

    /** Where only some devices are shared and renamed, the plain name is of the others. */
    private boolean isBesideRenamed(String resource) {
        return facts.capacity().containsKey(resource + Resources.SHARED);
    }

    /** The devices are those that the node {@code listed}, or else that the exporter has {@code shown}; 0 is unknown. */
    private long replicas(String resource, long labelled, long listed, long shown) {
        long units = units(resource);
        if (labelled > 0 || listed > 0) {
            return labelled > 0 ? labelled : (units + listed - 1) / listed;
        }
        if (shown > 0 && units % shown == 0) {
            if (units > shown) {
                assumptions.add(units + " of " + Resources.spelled(resource) + " are the exporter's "
                        + Texts.count(shown, "device") + ", each offered " + units / shown + " times");
            }
            return units / shown;
        }
        if (isHami && units % USUAL_HAMI_SPLIT == 0) {
            assumptions.add("HAMi offers each card " + USUAL_HAMI_SPLIT + " times");
            return USUAL_HAMI_SPLIT;
        }
        if (isHami || resource.endsWith(Resources.SHARED) || (labels.saysShared() && resource.equals(Resources.GPU))) {
            throw new BadInputException(
                    "The node " + Texts.excerpt(anyCard.node().orElse("")) + " shares its GPUs, and nothing says"
                            + " how many its " + units + " of " + Resources.spelled(resource)
                            + " are. Give it GPU Feature Discovery's labels, and give"
                            + " kube-state-metrics --metric-labels-allowlist=nodes=[*].");
        }
        assumptions.add("no unit of " + Resources.spelled(resource) + " is a replica");
        return 1;
    }

    private long units(String resource) {
        return facts.capacity().getOrDefault(resource, 0L);
    }

    private long countCards() {
        boolean isSingle = offers.entrySet().stream()
                .anyMatch(it -> it.getValue().profile() != null
                        && Resources.profileOf(it.getKey()).isEmpty());
        if (!knownCards.isEmpty()) {
            return knownCards.size();
        }
        if (labels.count() > 0 && labels.profile().isEmpty() && (!isSingle || seen.cards() == 0)) {
            return labels.count();
        }
        long whole = 0;
        double divided = 0;
        for (Map.Entry<String, Offer> entry : offers.entrySet()) {
            Offer offer = entry.getValue();
            long devices = (units(entry.getKey()) + offer.replicas() - 1) / offer.replicas();
            if (offer.profile() == null) {
                whole += devices;
            } else {
                divided += (double) devices * room(offer.profile(), isSingle);
            }
        }
        if (divided > 0 && !isSingle && seen.cards() == 0) {
            assumptions.add("its MIG instances fill as few cards as they can");
        }
        return Math.max(offers.isEmpty() ? 0 : seen.cards(), whole + (long) Math.ceil(divided - 1e-9));
    }

    /** How much of a card an instance uses up. Where all are alike, that includes what they leave over. */
    private double room(MigProfile profile, boolean areAlike) {
        int parts = migShares.of(anyCard, profile.toString()).share().parts();
        Optional<MigPlacement> placement = model.flatMap(CardModel::migGeometry).flatMap(it -> it.placement(profile));
        int perCard = placement.map(it -> it.starts().size()).orElse(Share.PARTS_PER_CARD / parts);
        return areAlike ? 1.0 / perCard : (double) parts / Share.PARTS_PER_CARD;
    }

    /** A pod may ask for any profile, also for one that no card has. */
    boolean canSize(Unit unit) {
        try {
            return migShares.partsOf(unit, unit.on(anyCard)) >= 0;
        } catch (BadInputException e) {
            return false;
        }
    }

    /** Whether each unit of {@code nvidia.com/gpu} is a card, so that nothing can have given a pod less. */
    boolean offersWholeCards() {
        return !isHami && new Offer(null, 1).equals(offers.get(Resources.GPU));
    }

    boolean offersGpus() {
        return !offers.isEmpty() || !knownCards.isEmpty();
    }

    boolean offersAll(List<String> devices) {
        return offers.keySet().containsAll(devices);
    }

    /** Whether a card that the exporter shows as free, or with one holder, may have others. */
    boolean hidesHolders() {
        return isHami || !knownCards.isEmpty() || offers.values().stream().anyMatch(offer -> offer.replicas() > 1);
    }

    boolean isHami() {
        return isHami;
    }

    /** For a resource that is not offered, this is what the labels alone say. */
    Offer offerOf(String resource) {
        return Optional.ofNullable(offers.get(resource))
                .orElseGet(() -> Resources.profileOf(resource)
                        .map(profile -> new Offer(profile, Math.max(1, labels.replicas(Resources.unshared(resource)))))
                        .orElseGet(() -> new Offer(labels.profile().orElse(null), Math.max(1, labels.replicas()))));
    }

    /** How many replicas a device of this kind has; 1 unless all are shared. */
    long replicasOf(@Nullable MigProfile profile) {
        return offers.values().stream()
                .filter(offer -> !isHami && Objects.equals(offer.profile(), profile))
                .mapToLong(Offer::replicas)
                .min()
                .orElse(1);
    }

    /** A card's physical memory, or 0 if it is not known. HAMi lists more than that where it oversells memory. */
    long mebibytesOf(@Nullable String card) {
        Optional<NodeFacts.KnownCard> known = knownCards.stream()
                .filter(it -> it.mebibytes() > 0 && (card == null || it.id().equals(card)))
                .findFirst();
        boolean isLabelled = labels.mebibytes() > 0
                && known.flatMap(NodeFacts.KnownCard::model)
                        .map(it -> it.equals(labels.model().orElse(it)))
                        .orElse(true);
        return Stream.concat(
                        known.map(NodeFacts.KnownCard::mebibytes).stream(),
                        isLabelled ? Stream.of(labels.mebibytes()) : Stream.empty())
                .min(Comparator.naturalOrder())
                .orElse(0L);
    }
}
