package io.gpuaas.allocation.meter.join;

import io.gpuaas.allocation.ledger.table.FindingCollector;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.ledger.table.RowMerger;
import io.gpuaas.allocation.meter.lifecycle.DeviceUnit;
import io.gpuaas.allocation.meter.lifecycle.Lifecycles;
import io.gpuaas.allocation.meter.lifecycle.Lifetime;
import io.gpuaas.allocation.meter.lifecycle.NodeHistory;
import io.gpuaas.allocation.meter.lifecycle.UnsizedResource;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.quantity.Share;
import io.gpuaas.model.time.Span;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Writes the rows of one node, by assigning its cards anew after every change in its records or samples. */
final class NodeAllocator {
    /**
     * What the node's exporter showed.
     *
     * @param nearestRows rows from outside the metered time, for cards that have none inside it
     * @param unmapped the times in which its pod mapping was off
     * @param silences the times in which the whole source is silent, for which no rows are written
     */
    record Exporter(
            List<SampledRow> rows,
            List<SampledRow> nearestRows,
            List<Span> unmapped,
            List<Span> silences,
            boolean knowsNoHolders) {}

    private final List<Span> unmapped;
    private final List<Span> silences;
    private final LifecycleJoin.Settings settings;
    private final NodeView view;
    private final Optional<String> cluster;
    private final List<SampledRow> rows;
    private final List<ObservedWorkload> workloads = new ArrayList<>();
    private final Map<String, List<Lifetime>> lifetimesByName = new HashMap<>();
    private final Map<Optional<CardModel>, Card> anyCards = new HashMap<>();
    private final NodeFindings findings;

    NodeAllocator(NodeHistory node, Exporter exporter, LifecycleJoin.Settings settings, FindingCollector collector) {
        this.settings = settings;
        this.rows = exporter.rows();
        // Slurm's report names every job on its nodes.
        this.unmapped = node.hasJobs() ? List.of() : exporter.unmapped();
        this.silences = exporter.silences();
        this.view = new NodeView(node, rows, exporter.nearestRows(), settings);

        this.cluster = node.anyCard(Optional.empty())
                .cluster()
                .or(() -> rows.stream()
                        .flatMap(row -> row.card().cluster().stream())
                        .findFirst());
        this.findings = new NodeFindings(view, settings, exporter.knowsNoHolders(), collector);
        Map<String, List<SampledRow>> rowsByName = rows.stream().collect(Collectors.groupingBy(SampledRow::holder));
        for (Lifetime lifetime : node.lifetimes()) {
            lifetime.names()
                    .forEach(name -> lifetimesByName
                            .computeIfAbsent(name, key -> new ArrayList<>())
                            .add(lifetime));
            if (lifetime.held().overlaps(settings.window())) {
                List<SampledRow> named = new ArrayList<>();
                lifetime.names().forEach(name -> named.addAll(rowsByName.getOrDefault(name, List.of())));
                workloads.add(new ObservedWorkload(lifetime, named));
            }
        }
        workloads.sort(Comparator.comparingLong(
                        (ObservedWorkload workload) -> workload.lifetime.held().start())
                .thenComparing(workload -> workload.lifetime.identity().toString()));
    }

    void write(HoldingTable table) {
        RowMerger out = new RowMerger(table);
        WholeCardWriter wholeCards = new WholeCardWriter(view, out);
        List<SampledRow> currentRows = new ArrayList<>();
        List<ObservedWorkload> currentWorkloads = new ArrayList<>();
        int nextRow = 0;
        int nextWorkload = 0;
        long[] edges = edges();
        for (int i = 1; i < edges.length; i++) {
            Span span = new Span(edges[i - 1], edges[i]);
            while (nextRow < rows.size() && rows.get(nextRow).span().start() <= span.start()) {
                currentRows.add(rows.get(nextRow++));
            }
            while (nextWorkload < workloads.size()
                    && workloads.get(nextWorkload).lifetime.held().start() <= span.start()) {
                currentWorkloads.add(workloads.get(nextWorkload++));
            }
            currentRows.removeIf(row -> row.span().end() <= span.start());
            currentWorkloads.removeIf(workload -> workload.lifetime.held().end() <= span.start());
            for (ObservedWorkload workload : currentWorkloads) {
                workload.advanceTo(span.start());
            }
            List<SampledRow> shown = view.withinOffer(currentRows, currentWorkloads, span.start());
            if (!Span.anyContains(silences, span.start())
                    && !writeWholeCards(span, shown, currentWorkloads, wholeCards)) {
                wholeCards.flush();
                write(span, shown, currentWorkloads, out);
                out.settle(span.end());
            }
        }
        wholeCards.flush();
        out.finish();
        findings.finish();
    }

    private long[] edges() {
        Span window = settings.window();
        LongStream.Builder edges = LongStream.builder().add(window.start()).add(window.end());
        NodeView.edgesOf(view.node).forEach(edges::add);
        Stream.of(unmapped, silences)
                .flatMap(List::stream)
                .forEach(span -> edges.add(span.start()).add(span.end()));
        workloads.forEach(workload -> workload.forEachEdge(edges));
        for (SampledRow row : rows) {
            edges.add(row.span().start()).add(row.span().end());
            for (Lifetime lifetime : lifetimesByName.getOrDefault(row.holder(), List.of())) {
                row.span()
                        .within(lifetime.overrulesExporter())
                        .forEach(span -> edges.add(span.start()).add(span.end()));
                long forgotten = carried(lifetime).end();
                if (row.span().contains(forgotten)) {
                    edges.add(forgotten);
                }
            }
        }
        return Times.within(window, edges);
    }

    /** Returns false, with nothing written, unless the shortcut applies and the records overrule every other holder. */
    private boolean writeWholeCards(
            Span span, List<SampledRow> currentRows, List<ObservedWorkload> currentWorkloads, WholeCardWriter writer) {
        Optional<List<SampledRow>> unmatched = writer.assign(span.start(), currentRows, currentWorkloads);
        if (unmatched.isEmpty()) {
            return false;
        }
        for (SampledRow row : unmatched.get()) {
            if (overrulingRecord(row, span.start()).isEmpty()) {
                return false;
            }
        }
        Card anyCard = anyCardAt(span.start());
        for (SampledRow row : unmatched.get()) {
            findings.ofOverruledRow(row, overrulingRecord(row, span.start()).orElseThrow(), anyCard, span);
        }
        writer.extend(span, currentRows, anyCard);
        return true;
    }

    private Card anyCardAt(long time) {
        return anyCards.computeIfAbsent(
                view.modelAt(time),
                model -> Card.builder()
                        .from(view.node.anyCard(model))
                        .cluster(cluster)
                        .build());
    }

    private void write(
            Span span, List<SampledRow> currentRows, List<ObservedWorkload> currentWorkloads, RowMerger out) {
        Card anyCard = anyCardAt(span.start());
        CardAssignment assignment = new CardAssignment(view, anyCard, currentRows, span.start(), settings.migShares());
        for (SampledRow row : assignment.assignRecorded(view.mayHaveGpus ? currentWorkloads : List.of())) {
            Optional<Lifetime> record = overrulingRecord(row, span.start());
            if (record.isPresent()) {
                findings.ofOverruledRow(row, record.get(), anyCard, span);
            } else if (row.isObserved() || row.labels().get("pod") == null || !view.isRecordedAt(span.start())) {
                // An estimated row may span two pods with one name, so it is skipped where the records list every pod.
                assignSampled(assignment, row, currentRows, span.start())
                        .ifPresent(share -> findings.ofSampledHolder(row, share, anyCard, span));
            }
        }
        requireCapacityFor(assignment);
        assignment.assignByElimination();
        findings.ofAssignment(assignment, assignment.fit(), currentWorkloads, span);
        boolean namesNoHolders = Span.anyContains(unmapped, span.start());
        AssignmentWriter writer = new AssignmentWriter(assignment, span, namesNoHolders);
        writer.write(out);
        findings.ofUnknownHolders(assignment, writer.unobserved, namesNoHolders, span);
    }

    /** Of the records that overrule what a row says of its holder, the one that ends last. */
    private Optional<Lifetime> overrulingRecord(SampledRow row, long time) {
        Lifetime last = null;
        for (Lifetime lifetime : lifetimesByName.getOrDefault(row.holder(), List.of())) {
            if ((lifetime.held().contains(time) || Span.anyContains(lifetime.overrulesExporter(), time))
                    && lifetime.mayBe(row.labels())
                    && (last == null || lifetime.held().end() > last.held().end())) {
                last = lifetime;
            }
        }
        return Optional.ofNullable(last);
    }

    /** If the node has no known cards, an unsized holder's time would appear in no figure at all. */
    private void requireCapacityFor(CardAssignment assignment) {
        if (assignment.capacity() == 0 && settings.kind() != Lifecycles.Kind.LIVE_OBJECTS) {
            for (UnsizedHolders.Holder unknown : assignment.unsized.all) {
                if (unknown.what().kind() == UnsizedResource.Kind.PART) {
                    throw unknown.what().refusal(unknown.who());
                }
            }
        }
    }

    /** A pod that the exporter still shows during a gap in the records keeps its last recorded labels and share. */
    private Optional<HolderShare> assignSampled(
            CardAssignment assignment, SampledRow row, List<SampledRow> currentRows, long time) {
        Optional<Lifetime> before = lifetimesByName.getOrDefault(row.holder(), List.of()).stream()
                .filter(lifetime ->
                        lifetime.mayBe(row.labels()) && carried(lifetime).contains(time))
                .filter(lifetime -> view.node.facts().isPresent()
                        && new Span(lifetime.held().end(), time + 1)
                                .within(view.node.watched())
                                .isEmpty())
                .max(Comparator.comparingLong(lifetime -> lifetime.held().end()));
        if (before.isEmpty()) {
            return assignment.assignSampled(row, row.labels(), view.replicaAt(time, row.profile()));
        }
        Lifetime lifetime = before.get();
        long last = lifetime.held().end() - 1;
        Sizing sizing = view.inventoryFor(lifetime.demand(), last).sizingOf(lifetime.demand());
        long parts = Sizing.partsOf(sizing.units);
        long devices = currentRows.stream()
                .filter(other -> other.holder().equals(row.holder()))
                .count();
        return assignment.assignSampled(
                row,
                ObservedWorkload.ownerAt(lifetime, last, row.labels()),
                parts == 0 ? Share.WHOLE : DeviceUnit.fraction(parts, devices * Share.PARTS_PER_CARD));
    }

    /** Limited to how far records are read before a window, so that no figure depends on where the window starts. */
    private Span carried(Lifetime lifetime) {
        long end = lifetime.held().end();
        return new Span(end, lifetime.certainUntil() < end ? end + settings.maxOutage() : end);
    }
}
