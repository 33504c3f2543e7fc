package io.gpuaas.cost.review.page;

import io.gpuaas.allocation.ledger.Key;
import io.gpuaas.allocation.ledger.Usage;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.html.Tag;
import io.gpuaas.cost.review.explanation.Phrases;
import io.gpuaas.cost.statement.Line;
import io.gpuaas.cost.statement.Statement;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/** The page's table of the bill's lines, costliest first. */
final class TeamsSection {
    static final int MAX_LISTED = 500;

    private final ReportData data;
    private final Statement bill;
    private final Optional<Map<Line, IdleSummary>> causes;

    TeamsSection(ReportData data) {
        this.data = data;
        this.bill = data.statement();
        this.causes = IdleSummary.fromCauses(data);
    }

    Tag section() {
        String by = String.join(", ", bill.dimensions());
        Tag section = SectionParts.section("teams", by.equals("team") ? "Teams" : "Cost by " + by);
        if (bill.lines().isEmpty()) {
            return section.add(SectionParts.missing("Nobody was seen to hold a GPU.", "So there is nothing to bill."));
        }
        List<Line> lines = bill.lines().stream()
                .sorted(Comparator.comparing(Line::cost).reversed())
                .toList();
        Optional<Money> idle = idleCostOf(lines);
        Money highestCost = lines.get(0).cost();
        List<Tag> rows = SectionParts.rows(lines, MAX_LISTED, line -> row(line, highestCost), this::rest);
        rows.add(SectionParts.sumRow(
                "Billed",
                Tag.of("td"),
                SectionParts.figures(
                        FigureFormats.hours(bill.usage().allocated()),
                        Texts.percent(bill.usage().utilization()),
                        FigureFormats.amount(bill.billedCost()),
                        FigureFormats.amount(idle)),
                Tag.of("td")));
        return section.add(
                data.hasActivity()
                        ? Tag.of(
                                "p.legend",
                                SectionParts.key("total", "Cost"),
                                SectionParts.key("loss", "Its idle part"))
                        : "",
                SectionParts.table(
                        "teams",
                        rows,
                        Tag.of("th", by.equals("team") ? "Team" : by),
                        Tag.of("th"),
                        SectionParts.figureHeads("GPU-hours", "U", "Cost", "Idle cost"),
                        Tag.of("th", "Largest loss")),
                SectionParts.note(
                        causes.isPresent()
                                ? "Idle cost is shown, not added. It is at the cards' rates, and leaves out time with no reading."
                                : "Causes are not kept for these groups, so idle cost is the bill's: cost \u00d7 (1 \u2212 U).",
                        idle.equals(data.idleCost())
                                        || (idle.isEmpty() && data.explanation().isEmpty())
                                ? ""
                                : causes.isPresent() || data.explanation().isEmpty()
                                        ? " Each line is rounded, so their sum differs a little from the headline's."
                                        : " The headline's differs: it is at the cards' rates, and leaves out time with no reading.",
                        bill.priceVariance().amount().signum() == 0
                                ? ""
                                : " MIG profile prices bill " + FigureFormats.money(bill.priceVariance())
                                        + " more than the cards' rates."));
    }

    private IdleSummary idleSummaryOf(Line line) {
        return causes.map(it -> it.get(line)).orElseGet(() -> new IdleSummary(line.idleCost(), Optional.empty()));
    }

    /** The causes skip unmeasured time. The bill's idle cost is unknown if any line's is. */
    private Optional<Money> idleCostOf(List<Line> lines) {
        List<Money> known =
                lines.stream().flatMap(it -> idleSummaryOf(it).cost().stream()).toList();
        return known.stream().reduce(Money::plus).filter(it -> causes.isPresent() || known.size() == lines.size());
    }

    static List<Object> nameOf(Key key) {
        List<Object> parts = new ArrayList<>();
        for (String value : key.values()) {
            parts.add(parts.isEmpty() ? "" : " / ");
            parts.add(value == null ? Tag.of("em", "(none)") : SectionParts.name(value));
        }
        return parts;
    }

    private Tag row(Line line, Money highestCost) {
        IdleSummary idle = idleSummaryOf(line);
        ToDoubleFunction<Money> part =
                cost -> cost.amount().doubleValue() / highestCost.amount().doubleValue();
        double end = part.applyAsDouble(line.cost());
        double busy = Math.max(0, end - idle.cost().map(part::applyAsDouble).orElse(0.0));
        return SectionParts.row(
                nameOf(line.key()),
                SectionParts.bars(SectionParts.bar("total", 0, busy), SectionParts.bar("loss", busy, end)),
                SectionParts.figures(
                        FigureFormats.hours(line.usage().allocated()),
                        Texts.percent(line.usage().utilization()),
                        FigureFormats.amount(line.cost()),
                        FigureFormats.amount(idle.cost())),
                Tag.of("td.cause", idle.mainCause().map(it -> CauseTitle.of(it).title())));
    }

    private Tag rest(List<Line> lines) {
        ToDoubleFunction<Function<Usage, GpuTime>> hours =
                time -> Sums.time(lines, time.compose(Line::usage)).hours().doubleValue();

        return SectionParts.row(
                SectionParts.others(lines, "line"),
                Tag.of("td"),
                SectionParts.figures(
                        FigureFormats.hours(Sums.time(lines, Line::gpuTime)),
                        Phrases.percent(hours.applyAsDouble(Usage::active) / hours.applyAsDouble(Usage::measured)),
                        FigureFormats.amount(Sums.of(bill.currency(), lines, Line::cost)),
                        FigureFormats.amount(idleCostOf(lines))),
                Tag.of("td"));
    }
}
