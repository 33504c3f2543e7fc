package io.gpuaas.allocation.meter.join;

import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.ledger.table.MeteredPeriod;
import io.gpuaas.allocation.ledger.table.OwnerTable;
import io.gpuaas.allocation.meter.lifecycle.Lifetime;
import io.gpuaas.allocation.meter.lifecycle.NodeHistory;
import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.exporter.AcceleratorDialect;
import io.gpuaas.metrics.exporter.Dialects;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.text.Texts;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Groups the exporters' rows by host, and matches each host to a node: by name, by a card's id, or by its pods. */
final class Hosts {
    /** If the exporter reports no host name, each card is a host of its own. */
    record Host(String cluster, String name, String card) {
        static Host of(Card card) {
            return new Host(
                    card.cluster().orElse(""),
                    card.node().orElse(""),
                    card.node().isPresent() ? "" : card.id().orElse(""));
        }

        /** Whether this is surely a Kubernetes node that the exporter reports without the node's name. */
        boolean isNameless() {
            return name.isEmpty() || name.contains("dcgm-exporter");
        }
    }

    /** A host's rows, which all lie in one table. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    record Rows(HoldingTable table, int[] numbers) {
        Stream<CardShare> cardShares() {
            return Arrays.stream(numbers).map(table::cardShare).distinct().mapToObj(table.cardShares()::get);
        }
    }

    private record Placed(int node, Lifetime lifetime) {}

    /** By the node's index. */
    private final Map<Integer, List<Host>> matched = new HashMap<>();

    final List<Host> unmatched = new ArrayList<>();

    private final List<NodeHistory> nodes;
    private final Set<Host> all = new LinkedHashSet<>();
    private final Map<Host, Rows> rows = new ConcurrentHashMap<>();
    private final Map<String, List<Placed>> lifetimes = new HashMap<>();
    private final Map<String, Integer> nodesOfCards = new HashMap<>();

    Hosts(List<HoldingTable> tables, List<NodeHistory> nodes, Map<String, String> nodesOfExporters) {
        this.nodes = nodes;

        tables.forEach(this::add);
        NodeNames<Integer> names = new NodeNames<>(nodesOfExporters);
        for (int i = 0; i < nodes.size(); i++) {
            names.add(nodes.get(i).cluster(), nodes.get(i).name(), i);
        }
        for (Host host : all) {
            if (!host.name().isEmpty()) {
                place(host, names.find(host.cluster(), host.name()).or(() -> byEvidence(host)));
            }
        }
        // An exporter that names no host may report a card that another shows on its node.
        Map<String, Integer> named = new HashMap<>();
        List<Host> nameless = all.stream().filter(host -> host.name().isEmpty()).toList();
        if (!nameless.isEmpty()) {
            matched.forEach((node, own) -> cardsOf(own).forEach(card -> named.put(card, node)));
        }
        nameless.forEach(
                host -> place(host, Optional.ofNullable(named.get(host.card())).or(() -> byEvidence(host))));
    }

    private void place(Host host, Optional<Integer> node) {
        node.map(it -> matched.computeIfAbsent(it, key -> new ArrayList<>()))
                .orElse(unmatched)
                .add(host);
    }

    private void add(HoldingTable table) {
        List<Host> hostsOfCardShares = table.cardShares().stream()
                .map(cardShare -> Host.of(cardShare.card()))
                .toList();
        Map<Host, IntStream.Builder> sorted = new LinkedHashMap<>();
        for (int row = 0; row < table.rows(); row++) {
            sorted.computeIfAbsent(hostsOfCardShares.get(table.cardShare(row)), host -> IntStream.builder())
                    .add(row);
        }
        all.addAll(sorted.keySet());
        sorted.forEach((host, own) -> rows.put(host, new Rows(table, own.build().toArray())));
    }

    Set<Host> all() {
        return all;
    }

    List<Host> of(int node) {
        return matched.getOrDefault(node, List.of());
    }

    Rows rowsOf(Host host) {
        return Objects.requireNonNull(rows.get(host));
    }

    /** The hosts' rows in the order of their starts. It may be called once for a host, on any thread. */
    List<SampledRow> take(List<Host> hosts) {
        List<SampledRow> taken = SampledRow.of(hosts.stream().map(this::rowsOf).toList());
        hosts.forEach(rows::remove);
        return taken;
    }

    Set<String> cardsOf(List<Host> hosts) {
        return hosts.stream()
                .map(this::rowsOf)
                .flatMap(Rows::cardShares)
                .map(it -> it.card().id().orElse(""))
                .collect(Collectors.toSet());
    }

    /** Only its node can say how many cards a host has whose exporter shows one under several ids. */
    Optional<Finding> findingOnVaryingIds(Dialects dialects, boolean areNodesListed) {
        return (areNodesListed ? unmatched : all)
                .stream()
                        .map(host -> rowsOf(host).table())
                        .distinct()
                        .flatMap(table -> table.cardShares().stream())
                        .map(CardShare::activityMetric)
                        .filter(Objects::nonNull)
                        .distinct()
                        .filter(gauge -> dialects.ofGauge(gauge)
                                .filter(AcceleratorDialect::idsVary)
                                .isPresent())
                        .findFirst()
                        .map(gauge -> Finding.of(
                                Finding.Code.INVENTORY_ASSUMED,
                                "Each id of " + Texts.excerpt(gauge)
                                        + " is taken for a card. A job on several hosts gives a chip a second id, so free time may be too high.",
                                "Bill with kube-state-metrics, which says how many each node has."));
    }

    /** Whether all of the host's rows have a known size and none is a reservation pod's. */
    boolean isPlain(Host host) {
        Rows own = rowsOf(host);
        return own.cardShares().noneMatch(it -> it.parts() == 0)
                && Arrays.stream(own.numbers())
                        .noneMatch(row ->
                                isReservation(own.table().owners(), own.table().owner(row)));
    }

    private static boolean isReservation(OwnerTable owners, int owner) {
        return owner != HoldingTable.NOBODY
                && DcgmDialect.standsForOthers(
                        Objects.requireNonNullElse(owners.label(owner, "namespace"), ""),
                        Objects.requireNonNullElse(owners.label(owner, "pod"), ""));
    }

    /** A pod's name may briefly be on two nodes, so the node with the longest overlap wins. */
    private Optional<Integer> byEvidence(Host host) {
        if (lifetimes.isEmpty() && nodesOfCards.isEmpty()) {
            IntStream.range(0, nodes.size()).forEach(this::index);
        }
        if (lifetimes.isEmpty() && nodesOfCards.isEmpty()) {
            return Optional.empty();
        }
        Map<Integer, Long> votes = new TreeMap<>();
        for (SampledRow row : SampledRow.of(List.of(rowsOf(host)))) {
            if (nodesOfCards.containsKey(row.cardId())) {
                return Optional.ofNullable(nodesOfCards.get(row.cardId()));
            }
            for (Placed placed : lifetimes.getOrDefault(row.holder(), List.of())) {
                long both = placed.lifetime().held().within(row.span()).length();
                if (both > 0
                        && placed.lifetime().mayBe(row.labels())
                        && MeteredPeriod.mayBeOneCluster(
                                nodes.get(placed.node()).cluster(), host.cluster())) {
                    votes.merge(placed.node(), both, Long::sum);
                }
            }
        }
        return votes.entrySet().stream().max(Map.Entry.comparingByValue()).map(Map.Entry::getKey);
    }

    private void index(int node) {
        for (Lifetime lifetime : nodes.get(node).lifetimes()) {
            for (String name : lifetime.names()) {
                lifetimes.computeIfAbsent(name, key -> new ArrayList<>()).add(new Placed(node, lifetime));
            }
        }
        nodes.get(node)
                .allFacts()
                .flatMap(facts -> facts.cards().stream())
                .filter(card -> !card.id().isEmpty())
                .forEach(card -> nodesOfCards.put(card.id(), node));
    }
}
