package io.gpuaas.allocation.join;

import io.gpuaas.allocation.lifecycle.NodeHistory;
import io.gpuaas.allocation.lifecycle.Tenure;
import io.gpuaas.allocation.lifecycle.Unit;
import io.gpuaas.allocation.store.Books;
import io.gpuaas.allocation.store.Doubts;
import io.gpuaas.allocation.store.Span;
import io.gpuaas.allocation.store.Splicer;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.quantity.Share;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** Books one node, from each change on it to the next. */
final class NodeSweep {
    private final Join.Settings settings;
    private final NodeView view;
    private final Optional<String> cluster;
    private final List<Sampled> rows;
    private final List<Stay> stays = new ArrayList<>();
    private final Map<String, List<Tenure>> tenuresByName = new HashMap<>();
    private final Map<Optional<CardModel>, Card> anyCards = new HashMap<>();
    private final NodeDoubts doubts;

    NodeSweep(NodeHistory node, List<Sampled> rows, Join.Settings settings, Doubts doubts) {
        this.settings = settings;
        this.rows = rows;
        this.view = new NodeView(node, rows, settings.migShares());
        this.cluster = node.anyCard(Optional.empty())
                .cluster()
                .or(() -> rows.stream()
                        .flatMap(row -> row.seat().card().cluster().stream())
                        .findFirst());
        this.doubts = new NodeDoubts(view, settings, doubts);
        Map<String, List<Sampled>> rowsByName = rows.stream().collect(Collectors.groupingBy(Sampled::holder));
        for (Tenure tenure : node.tenures()) {
            tenure.names()
                    .forEach(name -> tenuresByName
                            .computeIfAbsent(name, key -> new ArrayList<>())
                            .add(tenure));
            if (tenure.held().overlaps(settings.window())) {
                stays.add(new Stay(
                        tenure,
                        tenure.names().stream()
                                .flatMap(name -> rowsByName.getOrDefault(name, List.of()).stream())
                                .toList(),
                        settings.targetLabels()));
            }
        }
        stays.sort(Comparator.comparingLong((Stay stay) -> stay.tenure.held().start())
                .thenComparing(stay -> stay.tenure.identity().toString()));
    }

    void book(Books sampled, Books books) {
        Splicer out = new Splicer(books);
        List<Sampled> currentRows = new ArrayList<>();
        List<Stay> currentStays = new ArrayList<>();
        int nextRow = 0;
        int nextStay = 0;
        long[] edges = edges();
        for (int i = 1; i < edges.length; i++) {
            Span span = new Span(edges[i - 1], edges[i]);
            while (nextRow < rows.size() && rows.get(nextRow).span().start() <= span.start()) {
                currentRows.add(rows.get(nextRow++));
            }
            while (nextStay < stays.size() && stays.get(nextStay).tenure.held().start() <= span.start()) {
                currentStays.add(stays.get(nextStay++));
            }
            currentRows.removeIf(row -> row.span().end() <= span.start());
            currentStays.removeIf(stay -> stay.tenure.held().end() <= span.start());
            currentStays.forEach(stay -> stay.advanceTo(span.start()));
            book(span, currentRows, currentStays, sampled, out);
            out.settle(span.end());
        }
        out.finish();
        doubts.finish();
    }

    private long[] edges() {
        Span window = settings.window();
        LongStream.Builder edges = LongStream.builder().add(window.start()).add(window.end());
        NodeView.edgesOf(view.node).forEach(edges::add);
        stays.forEach(stay -> stay.edges().forEach(edges::add));
        for (Sampled row : rows) {
            edges.add(row.span().start()).add(row.span().end());
            for (Tenure tenure : tenuresByName.getOrDefault(row.holder(), List.of())) {
                row.span()
                        .within(tenure.spokenFor())
                        .forEach(span -> edges.add(span.start()).add(span.end()));
                long forgotten = carried(tenure).end();
                if (row.span().contains(forgotten)) {
                    edges.add(forgotten);
                }
            }
        }
        return edges.build()
                .filter(edge -> edge >= window.start() && edge <= window.end())
                .sorted()
                .distinct()
                .toArray();
    }

    private void book(Span span, List<Sampled> currentRows, List<Stay> currentStays, Books sampled, Splicer out) {
        Card anyCard = anyCards.computeIfAbsent(
                view.modelAt(span.start()),
                model -> Card.builder()
                        .from(view.node.anyCard(model))
                        .cluster(cluster)
                        .build());
        Seating seating = new Seating(view, anyCard, currentRows, span.start(), settings.migShares());
        for (Sampled row : seating.seatRecorded(view.mayHaveGpus ? currentStays : List.of())) {
            Optional<Tenure> record = tenuresByName.getOrDefault(row.holder(), List.of()).stream()
                    .filter(tenure -> tenure.mayBe(row.labels()))
                    .filter(tenure ->
                            tenure.held().contains(span.start()) || Span.anyContains(tenure.spokenFor(), span.start()))
                    .max(Comparator.comparingLong(tenure -> tenure.held().end()));
            if (record.isEmpty() || !isSized(record.get(), span.start())) {
                doubts.ofSampledHolder(row, seatSampled(seating, row, currentRows, span.start()), anyCard, span);
            } else {
                doubts.ofOverruledRow(row, record.get(), anyCard, span);
            }
        }
        seating.seatByElimination();
        doubts.ofSeating(seating, seating.fit(), currentStays, anyCard, span);
        new SeatingWriter(seating, view, anyCard, span).write(sampled, out);
    }

    /** A pod that the exporter follows into a gap in its record keeps the labels and the share that it had there. */
    private Stake seatSampled(Seating seating, Sampled row, List<Sampled> currentRows, long time) {
        Optional<Tenure> before = tenuresByName.getOrDefault(row.holder(), List.of()).stream()
                .filter(tenure -> tenure.mayBe(row.labels()) && carried(tenure).contains(time))
                .filter(tenure -> view.node.facts().isPresent()
                        && new Span(tenure.held().end(), time + 1)
                                .within(view.node.watched())
                                .isEmpty())
                .max(Comparator.comparingLong(tenure -> tenure.held().end()));
        if (before.isEmpty()) {
            return seating.seatSampled(
                    row, row.labels(), view.replicaAt(time, row.seat().profile()));
        }
        Tenure tenure = before.get();
        long last = tenure.held().end() - 1;
        long parts = new Sizing(tenure.demand(), view.inventoryFor(tenure.demand(), last))
                .units.stream().mapToLong(unit -> unit.deviceShare().parts()).sum();
        long devices = currentRows.stream()
                .filter(other -> other.holder().equals(row.holder()))
                .count();
        return seating.seatSampled(
                row,
                Stay.ownerAt(tenure, last, row.labels(), settings.targetLabels()),
                parts == 0 ? Share.WHOLE : Unit.fraction(parts, devices * Share.PARTS_PER_CARD));
    }

    /** No longer than records are read before a window, so that no figure depends on where that begins. */
    private Span carried(Tenure tenure) {
        long end = tenure.held().end();
        return new Span(end, tenure.sureUntil() < end ? end + settings.maxSilence() : end);
    }

    /** A record of a resource that cannot be sized says no share, so the exporter's stands. */
    private boolean isSized(Tenure tenure, long time) {
        return !tenure.held().contains(time)
                || new Sizing(tenure.demand(), view.inventoryFor(tenure.demand(), time)).unknown.isEmpty();
    }
}
