package io.gpuaas.allocation.queue;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuaas.allocation.io.Csv;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.allocation.io.TextTable;
import io.gpuaas.allocation.topology.UsableCapacity;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.value.Lists;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Prints the state of queues. */
final class StateFormats {
    private record Used(String queue, Quota quota, BigDecimal amount) {}

    private static final List<String> PENDING = List.of("workload", "clusterQueue", "gpus", "reason", "message");

    private StateFormats() {}

    private static List<Used> used(QueueState state) {
        Map<List<String>, BigDecimal> sums = new HashMap<>();
        state.admitted()
                .values()
                .forEach(it -> it.usage()
                        .forEach((flavor, amounts) -> amounts.forEach((resource, amount) ->
                                sums.merge(List.of(it.clusterQueue(), flavor, resource), amount, BigDecimal::add))));
        return state.queues().queues().stream()
                .flatMap(queue -> queue.quotas().stream()
                        .map(it -> new Used(
                                queue.name(),
                                it,
                                Texts.trimmed(sums.getOrDefault(
                                        List.of(queue.name(), it.flavor(), it.resource()), BigDecimal.ZERO)))))
                .toList();
    }

    static String table(QueueState state) {
        TextTable table = TextTable.headed(3, "ClusterQueue", "Flavor", "Resource", "Nominal", "Used", "Borrowed");
        for (Used used : used(state)) {
            Quota quota = used.quota();
            BigDecimal borrowed = used.amount().subtract(quota.nominal()).max(BigDecimal.ZERO);
            List<String> amounts = Stream.of(quota.nominal(), used.amount(), borrowed)
                    .map(it -> Amounts.shown(quota.resource(), it))
                    .toList();
            table.addRow(Lists.concat(List.of(used.queue(), quota.flavor(), quota.resource()), amounts));
        }
        List<Waiting> pending = state.pending();
        return table + shareTable(state) + capacityTable(state) + "\n"
                + state.admitted().size() + " admitted, " + pending.size() + " pending\n"
                + state.preempted().stream()
                        .map(it -> "  Preempted: " + it + "\n")
                        .collect(Collectors.joining())
                + pending.stream().map(it -> "  " + it + "\n").collect(Collectors.joining());
    }

    private static String shareTable(QueueState state) {
        if (state.queues().fairSharing() == FairSharing.OFF) {
            return "";
        }
        TextTable table = TextTable.headed(2, "ClusterQueue", "Cohort", "Weight", "Share borrowed");
        Map<String, Double> shares = state.borrowedShares();
        state.queues()
                .queues()
                .forEach(it -> table.addRow(List.of(
                        it.name(),
                        it.cohort().orElse("-"),
                        Amounts.of(it.weight()).toPlainString(),
                        Texts.percent(OptionalDouble.of(shares.getOrDefault(it.name(), 0.0))))));
        return "\n" + table;
    }

    private static String capacityTable(QueueState state) {
        List<UsableCapacity> all = state.usableCapacity();
        TextTable table =
                TextTable.headed(3, "Flavor", "Within one", "Roomiest", "Free GPUs", "Largest job", "On empty nodes");
        all.forEach(it -> table.addRow(List.of(
                it.flavor(),
                it.level(),
                it.domain().orElse("-"),
                Texts.grouped(it.freeGpus()),
                Texts.grouped(it.largestJob()),
                Texts.grouped(it.largestOnEmptyNodes()))));
        return all.isEmpty() ? "" : "\n" + table;
    }

    static String json(QueueState state) {
        ObjectNode tree = Json.object();
        ArrayNode quotas = tree.putArray("quotas");
        used(state)
                .forEach(it -> quotas.addObject()
                        .put("clusterQueue", it.queue())
                        .put("flavor", it.quota().flavor())
                        .put("resource", it.quota().resource())
                        .put("nominal", it.quota().nominal())
                        .put("used", it.amount()));
        ArrayNode admitted = tree.putArray("admitted");
        state.admitted()
                .forEach((name, it) -> admitted.addObject()
                        .put("workload", name)
                        .put("clusterQueue", it.clusterQueue())
                        .put("flavor", it.flavor())
                        .put("evicted", it.isEvicted())
                        .putPOJO("placed", it.placed()));
        ArrayNode pending = pending(state);
        List<Waiting> waiting = state.pending();
        for (int i = 0; i < waiting.size(); i++) {
            waiting.get(i).blockers().forEach(((ObjectNode) pending.get(i)).putArray("blockers")::add);
        }
        tree.set("pending", pending);
        ArrayNode shares = tree.putArray("shares");
        if (state.queues().fairSharing() != FairSharing.OFF) {
            Map<String, Double> borrowed = state.borrowedShares();
            state.queues()
                    .queues()
                    .forEach(it -> shares.addObject()
                            .put("clusterQueue", it.name())
                            .put("weight", Amounts.of(it.weight()))
                            .put("borrowed", Json.decimal(OptionalDouble.of(borrowed.getOrDefault(it.name(), 0.0)))));
        }
        ArrayNode capacity = tree.putArray("usableCapacity");
        state.usableCapacity()
                .forEach(it -> capacity.addObject()
                        .put("flavor", it.flavor())
                        .put("level", it.level())
                        .put("freeGpus", it.freeGpus())
                        .put("domain", it.domain().orElse(null))
                        .put("largestJob", it.largestJob())
                        .put("largestOnEmptyNodes", it.largestOnEmptyNodes()));
        ArrayNode preempted = tree.putArray("preempted");
        state.preempted()
                .forEach(it -> preempted
                        .addObject()
                        .put("workload", it.workload())
                        .put("by", it.by())
                        .put("reason", it.reason().toString()));
        return Json.print(Json.withFindings(tree, state.findings()));
    }

    static String csv(QueueState state) {
        return Csv.of(PENDING, pending(state));
    }

    private static ArrayNode pending(QueueState state) {
        ArrayNode pending = Json.object().arrayNode();
        for (Waiting it : state.pending()) {
            pending.addObject()
                    .put("workload", it.workload().name())
                    .put("clusterQueue", it.clusterQueue().orElse(null))
                    .put("gpus", it.workload().gpus())
                    .put("reason", it.reason().name())
                    .put("message", it.message());
        }
        return pending;
    }
}
