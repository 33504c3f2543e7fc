package io.gpuaas.cost.review;

import io.gpuaas.allocation.io.FindingTable;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.cost.output.Rows;
import io.gpuaas.model.document.Choices;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.json.JsonResult;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The platform's seven acceptance checks, each passed, failed or not measurable. Immutable. */
public final class Scorecard implements JsonResult {
    private final Review review;
    private final List<CheckLine> lines;

    Scorecard(Review review) {
        this.review = review;
        this.lines = Stream.of(Check.values())
                .map(new CheckEvaluator(review)::measure)
                .map(line -> line.verdict() == CheckLine.Verdict.NOT_MEASURABLE
                        ? review.attested.getOrDefault(line.check(), line)
                        : line)
                .toList();
    }

    /** In the order of {@link Check}. */
    public List<CheckLine> lines() {
        return lines;
    }

    /** Returns the line of one check. Every check has one. */
    public CheckLine line(Check check) {
        return lines.stream().filter(it -> it.check() == check).findFirst().orElseThrow();
    }

    /** The findings on the ledger and the signals. */
    public List<Finding> findings() {
        return review.findings;
    }

    private Rows rows() {
        Rows rows = new Rows(List.of(), "check", "verdict", "title", "evidence");
        lines.forEach(it -> rows.add(
                Map.of(),
                Choices.nameOf(it.check()),
                Choices.nameOf(it.verdict()),
                it.check().title(),
                it.evidence()));
        return rows;
    }

    /** Returns each verdict with its evidence, followed by the findings, for a terminal. */
    public String toTable() {
        return "Acceptance checks for " + review.ledger.window() + "\n"
                + lines.stream()
                        .map(it -> "\n" + it.verdict().name().replace('_', ' ') + ": "
                                + it.check().title() + " (" + Choices.nameOf(it.check()) + ")\n  "
                                + SafeText.printable(it.evidence()) + "\n")
                        .collect(Collectors.joining())
                + FindingTable.format(findings());
    }

    /** Returns the checks and findings as JSON. */
    @Override
    public String toJson() {
        return Json.print(Json.withFindings(
                rows().putIn(Json.of(review.ledger.window(), review.rates.currency()), "checks"), findings()));
    }

    /** Returns a row for each check. */
    public String toCsv() {
        return rows().csv(review.rates.currency());
    }

    @Override
    public String toString() {
        return toTable();
    }
}
