package io.gpuaas.cost.statement;

import io.gpuaas.cost.rate.Rate;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.internal.Texts;
import io.gpuaas.model.time.Window;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** A rate card as it applies to one window: its dates set in the window's zone, and a note of what it lacked. */
final class Tariff {
    private record Priced(Optional<CardModel> model, Optional<MigProfile> profile) {}

    private static final Priced ANY_MODEL = new Priced(Optional.empty(), Optional.empty());

    private final RateCard card;
    private final Window window;
    private final Map<Priced, NavigableMap<Instant, Rate>> histories = new HashMap<>();
    private final NavigableSet<Instant> changes = new TreeSet<>();
    private final SortedSet<String> unpriced = new TreeSet<>();
    private final SortedSet<String> defaulted = new TreeSet<>();
    private final Set<Priced> heldProfiles = new HashSet<>();

    Tariff(RateCard card, Window window) {
        this.card = card;
        this.window = window;
        for (Rate rate : card.rates()) {
            Instant start = rate.start(window.zone()).orElse(Instant.MIN);
            changes.add(start);
            Rate other = histories
                    .computeIfAbsent(new Priced(rate.model(), rate.profile()), key -> new TreeMap<>())
                    .put(start, rate);
            if (other != null && !other.perHour().equals(rate.perHour())) {
                throw new BadInputException("The rate card has two prices from one moment in " + window.zone() + ": "
                        + other + " and " + rate);
            }
        }
    }

    /** The window, cut wherever a rate begins. */
    List<Window> periods() {
        List<Window> periods = new ArrayList<>();
        Instant start = window.start();
        for (Instant change : changes.subSet(window.start(), false, window.end(), false)) {
            periods.add(Window.of(start, change));
            start = change;
        }
        periods.add(Window.of(start, window.end()));
        return periods;
    }

    /** The price of a card-hour. If there is none, {@link #requireAllPriced} will say so. */
    Optional<Rate> ofCard(Optional<CardModel> model, Instant time) {
        Priced priced = new Priced(model, Optional.empty());
        Optional<Rate> own = model.flatMap(named -> at(priced, time));
        if (own.isPresent()) {
            return own;
        }
        Optional<Rate> fallback = at(ANY_MODEL, time);
        NavigableMap<Instant, Rate> later = model.isPresent() ? histories.get(priced) : null;
        (fallback.isPresent() ? defaulted : unpriced)
                .add(model.map(named -> "'" + Texts.excerpt(named.name()) + "'").orElse("cards with no modelName label")
                        + (later == null ? "" : " before " + later.firstKey()));
        return fallback;
    }

    /** The price of an instance-hour, if the profile has its own. A suffix such as +me need not be priced apart. */
    Optional<Rate> ofInstance(Optional<CardModel> model, MigProfile profile, Instant time) {
        Priced plain = new Priced(model, Optional.of(profile.withoutSuffix()));
        heldProfiles.add(plain);
        return at(new Priced(model, Optional.of(profile)), time).or(() -> at(plain, time));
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

    List<Finding> findings() {
        List<Finding> findings = new ArrayList<>();
        // On a card with nothing but a default, the default is the point.
        if (!defaulted.isEmpty() && !listedModels().isEmpty()) {
            findings.add(Finding.of(
                    Finding.Code.DEFAULT_RATE,
                    "The rate card's default priced " + Texts.some(defaulted) + ".",
                    "If that is not meant, add a rate, or correct the name of one."));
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
                .filter(profile ->
                        !heldProfiles.contains(new Priced(rate.model(), Optional.of(profile.withoutSuffix()))))
                .flatMap(profile -> rate.model()
                        .flatMap(CardModel::migGeometry)
                        .filter(geometry -> geometry.placement(profile).isEmpty()))
                .isPresent();
    }
}
