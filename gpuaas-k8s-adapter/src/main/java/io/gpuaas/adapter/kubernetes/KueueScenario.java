package io.gpuaas.adapter.kubernetes;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuaas.adapter.kubernetes.kueue.KueueConfiguration;
import io.gpuaas.adapter.kubernetes.kueue.KueuePods;
import io.gpuaas.adapter.kubernetes.kueue.KueueQueues;
import io.gpuaas.adapter.kubernetes.kueue.KueueTopologies;
import io.gpuaas.adapter.kubernetes.kueue.ManifestNode;
import io.gpuaas.adapter.kubernetes.objects.Dumps;
import io.gpuaas.allocation.io.Csv;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.allocation.io.TextTable;
import io.gpuaas.allocation.queue.Preemption;
import io.gpuaas.allocation.queue.QueueState;
import io.gpuaas.allocation.queue.Workload;
import io.gpuaas.allocation.topology.TopologyRequest;
import io.gpuaas.metrics.dialect.NvidiaNames;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.party.Queue;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.value.Lists;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Simulates a file of Kueue objects and steps, ignoring any expected outcomes in it. Immutable. */
public final class KueueScenario implements JsonResult {
    private static final int MAX_MEBIBYTES = 64;
    private static final int MAX_STEPS = 2000;
    private static final List<String> KINDS = Lists.concat(
            KueueQueues.KINDS, List.of("Workload", "AdmissionCheck", "Configuration", "Node", "Pod", "Namespace"));

    private final List<String> actions = new ArrayList<>();
    private final List<QueueState> states = new ArrayList<>();
    private KueueObjects objects = new KueueObjects();
    private QueueState state;

    private KueueScenario(ManifestNode top) {
        top.requireOnly(
                "objects", "steps", "fairSharing", "featureGates", "name", "description", "kueueVersion", "source");
        objects.configure(KueueConfiguration.read(top));
        top.at("objects").items().forEach(it -> top.withLocation(() -> add(it, objects)));
        state = top.withLocation(objects::state);
        List<ManifestNode> steps = top.at("steps").items();
        if (steps.size() > MAX_STEPS
                || (long) steps.size() * top.at("objects").items().size() > MAX_STEPS * 500L) {
            throw top.at("steps")
                    .error("the limit is " + MAX_STEPS
                            + ", and a million for steps times objects; replay a usage file instead");
        }
        for (ManifestNode step : steps) {
            state = step.withLocation(() -> take(step));
            states.add(state);
        }
    }

    /**
     * Reads JSON or YAML of at most 64 MiB and 2,000 steps, and simulates the steps.
     *
     * @throws BadInputException with the location of an invalid object or step
     */
    public static KueueScenario read(Path file) {
        return new KueueScenario(
                new ManifestNode(Dumps.readDocument(file, MAX_MEBIBYTES, "a scenario"), file.toString(), ""));
    }

    private static KueueObjects add(ManifestNode object, KueueObjects to) {
        if (KINDS.stream().noneMatch(object.kind()::equalsIgnoreCase)) {
            throw object.at("kind").error("it must be one of " + String.join(", ", KINDS));
        }
        to.add(object.node());
        return to;
    }

    private QueueState take(ManifestNode step) {
        step.at("action").text();
        String action = step.at("action").choice("submit", "finish", "update", "wait");
        switch (action) {
            case "submit" -> {
                Workload workload = workload(step);
                actions.add("submit " + workload.name());
                return state.submit(workload);
            }
            case "finish" -> {
                actions.add("finish " + step.at("workload").text());
                return state.finish(step.at("workload").text());
            }
            case "update" -> {
                objects = objects.with(add(step.at("object"), new KueueObjects()));
                actions.add("update "
                        + step.at("object", "metadata", "name")
                                .text(step.at("object").kind()));
                return state.withQueues(objects.queues());
            }
            default -> {
                Duration time = Duration.ofMillis(step.at("seconds")
                        .quantity()
                        .min(BigDecimal.valueOf(1e12))
                        .movePointRight(3)
                        .longValue());
                actions.add("wait " + step.at("seconds").text() + " s");
                return state.after(time);
            }
        }
    }

    private static Workload workload(ManifestNode step) {
        step.requireOnly(
                "action",
                "workload",
                "queue",
                "namespace",
                "priority",
                "pods",
                "gpusPerPod",
                "requests",
                "nodeSelector",
                "tolerations",
                "affinity",
                "topology",
                "maximumExecutionTimeSeconds",
                "expect",
                "description",
                "note",
                "comment");
        Map<String, BigDecimal> requests = step.at("requests").map(ManifestNode::quantity);
        if (requests.isEmpty() || step.at("gpusPerPod").isPresent()) {
            if (requests.put(NvidiaNames.GPU, step.at("gpusPerPod").quantity()) != null) {
                throw step.at("requests").error("give the GPUs here or as gpusPerPod, not both");
            }
        }
        Optional<TopologyRequest> topology = KueueTopologies.request(step.at("topology"), it -> {
            throw it.error("this is not modelled; the fields here are required, preferred and unconstrained");
        });
        String name = step.at("queue").text();
        Queue queue =
                step.at("namespace").optional(it -> Queue.of(it.text(), name)).orElseGet(() -> Queue.parse(name));
        Workload workload = Workload.of(
                        step.at("workload").text(),
                        queue,
                        List.of(KueuePods.of(
                                step.at("pods").integer(1), requests, KueuePods.requireKnownFields(step), topology)))
                .withPriority(step.at("priority").integer(0));
        return step.at("maximumExecutionTimeSeconds")
                .optional(it -> workload.withTimeLimit(Duration.ofSeconds(it.integer())))
                .orElse(workload);
    }

    /** The state after each step. */
    public List<QueueState> states() {
        return List.copyOf(states);
    }

    /** The findings of all the states, without duplicates. */
    public List<Finding> findings() {
        return Stream.concat(states.stream(), Stream.of(state))
                .flatMap(it -> it.findings().stream())
                .distinct()
                .toList();
    }

    /** Returns what each step changed, and then the last state. */
    public String toTable() {

        TextTable table = TextTable.headed(5, "Step", "Action", "Workload", "Outcome", "");
        changes().stream().skip(1).forEach(table::addRow);
        return table + "\n" + state.toTable();
    }

    /** Returns {@code steps}, each with {@code admitted}, {@code pending}, {@code preempted}, {@code deactivated} and, with a topology, {@code placed}. */
    @Override
    public String toJson() {

        ObjectNode tree = Json.object();
        ArrayNode steps = tree.putArray("steps");
        for (QueueState after : states) {
            ObjectNode step = steps.addObject();
            ObjectNode admitted = step.putObject("admitted");
            after.admitted().forEach((name, it) -> admitted.put(name, it.flavor()));
            after.pending().stream().map(it -> it.workload().name()).sorted().forEach(step.putArray("pending")::add);
            ArrayNode preempted = step.putArray("preempted");
            for (Preemption it : after.preempted()) {
                preempted
                        .addObject()
                        .put("workload", it.workload())
                        .put("by", it.by())
                        .put("reason", it.reason().toString());
            }
            after.deactivated().forEach(step.putArray("deactivated")::add);
            if (!after.queues().topologies().isEmpty()) {
                ObjectNode placed = step.putObject("placed");
                after.admitted()
                        .forEach((name, it) -> it.placed()
                                .forEach((domain, pods) ->
                                        placed.withObjectProperty(name).put(domain, pods)));
            }
        }
        return Json.print(Json.withFindings(tree, findings()));
    }

    /** Returns a row for each change. */
    public String toCsv() {

        return Csv.of(changes().stream()
                .map(row -> row.stream().map(Csv::text).toList())
                .toList());
    }

    /** The headings, and then a row for each change. */
    private List<List<String>> changes() {
        List<List<String>> rows = new ArrayList<>(List.of(List.of("step", "action", "workload", "outcome", "detail")));
        Map<String, String> before = Map.of();
        for (int i = 0; i < states.size(); i++) {
            QueueState after = states.get(i);
            List<List<String>> own = new ArrayList<>();
            Map<String, String> earlier = new HashMap<>(before);
            Map<String, String> now = new HashMap<>();
            for (Preemption it : after.preempted()) {
                own.add(List.of(it.workload(), "preempted", "by " + it.by() + " (" + it.reason() + ")"));
                earlier.remove(it.workload());
            }
            Consumer<List<String>> add = row -> {
                now.put(row.get(0), row.get(1));
                if (!row.get(1).equals(earlier.get(row.get(0)))) {
                    own.add(row);
                }
            };
            after.deactivated().forEach(name -> add.accept(List.of(name, "deactivated", "Its time limit ran out.")));
            after.admitted()
                    .forEach((name, it) -> add.accept(List.of(
                            name,
                            "admitted",
                            it.flavor()
                                    + (it.placed().isEmpty()
                                            ? ""
                                            : " on "
                                                    + Texts.some(
                                                            it.placed().entrySet(),
                                                            at -> at.getKey() + " (" + at.getValue() + ")")))));
            after.pending().forEach(it -> add.accept(List.of(it.workload().name(), "pending", it.message())));
            for (List<String> row : own.isEmpty() ? List.of(List.of("", "", "")) : own) {
                rows.add(Lists.concat(List.of(String.valueOf(i + 1), actions.get(i)), row));
            }
            before = now;
        }
        return rows;
    }

    @Override
    public String toString() {
        return "KueueScenario of " + Texts.count(states.size(), "step") + ", ending in " + state;
    }
}
