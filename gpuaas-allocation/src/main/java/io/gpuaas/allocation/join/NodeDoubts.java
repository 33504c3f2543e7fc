package io.gpuaas.allocation.join;

import io.gpuaas.allocation.lifecycle.Demand;
import io.gpuaas.allocation.lifecycle.Tenure;
import io.gpuaas.allocation.lifecycle.Unit;
import io.gpuaas.allocation.store.Doubts;
import io.gpuaas.allocation.store.Span;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.internal.Texts;
import io.gpuaas.model.quantity.Share;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Notes what was unsure on one node. A case that runs through several changes of the node is noted once. */
final class NodeDoubts {
    private record Case(Finding.Code code, Card card, String subject, String who) {}

    private final NodeView view;
    private final Join.Settings settings;
    private final Doubts doubts;
    private final Map<Case, Span> open = new LinkedHashMap<>();

    NodeDoubts(NodeView view, Join.Settings settings, Doubts doubts) {
        this.view = view;
        this.settings = settings;
        this.doubts = doubts;
    }

    void ofSampledHolder(Sampled row, Stake stake, Card anyCard, Span span) {
        boolean isJob = row.labels().get("pod") == null;
        if (isJob ? settings.hasJobs() : view.presenceAt(span.start()) == NodeView.Presence.SEEN) {
            disagree("it names a holder that has no record", row.holder(), anyCard, span);
        }
        if (!row.seat().deviceShare().equals(Share.WHOLE)
                && stake.asked == row.seat().share().parts()
                && !view.isListedAt(span.start())) {
            note(Finding.Code.SHARED_CARD, row.seat().card(), "", "", span);
        }
    }

    void ofOverruledRow(Sampled row, Tenure record, Card anyCard, Span span) {
        disagree(
                record.held().contains(span.start())
                        ? "it names a holder on other devices than it was given"
                        : "it names a holder that has ended",
                row.holder(),
                anyCard,
                span);
    }

    void ofSeating(Seating seating, List<Card> oversold, List<Stay> stays, Card anyCard, Span span) {
        long time = span.start();
        oversold.forEach(card -> note(Finding.Code.OVERSOLD, card, "pods' shares", "", span));
        if (view.isListedAt(time)) {
            view.inventoryAt(time)
                    .assumptions
                    .forEach(what -> note(Finding.Code.INVENTORY_ASSUMED, anyCard, what, "", span));
        }
        boolean missesAPod = stays.stream()
                .anyMatch(stay -> !stay.tenure.labels().complete() && Span.anyContains(stay.tenure.unseen(), time));
        if ((missesAPod || view.presenceAt(time) == NodeView.Presence.DARK) && view.mayHaveGpus) {
            note(Finding.Code.LIFECYCLE_GAP, anyCard, "", "", span);
        }
        boolean seesAllCards = seating.unnamedCards() == 0
                && !seating.slots.isEmpty()
                && seating.slots.values().stream()
                        .allMatch(slot -> slot.rows.stream().anyMatch(Sampled::isObserved));
        stays.forEach(stay -> ofStay(stay, seesAllCards, anyCard, span));
    }

    private void ofStay(Stay stay, boolean seesAllCards, Card anyCard, Span span) {
        Demand demand = stay.tenure.demand();
        Sizing sizing = stay.sizing(view.inventoryFor(demand, span.start()));
        sizing.unknown.forEach(what -> note(Finding.Code.NOT_BOOKED, anyCard, what, stay.name, span));
        sizing.assumptions.forEach(what -> note(Finding.Code.INVENTORY_ASSUMED, anyCard, what, stay.name, span));
        for (Unit unit : sizing.units) {
            if (unit.profile() != null
                    && view.mayHaveGpus
                    && settings.migShares()
                            .of(unit.on(anyCard), unit.profile().toString())
                            .assumed()) {
                note(
                        Finding.Code.MIG_GEOMETRY_ASSUMED,
                        anyCard,
                        anyCard.model().map(String::valueOf).orElse("unnamed"),
                        "",
                        span);
            }
        }
        // A node's capacity may be seen a scrape later than its first pod was bound.
        if (view.node.facts().isPresent()
                && !isOffered(sizing, span.start())
                && !isOffered(sizing, span.start() + settings.maxGap())) {
            note(
                    Finding.Code.NODE_WITHOUT_GPUS,
                    anyCard,
                    Texts.excerpt(view.node.name())
                            + (view.mayHaveGpus
                                    ? " (billed, and what they hold counts as capacity)"
                                    : " (not billed, as nothing shows that it has a GPU)"),
                    stay.name,
                    span);
        }
        if (seesAllCards
                && stay.inSight().isEmpty()
                && sizing.units.stream().anyMatch(unit -> unit.isExclusive() && unit.card() == null)
                && !view.inventoryAt(span.start()).isHami()) {
            disagree("it never names a holder that has a record", stay.name, anyCard, span);
            if (!stay.tenure.labels().complete() && stay.tenure.held().end() >= settings.now() - settings.maxGap()) {
                Span recent = span.within(new Span(settings.now() - Stay.SIGHT, Long.MAX_VALUE));
                doubts.note(
                        Finding.Code.PROVISIONAL,
                        anyCard,
                        recent,
                        Texts.duration(Duration.ofMillis(Stay.SIGHT)),
                        stay.name);
            }
        }
    }

    private boolean isOffered(Sizing sizing, long time) {
        return sizing.devices.isEmpty()
                || (view.isListedAt(time) && view.inventoryAt(time).offersAll(sizing.devices));
    }

    private void disagree(String how, String who, Card anyCard, Span span) {
        note(Finding.Code.HOLDERS_DISAGREE, anyCard, how, who, span);
    }

    private void note(Finding.Code code, Card card, String subject, String who, Span span) {
        Case key = new Case(code, card, subject, Texts.excerpt(who));
        Span before = open.get(key);
        boolean carriesOn = before != null && before.end() >= span.start();
        if (before != null && !carriesOn) {
            close(key, before);
        }
        open.put(key, before != null && carriesOn ? before.hull(span) : span);
    }

    void finish() {
        open.forEach(this::close);
    }

    /** An exporter lags a record by up to a scrape, which is no disagreement. */
    private void close(Case key, Span span) {
        if (key.code() != Finding.Code.HOLDERS_DISAGREE || span.length() > settings.maxGap()) {
            doubts.note(key.code(), key.card(), span, key.subject(), key.who());
        }
    }
}
