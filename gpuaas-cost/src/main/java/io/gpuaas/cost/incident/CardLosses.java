package io.gpuaas.cost.incident;

import io.gpuaas.allocation.ledger.Holding;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.model.document.Choices;
import io.gpuaas.model.party.Owner;
import io.gpuaas.model.time.Window;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;

/** Calculates the allocated time that card faults wasted. Each moment of each holder counts once. */
final class CardLosses {
    /** A holder that keeps a faulty card for longer is assumed to have recovered. */
    private static final Duration MAX_LOSS_PER_FAULT = Duration.ofHours(1);

    private static final List<String> NAMING_LABELS = List.of("team", "namespace", "pod", "hpc_job", "job");

    private final LossPricing pricing;
    private final Map<String, List<Holding>> holdings = new HashMap<>();
    private final Map<String, NavigableSet<Instant>> faults = new HashMap<>();
    private final Map<List<Object>, Instant> countedUntil = new HashMap<>();

    CardLosses(LossPricing pricing, Set<String> cards) {
        this.pricing = pricing;
        pricing.ledger
                .by("card")
                .keySet()
                .forEach(key -> key.get("card")
                        .filter(cards::contains)
                        .ifPresent(card -> holdings.put(card, new ArrayList<>())));
        if (holdings.isEmpty()) {
            return;
        }
        pricing.ledger
                .where("card", holdings.keySet().toArray(String[]::new))
                .holdings()
                .forEach(it -> it.card().id().map(holdings::get).ifPresent(own -> own.add(it)));
        holdings.values()
                .forEach(own -> own.sort(Comparator.comparing(it -> it.window().start())));
    }

    /** A card's groups of events must be passed in order of time. Get the incident once all losses are priced. */
    Supplier<Incident> of(Optional<String> card, EventGroup group) {
        FaultEvent first = group.events().get(0);
        String subject = card.orElse(first.source() + " " + first.busId());
        ImmutableIncident.Builder incident = group.incidentOf(subject, "");
        if (!group.kind().isHardware() || group.kind() == Incident.Kind.NVSWITCH) {
            return incident::build;
        }
        List<Holding> own = card.map(holdings::get).orElse(null);
        if (own == null) {
            pricing.unknown.add(subject);
            return incident::build;
        }
        Map<Owner, List<Window>> lost = new LinkedHashMap<>();
        group.events().stream().filter(it -> it.kind().isHardware()).forEach(event -> count(subject, own, event, lost));
        List<Ledger> parts = new ArrayList<>();
        lost.forEach((owner, times) -> times.forEach(time -> {
            Map<String, String> whose = new TreeMap<>(Map.of("card", subject));
            NAMING_LABELS.forEach(label -> owner.label(label).ifPresent(value -> whose.put(label, value)));
            parts.add(pricing.during(time, whose));
            incident.addCredits(LossPricing.credit(Choices.nameOf(group.kind()) + " of " + subject, time, whose));
        }));
        parts.forEach(pricing::askFor);
        return () -> pricing.price(parts, incident).build();
    }

    private void count(String card, List<Holding> own, FaultEvent event, Map<Owner, List<Window>> lost) {
        // Holders before the window are unknown, so use those at the window's start.
        Instant time =
                Collections.max(List.of(event.time(), pricing.ledger.window().start()));
        List<Owner> holders = own.stream()
                .filter(it -> LossPricing.holdsAt(it, time))
                .map(Holding::owner)
                .distinct()
                .toList();
        if (event.kind() == Incident.Kind.CONTAINED_MEMORY_ERROR && holders.size() > 1) {
            // A contained error harms only one holder, and the ledger does not say which.
            pricing.unknown.add(card);
            return;
        }
        faults.computeIfAbsent(card, it -> new TreeSet<>()).add(event.time());
        for (Owner owner : holders) {
            Instant from = Collections.max(List.of(time, countedUntil.getOrDefault(List.of(card, owner), time)));
            Instant to = Collections.min(List.of(event.time().plus(MAX_LOSS_PER_FAULT), releaseTime(own, owner, time)));
            if (from.isBefore(to)) {
                countedUntil.put(List.of(card, owner), to);
                List<Window> times = lost.computeIfAbsent(owner, it -> new ArrayList<>());
                boolean goesOn =
                        !times.isEmpty() && times.get(times.size() - 1).end().equals(from);
                times.add(Window.of(goesOn ? times.remove(times.size() - 1).start() : from, to));
            }
        }
    }

    private static Instant releaseTime(List<Holding> inOrder, Owner owner, Instant since) {
        Instant end = since;
        for (Holding holding : inOrder) {
            end = holding.owner().equals(owner) && LossPricing.holdsAt(holding, end)
                    ? holding.window().end()
                    : end;
        }
        return end;
    }

    /** The card that failed near this time while one of these holdings had it. */
    Optional<String> culprit(List<Holding> held, Instant about) {
        Instant start = pricing.ledger.window().start();
        return held.stream()
                .flatMap(holding -> holding
                        .card()
                        .id()
                        .filter(card -> faults
                                .getOrDefault(card, Collections.emptyNavigableSet())
                                .subSet(about.minus(EventGroup.MAX_GAP), true, about.plus(EventGroup.MAX_GAP), true)
                                .stream()
                                .anyMatch(time -> LossPricing.holdsAt(holding, time.isBefore(start) ? start : time)))
                        .stream())
                .min(Comparator.naturalOrder());
    }
}
