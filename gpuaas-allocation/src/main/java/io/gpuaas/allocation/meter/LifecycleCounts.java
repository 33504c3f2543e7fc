package io.gpuaas.allocation.meter;

import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.ledger.table.NodeLabels;
import io.gpuaas.allocation.ledger.table.PodEndings;
import io.gpuaas.allocation.ledger.table.TokenWriter;
import io.gpuaas.allocation.meter.lifecycle.Lifecycles;
import io.gpuaas.allocation.meter.lifecycle.Lifetime;
import io.gpuaas.allocation.meter.lifecycle.NodeHistory;
import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.model.time.Span;
import java.util.HashMap;
import java.util.Map;

/** Records in a ledger how the pods ended that did so in its window, and the labels of its nodes. */
final class LifecycleCounts {
    private LifecycleCounts() {}

    static void write(Lifecycles lifecycles, Span window, HoldingTable table) {
        // Only the exporter may name a node's cluster.
        Map<String, String> clusters = new HashMap<>();
        table.cardShares().forEach(it -> it.card().node().ifPresent(node -> clusters.put(node, it.cluster())));
        Map<String, Span> times = timesOfNodes(table);
        TokenWriter out = new TokenWriter();
        TokenWriter labels = new TokenWriter();
        for (NodeHistory node : lifecycles.nodes()) {
            String cluster = node.cluster().isEmpty() ? clusters.getOrDefault(node.name(), "") : node.cluster();
            Span present = times.getOrDefault(node.name(), new Span(0, 0));
            node.poolLabels().periods().forEach((span, own) -> {
                if (own.size() > 0) {
                    NodeLabels.write(labels, cluster, node.name(), span.within(present), own);
                }
            });
            for (Lifetime pod : node.lifetimes()) {
                String uid = pod.identity().getOrEmpty(DcgmDialect.POD_UID_LABEL);
                pod.ending()
                        .filter(it -> window.contains(it.time() - 1) && !uid.isEmpty())
                        .ifPresent(it -> PodEndings.write(out, cluster, uid, it.time(), it.outcome()));
            }
        }
        table.addCounts(out.finish());
        table.addCounts(labels.finish());
    }

    private static Map<String, Span> timesOfNodes(HoldingTable table) {
        Map<String, Span> times = new HashMap<>();
        for (int row = 0; row < table.rows(); row++) {
            times.merge(table.cardShareOf(row).card().node().orElse(""), table.span(row), Span::hull);
        }
        return times;
    }
}
