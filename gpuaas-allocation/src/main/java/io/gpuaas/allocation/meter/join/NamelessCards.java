package io.gpuaas.allocation.meter.join;

import io.gpuaas.allocation.ledger.table.MeteredPeriod;
import io.gpuaas.allocation.meter.lifecycle.NodeHistory;
import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.dialect.GpuResources;
import io.gpuaas.metrics.exporter.Dialect;
import io.gpuaas.metrics.exporter.Dialects;
import io.gpuaas.model.time.Span;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/**
 * The cards whose exporter names no node, and that no pod ties to one. Such a card is taken to be on a node that shows no exporter, if
 * there is one of its make, and its free time is then counted there. Thread-safe.
 */
final class NamelessCards {
    private static final String NVIDIA = "";

    private final List<NodeHistory> withoutExporter;
    private final Dialects dialects;
    private final Set<Hosts.Host> absorbed = ConcurrentHashMap.newKeySet();

    NamelessCards(List<NodeHistory> withoutExporter, Dialects dialects) {
        this.withoutExporter = withoutExporter;
        this.dialects = dialects;
    }

    /** Returns an unmatched host's rows, without the free time that a node has already. If that is in doubt, it is added to {@code ambiguous}. */
    List<SampledRow> rowsOf(Hosts.Host host, List<SampledRow> rows, Set<Hosts.Host> ambiguous) {
        List<NodeHistory> possible = possibleNodes(host, rows);
        if (!possible.isEmpty() && host.isNameless()) {
            absorbed.add(host);
            return withoutVacancies(rows, possible.get(0).watched());
        }
        if (!possible.isEmpty() && rows.stream().noneMatch(row -> row.labels().get(DcgmDialect.SLURM_JOB) != null)) {
            ambiguous.add(host);
        }
        return rows;
    }

    /** How many more such cards there were than those nodes offer units. */
    long surplus() {
        long offered = withoutExporter.stream()
                .mapToLong(node -> node.allFacts()
                        .mapToLong(facts -> facts.capacity().values().stream()
                                .mapToLong(it -> it)
                                .sum())
                        .max()
                        .orElse(0))
                .sum();
        return offered == 0
                ? 0
                : Math.max(
                        0, absorbed.stream().filter(it -> it.name().isEmpty()).count() - offered);
    }

    private static List<SampledRow> withoutVacancies(List<SampledRow> rows, List<Span> watched) {
        return rows.stream()
                .flatMap(row -> (row.cardShare().isHeld()
                                ? List.of(row.span())
                                : row.span().without(watched))
                        .stream().map(span -> row.at(row.row(), row.cardShare(), span)))
                .sorted(Comparator.comparing(SampledRow::span, Span.BY_START))
                .toList();
    }

    /** The nodes that a host may be, by its cluster and its cards' make. */
    private List<NodeHistory> possibleNodes(Hosts.Host host, List<SampledRow> rows) {
        Set<String> makes = rows.stream()
                .map(row -> row.cardShare().activityMetric())
                .filter(Objects::nonNull)
                .distinct()
                .map(gauge -> dialects.ofGauge(gauge).map(Dialect::name).orElse(NVIDIA))
                .collect(Collectors.toSet());
        return withoutExporter.stream()
                .filter(node -> MeteredPeriod.mayBeOneCluster(node.cluster(), host.cluster()))
                .filter(node ->
                        makes.isEmpty() || makesOf(node).isEmpty() || !Collections.disjoint(makes, makesOf(node)))
                .toList();
    }

    private Set<String> makesOf(NodeHistory node) {
        return node.allFacts()
                .flatMap(facts -> facts.capacity().keySet().stream())
                .flatMap(it -> dialects
                        .ofResource(it)
                        .map(Dialect::name)
                        .or(() -> Optional.of(NVIDIA).filter(any -> GpuResources.isDevice(it)))
                        .stream())
                .collect(Collectors.toSet());
    }
}
