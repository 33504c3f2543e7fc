package io.gpuaas.cost.review.explanation;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuaas.allocation.cause.Cause;
import io.gpuaas.allocation.io.FindingTable;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.output.Keys;
import io.gpuaas.cost.output.Rows;
import io.gpuaas.model.document.Choices;
import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** An explanation as a table, JSON and CSV. */
public record ExplanationFormats(CauseBreakdown explanation, List<String> by) {
    /** A fleet has several lines for each pod, so JSON and CSV are made from this many at a time. */
    private static final int BATCH = 1000;

    private static List<BigDecimal> hoursOf(List<CauseTotal> lines) {
        return CauseBreakdown.inUnitsOf(
                GpuTime.ofHours(1), 1, lines.stream().map(CauseTotal::gpuTime).toList());
    }

    private static Rows rows(List<String> dimensions, List<CauseTotal> lines) {
        return rows(dimensions, lines, hoursOf(lines));
    }

    private static Rows rows(List<String> dimensions, List<CauseTotal> lines, List<BigDecimal> hours) {
        Rows rows = new Rows(dimensions, "cause", "recoverable", "points", "gpuHours", "cost");

        for (int i = 0; i < lines.size(); i++) {
            CauseTotal line = lines.get(i);
            rows.add(
                    Keys.of(line.key()),
                    Choices.nameOf(line.cause()),
                    line.cause().isRecoverable(),
                    line.points(),
                    hours.get(i),
                    line.cost());
        }
        return rows;
    }

    private List<CauseTotal> groups() {
        return explanation.by(by.toArray(String[]::new));
    }

    private Stream<Rows> batches(List<CauseTotal> lines) {
        List<BigDecimal> hours = hoursOf(lines);
        return IntStream.iterate(0, from -> from < lines.size(), from -> from + BATCH)
                .mapToObj(from -> {
                    int to = Math.min(lines.size(), from + BATCH);
                    return rows(by, lines.subList(from, to), hours.subList(from, to));
                });
    }

    private GpuTime total() {
        return Sums.time(explanation.causes(), CauseTotal::gpuTime);
    }

    private Money totalCost() {
        return Sums.of(explanation.currency(), explanation.causes(), CauseTotal::cost);
    }

    private Optional<BigDecimal> totalPoints() {
        return explanation.causes().stream()
                .flatMap(it -> it.points().stream())
                .reduce(BigDecimal::add)
                .map(Texts::trimmed);
    }

    public String table() {
        Rows causes = new Rows(List.of("Cause"), "recoverable", "points", "gpuHours", "cost");
        explanation
                .causes()
                .forEach(line -> causes.add(
                        Map.of("Cause", Choices.nameOf(line.cause())),
                        line.cause().isRecoverable(),
                        line.points(),
                        line.gpuTime().hours(),
                        line.cost()));
        causes.addTotal("Total", "", totalPoints(), total().hours(), totalCost());
        StringBuilder text = new StringBuilder(SafeText.printable("Where GPU time went in " + explanation.window()
                        + explanation.scope().stream().map(it -> ", " + it).collect(Collectors.joining())
                        + ", in " + explanation.currency()))
                .append("\n\n")
                .append(causes.table())
                .append("\nHidden costs: idle ")
                .append(shown(explanation.idleCost()))
                .append(", queueing ")
                .append(shown(explanation.queueingCost()))
                .append(", cold start ")
                .append(shown(explanation.coldStartCost()))
                .append('\n');
        for (CauseTotal line : explanation.causes()) {
            if (!line.evidence().isEmpty() && line.cause() != Cause.WORK) {
                text.append('\n').append(Choices.nameOf(line.cause())).append('\n');
                line.evidence().forEach(it -> text.append("  ").append(it).append('\n'));
            }
        }
        String findingsText = FindingTable.format(explanation.findings());
        return text
                + (by.isEmpty() ? "" : "\n" + rows(by, groups()).table())
                + findingsText
                + (findingsText.isEmpty() || explanation.scope().isEmpty()
                        ? ""
                        : "These amounts are of the whole fleet.\n");
    }

    private static String shown(Optional<Money> cost) {
        return cost.map(it -> Texts.grouped(it.amount())).orElse("unknown");
    }

    public String json() {
        ObjectNode tree = Json.of(explanation.window(), explanation.currency());
        tree.putObject("totals")
                .put(
                        "capacityGpuHours",
                        explanation.capacity().map(GpuTime::hours).orElse(null))
                .put("points", totalPoints().orElse(null))
                .put("gpuHours", total().hours())
                .put("cost", totalCost().amount());
        JsonNode known = rows(List.of(), explanation.causes())
                .putIn(Json.object(), "causes")
                .path("causes");
        List<Cause> order = explanation.causes().stream().map(CauseTotal::cause).toList();
        ArrayNode all = tree.putArray("causes");
        for (Cause cause : Cause.values()) {
            int at = order.indexOf(cause);
            ObjectNode own =
                    all.addObject().put("cause", Choices.nameOf(cause)).put("recoverable", cause.isRecoverable());
            Stream.of("points", "gpuHours", "cost")
                    .forEach(name -> own.set(name, known.path(at).get(name)));
            (at < 0 ? List.<String>of() : explanation.causes().get(at).evidence())
                    .forEach(own.putArray("evidence")::add);
        }
        tree.putObject("hiddenCosts")
                .put("idle", explanation.idleCost().map(Money::amount).orElse(null))
                .put("queueing", explanation.queueingCost().map(Money::amount).orElse(null))
                .put("coldStart", explanation.coldStartCost().map(Money::amount).orElse(null));
        if (!by.isEmpty()) {
            tree.putPOJO(
                    "lines",
                    batches(groups())
                            .flatMap(it ->
                                    Json.each(it.putIn(Json.object(), "lines").path("lines")))
                            .iterator());
        }
        return Json.print(Json.withFindings(tree, explanation.findings()));
    }

    public String csv() {
        String header = rows(by, List.of()).csv(explanation.currency());
        return batches(by.isEmpty() ? explanation.causes() : groups())
                .map(it -> it.csv(explanation.currency()).substring(header.length()))
                .collect(Collectors.joining("", header, ""));
    }
}
