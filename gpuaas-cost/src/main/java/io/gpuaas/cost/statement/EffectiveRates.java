package io.gpuaas.cost.statement;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.rate.NodePool;
import io.gpuaas.cost.rate.NodePools;
import io.gpuaas.cost.rate.PurchaseOption;
import io.gpuaas.cost.rate.Rate;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.metrics.dialect.MigProfiles;
import io.gpuaas.model.document.Choices;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Window;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Looks up rates for one window, with dates in the window's time zone, and records which prices were missing. */
final class EffectiveRates {
    /** What a rate applies to. The scope is a pool's name, a purchase option, or empty. */
    private record Priced(Optional<CardModel> model, Optional<MigProfile> profile, Optional<?> scope) {}

    private final RateCard card;
    private final Window window;
    private final Map<Priced, NavigableMap<Instant, Rate>> histories = new HashMap<>();
    private final NavigableSet<Instant> changes = new TreeSet<>();
    private final SortedSet<String> unpriced = new TreeSet<>();
    private final SortedSet<String> defaulted = new TreeSet<>();
    private final Set<List<Object>> heldProfiles = new HashSet<>();
    private final NodePools pools;
    private final Set<String> usedPools = new HashSet<>();
    private boolean hasUnknownNode;
    private final SortedSet<String> plainlyPriced = new TreeSet<>();

    EffectiveRates(RateCard card, Ledger ledger) {
        this.card = card;
        this.window = ledger.window();
        this.pools = new NodePools(card, ledger::nodeLabels);
        pools.changes().forEach(time -> changes.add(Instant.ofEpochMilli(time)));
        for (Rate rate : card.rates()) {
            Instant start = rate.start(window.zone()).orElse(Instant.MIN);
            changes.add(start);
            Rate other = histories
                    .computeIfAbsent(
                            new Priced(
                                    rate.model(),
                                    rate.profile().map(it -> MigProfiles.canonical(rate.model(), it)),
                                    rate.pool().isPresent() ? rate.pool() : rate.option()),
                            key -> new TreeMap<>())
                    .put(start, rate);
            if (other != null && !other.perHour().equals(rate.perHour())) {
                throw new BadInputException("The rate card has two prices from one moment in " + window.zone() + ": "
                        + other + " and " + rate);
            }
        }
    }

    /** The window, cut wherever a rate begins or a node changes its pool. */
    List<Window> periods() {
        return periodsOf(window);
    }

    /** When the prices that apply at this time took effect. */
    Instant lastChange(Instant time) {
        return Objects.requireNonNullElse(changes.floor(time), Instant.MIN);
    }

    List<Window> periodsOf(Window window) {
        List<Window> periods = new ArrayList<>();
        Instant start = window.start();
        for (Instant change : changes.subSet(window.start(), false, window.end(), false)) {
            periods.add(Window.of(start, change));
            start = change;
        }
        periods.add(Window.of(start, window.end()));
        return periods;
    }

    boolean hasPools() {
        return !card.pools().isEmpty();
    }

    Optional<NodePool> poolOf(String cluster, String node, Instant time) {
        Optional<NodePool> pool = hasPools() ? pools.poolOf(cluster, node, time.toEpochMilli()) : Optional.empty();
        pool.ifPresent(it -> usedPools.add(it.name()));
        hasUnknownNode |= pool.isEmpty() && node.isEmpty();
        return pool;
    }

    /** The scopes to search for a rate, most specific first. */
    private static Stream<Optional<?>> scopesOf(Optional<NodePool> pool) {
        return Stream.<Optional<?>>of(
                        pool.map(NodePool::name),
                        Optional.of(pool.map(NodePool::option).orElse(PurchaseOption.ON_DEMAND)))
                .filter(Optional::isPresent);
    }

    /** What some time is charged as. Empty if it has no price. */
    Optional<PricedItem> item(
            Optional<CardModel> model, Optional<MigProfile> profile, Optional<NodePool> pool, Instant time) {
        return profile.flatMap(it -> ofInstance(model, it, pool, time))
                .or(() -> ofCard(model, pool, time))
                .map(rate -> new PricedItem(model, profile, pool, rate));
    }

    /** The price of a card-hour. If there is none, {@link #requireAllPriced} throws later. */
    Optional<Rate> ofCard(Optional<CardModel> model, Optional<NodePool> pool, Instant time) {
        Priced priced = new Priced(model, Optional.empty(), Optional.empty());
        Optional<Rate> scoped = scopesOf(pool)
                .flatMap(scope -> Stream.of(model, Optional.<CardModel>empty())
                        .map(it -> new Priced(it, Optional.empty(), scope)))
                .flatMap(it -> at(it, time).stream())
                .findFirst();
        if (scoped.isEmpty()) {
            pool.filter(it -> it.option() != PurchaseOption.ON_DEMAND)
                    .ifPresent(it -> plainlyPriced.add(
                            Texts.excerpt(model.map(CardModel::name).orElse("cards") + " in " + it)));
        }
        Optional<Rate> own = scoped.or(() -> model.flatMap(named -> at(priced, time)));
        if (own.isPresent()) {
            return own;
        }
        Optional<Rate> fallback = at(new Priced(Optional.empty(), Optional.empty(), Optional.empty()), time);
        NavigableMap<Instant, Rate> later = model.isPresent() ? histories.get(priced) : null;
        (fallback.isPresent() ? defaulted : unpriced)
                .add(model.map(named -> "'" + Texts.excerpt(named.name()) + "'").orElse("cards with no modelName label")
                        + (later == null ? "" : " before " + later.firstKey()));
        return fallback;
    }

    /** The price of an instance-hour, if the profile has one. A profile with a suffix such as +me falls back to the plain one. */
    private Optional<Rate> ofInstance(
            Optional<CardModel> model, MigProfile held, Optional<NodePool> pool, Instant time) {
        MigProfile profile = MigProfiles.canonical(model, held);
        heldProfiles.add(List.of(model, profile.withoutSuffix()));
        Optional<Rate> rate = Stream.concat(scopesOf(pool), Stream.of(Optional.empty()))
                .flatMap(scope -> Stream.of(profile, profile.withoutSuffix())
                        .map(it -> new Priced(model, Optional.of(it), scope)))
                .flatMap(it -> at(it, time).stream())
                .findFirst();
        rate.filter(it -> it.pool().isEmpty() && it.option().isEmpty())
                .flatMap(it -> pool)
                .ifPresent(it -> plainlyPriced.add(Texts.excerpt(profile + " in " + it)));
        return rate;
    }

    private Optional<Rate> at(Priced priced, Instant time) {
        return Optional.ofNullable(histories.get(priced))
                .map(history -> history.floorEntry(time))
                .map(Map.Entry::getValue);
    }

    void requireAllPriced() {
        if (!unpriced.isEmpty()) {
            throw new BadInputException("The rate card has no price for " + String.join(", ", unpriced)
                    + ". Add a rate for each model, with no profile, or a default. It lists: "
                    + Texts.some(listedModels()) + ".");
        }
    }

    private SortedSet<String> listedModels() {
        SortedSet<String> names = new TreeSet<>();
        histories.keySet().forEach(it -> it.model().ifPresent(model -> names.add(Texts.excerpt(model.name()))));
        return names;
    }

    /** Takes all the statement's charges, including unallocated and unobserved time. */
    List<Finding> findings(List<Charge> charges) {
        List<Charge> plain = charges.stream()
                .filter(it -> it.rate().pool().isEmpty() && it.rate().option().isEmpty())
                .toList();
        List<Finding> findings = new ArrayList<>();
        // If the rate card lists no models, using the default is intended.
        if (!defaulted.isEmpty() && !listedModels().isEmpty()) {
            findings.add(FindingCosts.ofCharges(
                    Finding.of(
                            Finding.Code.DEFAULT_RATE,
                            "The rate card's default priced " + Texts.some(defaulted) + ".",
                            "If that is not meant, add a rate, or correct the name of one."),
                    plain.stream().filter(it -> it.rate().model().isEmpty()),
                    card.currency()));
        }
        if (!plainlyPriced.isEmpty()) {
            findings.add(FindingCosts.ofCharges(
                    Finding.of(
                            Finding.Code.DEFAULT_RATE,
                            "No rate is for the pool or option of " + Texts.some(plainlyPriced)
                                    + ", so the plain rate priced them.",
                            "Add a rate with that pool or option."),
                    plain.stream()
                            .filter(it -> it.pool()
                                    .filter(pool -> pool.option() != PurchaseOption.ON_DEMAND
                                            || it.rate().profile().isPresent())
                                    .isPresent()),
                    card.currency()));
        }
        List<String> empty = card.pools().stream()
                .filter(pool -> !usedPools.contains(pool.name()))
                .map(NodePool::toString)
                .toList();
        if (!empty.isEmpty()) {
            findings.add(
                    Finding.of(
                            Finding.Code.UNMATCHED_RULE,
                            "No card is in these pools: " + Texts.some(empty) + ".",
                            "Check their nodes, clusters and labels against a statement by cluster and node. Cards in no pool are priced on demand."));
        }
        List<String> unbought = card.rates().stream()
                .flatMap(rate -> rate.option().stream())
                .filter(option -> option != PurchaseOption.ON_DEMAND
                        && card.pools().stream().noneMatch(pool -> pool.option() == option))
                .distinct()
                .map(Choices::nameOf)
                .toList();
        if (!unbought.isEmpty()) {
            findings.add(Finding.of(
                    Finding.Code.UNMATCHED_RULE,
                    "No pool is " + String.join(" or ", unbought) + ", so those rates priced nothing.",
                    "List the nodes that were bought so under pools, in a YAML rate card."));
        }
        if (hasUnknownNode
                && card.pools().stream()
                        .anyMatch(pool ->
                                !pool.nodes().isEmpty() || !pool.labels().isEmpty())) {
            findings.add(Finding.of(
                    Finding.Code.UNMATCHED_RULE,
                    "Some time is on no known node, so it is in no pool, and is priced on demand.",
                    "Name nodes at the source, or pick pools by cluster."));
        }
        List<String> misfits = card.rates().stream()
                .filter(this::fitsNoInstance)
                .map(Rate::toString)
                .toList();
        if (!misfits.isEmpty()) {
            findings.add(Finding.of(
                    Finding.Code.UNKNOWN_PROFILE,
                    "These rates are for a profile that their model is not known to offer, and priced nothing: "
                            + Texts.some(misfits) + ".",
                    "Check the profile's name. Instances with no price of their own pay their share of the card."));
        }
        return findings;
    }

    private boolean fitsNoInstance(Rate rate) {
        return rate.profile()
                .map(profile -> MigProfiles.canonical(rate.model(), profile))
                .filter(profile -> !heldProfiles.contains(List.of(rate.model(), profile.withoutSuffix())))
                .flatMap(profile -> rate.model()
                        .flatMap(CardModel::migGeometry)
                        .filter(geometry -> geometry.placement(profile).isEmpty()))
                .isPresent();
    }
}
