package io.gpuaas.allocation.meter.join;

import io.gpuaas.allocation.ledger.table.CardTime;
import io.gpuaas.allocation.ledger.table.FindingCollector;
import io.gpuaas.allocation.meter.lifecycle.Lifetime;
import io.gpuaas.allocation.meter.lifecycle.UnsizedResource;
import io.gpuaas.model.finding.Finding.Code;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.quantity.Share;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Span;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** Collects the findings of one node. A case that lasts through several changes on the node is reported once. */
final class NodeFindings {
    /** Activity readings lag their pod, so briefer work with no holder does not prove that pod mapping is off. */
    private static final long MIN_UNMAPPED = Duration.ofMinutes(30).toMillis();

    private record Case(Code code, Card card, String subject, String who) {}

    private record OpenCase(Span span, List<CardTime> times) {}

    private final NodeView view;
    private final LifecycleJoin.Settings settings;
    private final FindingCollector collector;

    /** Whether its exporter is of a kind that names no pod or job. */
    private final boolean knowsNoHolders;

    private final Map<Case, OpenCase> open = new LinkedHashMap<>();

    NodeFindings(NodeView view, LifecycleJoin.Settings settings, boolean knowsNoHolders, FindingCollector collector) {
        this.knowsNoHolders = knowsNoHolders;
        this.view = view;
        this.settings = settings;
        this.collector = collector;
    }

    void ofSampledHolder(SampledRow row, HolderShare share, Card anyCard, Span span) {
        boolean isJob = row.labels().get("pod") == null;
        if (isJob ? settings.hasJobs() : view.presenceAt(span.start()) == NodeView.Presence.SEEN) {
            note(
                    Code.HOLDERS_DISAGREE,
                    "it names a holder that has no record",
                    row.holder(),
                    new CardTime(anyCard, span, share.asked));
        }
        if (!row.cardShare().deviceShare().equals(Share.WHOLE)
                && share.asked == row.cardShare().share().parts()
                && view.replicaAt(span.start(), row.profile()).equals(Share.WHOLE)
                && !view.isListedAt(span.start())) {
            note(Code.SHARED_CARD, "", "", new CardTime(row.card(), span, share.asked));
        }
    }

    void ofOverruledRow(SampledRow row, Lifetime record, Card anyCard, Span span) {
        note(
                Code.HOLDERS_DISAGREE,
                record.held().contains(span.start())
                        ? "it names a holder on other devices than it was given"
                        : "it names a holder that has ended",
                row.holder(),
                new CardTime(anyCard, span, row.cardShare().parts()));
    }

    void ofAssignment(CardAssignment assignment, List<Card> oversold, List<ObservedWorkload> workloads, Span span) {
        Card anyCard = assignment.anyCard;
        long time = span.start();
        CardTime node = new CardTime(anyCard, span, assignment.capacity());
        for (Card card : oversold) {
            long own = oversold.contains(anyCard) ? 0 : Share.PARTS_PER_CARD;
            note(Code.OVERSOLD, "pods' shares", "", card.equals(anyCard) ? node : new CardTime(card, span, own));
        }
        long assumed = 0;
        for (String what : view.isListedAt(time) ? view.inventoryAt(time).assumptions : Set.<String>of()) {
            note(Code.INVENTORY_ASSUMED, what, "", new CardTime(anyCard, span, node.parts() - assumed));
            assumed = node.parts();
        }
        boolean missesAPod = false;
        for (ObservedWorkload workload : workloads) {
            missesAPod |= !workload.lifetime.labels().complete() && Span.anyContains(workload.lifetime.unseen(), time);
        }
        if ((missesAPod || view.presenceAt(time) == NodeView.Presence.UNSEEN) && view.mayHaveGpus) {
            note(Code.LIFECYCLE_GAP, "", "", node);
        }
        for (ObservedWorkload workload : workloads) {
            Sizing sizing = assignment.sizingOf(workload);
            CardTime held = new CardTime(anyCard, span, view.mayHaveGpus ? sizing.parts : 0);
            for (String what : sizing.assumptions) {
                note(Code.INVENTORY_ASSUMED, what, workload.name, assumed > 0 ? none(held) : held);
            }
            ofWorkload(workload, sizing, assignment.cards.isEmpty(), held);
            if (!knowsNoHolders
                    && workload.nearby().isEmpty()
                    && assignment.observesAllCards()
                    && !assignment.hasCardOfSeveralPods()) {
                ofUnnamed(workload, sizing, held);
            }
        }
    }

    /** Reports why time was written as unobserved although the node was visible. */
    void ofUnknownHolders(CardAssignment assignment, Map<Card, Long> unobserved, boolean namesNoHolders, Span span) {
        if (unobserved.isEmpty() && assignment.unsized.all.isEmpty()) {
            return;
        }
        Card anyCard = assignment.anyCard;
        List<CardTime> times = new ArrayList<>();
        unobserved.forEach((card, parts) -> times.add(new CardTime(card, span, parts)));
        // Time in which the records are missing is already reported as a gap.
        boolean isGap = view.presenceAt(span.start()) == NodeView.Presence.UNSEEN;
        for (UnsizedHolders.Holder unknown : assignment.unsized.all) {
            if (!(isGap && unknown.what().equals(UnsizedHolders.RESERVED))) {
                List<CardTime> own = times.stream()
                        .filter(it -> unknown.card() == null
                                || it.card().equals(unknown.card())
                                || it.card().id().isEmpty())
                        .collect(Collectors.toCollection(ArrayList::new));
                times.removeAll(own);
                if (unknown.what().amount() > 0 && own.isEmpty() && unknown.card() != null) {
                    long jobs = assignment.unsized.all.stream()
                            .filter(it -> unknown.card().equals(it.card()))
                            .count();
                    own.add(new CardTime(unknown.card(), span, Share.PARTS_PER_CARD / jobs));
                }
                Card card = Objects.requireNonNullElse(unknown.card(), anyCard);
                note(new Case(Code.NOT_BOOKED, card, unknown.what().what(), unknown.who()), span, own);
            }
        }
        times.removeIf(it -> it.card()
                .id()
                .map(assignment.cards::get)
                .filter(assigned -> !assigned.isObserved())
                .isPresent());
        if (isGap || times.isEmpty()) {
            return;
        }
        if (view.hidesHoldersAt(span.start())) {
            String what = "a shared card, of whose pods the exporter names one at most";
            note(new Case(Code.NOT_BOOKED, anyCard, what, ""), span, times);
        } else if (namesNoHolders) {
            note(new Case(Code.POD_MAPPING_OFF, anyCard, "", ""), span, times);
        }
    }

    private void ofWorkload(ObservedWorkload workload, Sizing sizing, boolean lacksExporter, CardTime held) {
        Card anyCard = held.card();
        long time = held.span().start();
        workload.lifetime.findings().forEach((code, span) -> {
            if (span.contains(time)) {
                note(code, "", workload.name, held);
            }
        });
        for (UnsizedResource what : sizing.unsized) {
            if (what.kind() == UnsizedResource.Kind.OTHER_MAKER) {
                note(Code.OTHER_ACCELERATORS, what.what(), workload.name, none(held));
            }
        }
        if (view.mayHaveGpus
                && sizing.hasMigUnits
                && sizing.units.stream().anyMatch(unit -> settings.migShares().isAssumed(unit, anyCard))) {
            // The exporter's rows already count this time under the same finding.
            note(
                    Code.MIG_GEOMETRY_ASSUMED,
                    anyCard.model().map(String::valueOf).orElse("unnamed"),
                    "",
                    lacksExporter ? held : none(held));
        }
        // A node's capacity may appear one scrape after its first pod was bound.
        if (view.node.facts().isPresent() && !isOffered(sizing, time) && !isOffered(sizing, time + settings.maxGap())) {
            note(
                    Code.NODE_WITHOUT_GPUS,
                    Texts.excerpt(view.node.name())
                            + (view.mayHaveGpus
                                    ? " (billed, and what they hold counts as capacity)"
                                    : " (not billed, as nothing shows that it has a GPU)"),
                    workload.name,
                    held);
        }
    }

    private void ofUnnamed(ObservedWorkload workload, Sizing sizing, CardTime held) {
        if (workload.demand.fraction().isEmpty()
                && sizing.units.stream().anyMatch(unit -> unit.isExclusive() && unit.card() == null)
                && !view.inventoryAt(held.span().start()).hasVirtualGpus()) {
            note(Code.HOLDERS_DISAGREE, "it never names a holder that has a record", workload.name, held);
            if (!workload.lifetime.labels().complete()
                    && workload.lifetime.held().end() >= settings.now() - settings.maxGap()) {
                collector.note(
                        Code.PROVISIONAL,
                        held.during(new Span(settings.now() - ObservedWorkload.REACH_MILLIS, Long.MAX_VALUE)),
                        Texts.duration(Duration.ofMillis(ObservedWorkload.REACH_MILLIS)),
                        workload.name);
            }
        }
    }

    /** For a case that affects no time, or whose time is counted elsewhere. */
    private static CardTime none(CardTime time) {
        return new CardTime(time.card(), time.span(), 0);
    }

    private boolean isOffered(Sizing sizing, long time) {
        return sizing.devices.isEmpty()
                || (view.isListedAt(time) && view.inventoryAt(time).offersAll(sizing.devices));
    }

    private void note(Code code, String subject, String who, CardTime time) {
        note(new Case(code, time.card(), subject, who), time.span(), List.of(time));
    }

    private void note(Case key, Span span, List<CardTime> times) {
        OpenCase before = open.get(key);
        if (before != null && before.span().end() < span.start()) {
            close(key, before);
            before = null;
        }
        OpenCase now = before == null
                ? new OpenCase(span, new ArrayList<>(1))
                : new OpenCase(before.span().hull(span), before.times());
        times.forEach(time -> CardTime.append(now.times(), time));
        open.put(key, now);
    }

    void finish() {
        open.forEach(this::close);
    }

    /** An exporter lags the records by up to a scrape, so cases that brief are dropped or do not block closing a bill. */
    private void close(Case key, OpenCase ended) {
        long length = ended.span().length();
        Code code = key.code();
        if (code == Code.POD_MAPPING_OFF && length < MIN_UNMAPPED) {
            code = Code.UNOWNED_ACTIVITY;
        } else if (key.subject().equals(UnsizedHolders.RESERVED.what()) && length <= settings.maxGap()) {
            code = Code.HOLDERS_DISAGREE;
        }
        if (key.code() != Code.HOLDERS_DISAGREE || length > settings.maxGap()) {
            collector.note(code, key.card(), ended.span(), key.subject(), Texts.excerpt(key.who()), ended.times());
        }
    }
}
