package io.gpuaas.cost.request;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.allocation.queue.Waiting;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.text.Texts;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.immutables.value.Value;

/** The answer to a request: a placement, or every reason against one. */
@Value.Immutable
public abstract class Decision implements JsonResult {
    Decision() {}

    /** What was asked for, unchanged. */
    public abstract GpuRequest request();

    /** Where the request would run. Empty if it is refused. */
    public abstract Optional<Placement> placement();

    /** The reasons for refusing the request. Empty if it is approved. */
    public abstract List<Objection> objections();

    /** Warnings that did not affect the decision, such as that no budget was checked. */
    public abstract List<Finding> findings();

    /** Returns a few lines of text for the requester. */
    public String toTable() {
        return placement()
                .map(this::approval)
                .orElseGet(() -> objections().stream()
                        .map(it -> "  " + it + "\n")
                        .collect(Collectors.joining("", "Refused:\n", "")));
    }

    private String approval(Placement it) {
        String start = it.waiting()
                .map(why -> "It would wait. " + why.message()
                        + it.startsWithin()
                                .map(time -> " If nothing else comes, it starts within " + Texts.duration(time) + ".")
                                .orElse(" It waits for work that has no time limit."))
                .orElse("It would start now.");
        List<String> lines = new ArrayList<>();
        lines.add("Approved: " + it.model() + " (" + it.flavor().name() + ") in " + it.cluster()
                + ", through the queue " + it.queue() + ".");
        lines.add(start);
        it.preempts()
                .forEach(other -> lines.add("It would preempt " + other.workload() + " (" + other.reason() + ")."));
        lines.add("It costs " + it.perHour() + " an hour, and at most " + it.mostCost() + " for "
                + Texts.grouped(it.mostGpuTime().hours()) + " GPU-hours"
                + (request().kind() == GpuRequest.Kind.ENDPOINT ? " until " + it.pricedUntil() + "." : "."));
        return lines.stream().map(line -> SafeText.printable(line) + "\n").collect(Collectors.joining());
    }

    /** Returns whether it is approved, the objections, the placement or null, and the findings. */
    @Override
    public String toJson() {
        ObjectNode tree = Json.object()
                .put("name", request().name())
                .put("approved", placement().isPresent());
        ArrayNode reasons = tree.putArray("objections");
        objections()
                .forEach(it -> reasons.addObject().put("kind", it.kind().name()).put("message", it.message()));
        tree.putNull("placement");
        placement().ifPresent(it -> {
            ArrayNode victims = tree.putObject("placement")
                    .put("cluster", it.cluster())
                    .put("queue", it.queue().toString())
                    .put("flavor", it.flavor().name())
                    .put("model", it.model().name())
                    .put("currency", it.mostCost().currency().getCurrencyCode())
                    .put("perHour", it.perHour().amount())
                    .put("mostCost", it.mostCost().amount())
                    .put("mostGpuHours", it.mostGpuTime().hours())
                    .put("pricedUntil", it.pricedUntil().toString())
                    .put("startsNow", it.waiting().isEmpty())
                    .put("waitsBecause", it.waiting().map(Waiting::message).orElse(null))
                    .put(
                            "startsWithinSeconds",
                            it.startsWithin().map(Duration::toSeconds).orElse(null))
                    .putArray("preempts");
            it.preempts().forEach(victim -> victims.add(victim.workload()));
        });
        return Json.print(Json.withFindings(tree, findings()));
    }

    @Override
    public String toString() {
        return toTable();
    }
}
