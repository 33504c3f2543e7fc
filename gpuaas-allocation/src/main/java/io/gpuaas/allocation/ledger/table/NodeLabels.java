package io.gpuaas.allocation.ledger.table;

import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Span;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The nodes' labels over time. They are kept as rows with no count, whose party is the node and whose role is its labels. */
public final class NodeLabels {
    /** By cluster and node, the labels from each time on. */
    private final Map<List<String>, NavigableMap<Long, Labels>> nodes = new HashMap<>();

    public NodeLabels(HoldingTable table) {
        Map<String, Labels> parsed = new HashMap<>();
        table.counts(TokenKey.Source.NODE)
                .forEach(rows -> rows.forEach(
                        rows.span(),
                        (key, span, counts) -> nodes.computeIfAbsent(
                                        List.of(key.cluster(), key.party()), it -> new TreeMap<>())
                                .put(span.start(), parsed.computeIfAbsent(key.role(), NodeLabels::parse))));
    }

    private static Labels parse(String lines) {
        return Labels.of(lines.lines()
                .map(line -> line.split("=", 2))
                .filter(pair -> pair.length == 2)
                .flatMap(Stream::of)
                .toArray(String[]::new));
    }

    public static void write(TokenWriter out, String cluster, String node, Span span, Labels labels) {
        String lines = labels.asMap().entrySet().stream()
                .map(it -> it.getKey() + "=" + it.getValue())
                .collect(Collectors.joining("\n"));
        for (long day = span.firstDay(); !span.isEmpty() && day <= span.lastDay(); day++) {
            out.addRow(
                    new TokenKey(TokenKey.Source.NODE, cluster, "", node, lines),
                    span.within(Span.ofDay(day)),
                    new long[TokenCount.KINDS]);
        }
    }

    /** By cluster and node. The first labels also stand for the time before them. */
    public Map<List<String>, NavigableMap<Long, Labels>> all() {
        return nodes;
    }
}
