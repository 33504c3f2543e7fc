package io.gpuaas.cost.review.page;

import io.gpuaas.allocation.ledger.Usage;
import io.gpuaas.cost.html.Tag;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Window;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.Function;

/** A, U and E over time. A line breaks where its figure is not known. */
record TrendSection(ReportData data) {
    private static final int WIDTH = 960;
    private static final int HEIGHT = 230;
    private static final int LEFT = 42;
    private static final int TOP = 10;
    private static final int BOTTOM = 204;

    private record Curve(String kind, String name, Function<Usage, OptionalDouble> ratio) {}

    private static final List<Curve> CURVES = List.of(
            new Curve("allocation", "A, allocation", Usage::allocation),
            new Curve("utilization", "U, utilization", Usage::utilization),
            new Curve("effective", "E, effective", Usage::effective));

    Tag section() {
        Tag section = SectionParts.section("trend", "A, U and E over time");
        if (CURVES.stream().allMatch(it -> it.ratio.apply(data.usage()).isEmpty())) {
            return section.add(
                    SectionParts.missing(
                            "None of the three is known.",
                            "A needs the capacity, U an activity reading, and E both. Prometheus with dcgm-exporter has them."));
        }
        TimeAxis axis = new TimeAxis(data.ledger().window());
        Map<Window, Usage> steps = data.ledger().overTime(axis.step());
        Tag chart = grid(axis);
        Tag legend = Tag.of("p.legend");
        for (Curve curve : CURVES) {

            chart.add(Tag.of("path." + curve.kind).with("d", path(curve, steps, axis)));
            legend.add(Tag.of(
                    "span",
                    Tag.of("svg.stroke", Tag.of("path." + curve.kind).with("d", "M0 6H28"))
                            .with("aria-hidden", true),
                    curve.name + ": " + Texts.percent(curve.ratio.apply(data.usage()))));
        }
        return section.add(
                legend,
                chart,
                SectionParts.note("Each point is the mean of " + FigureFormats.length(axis.step())
                        + ". A line breaks where its figure is not known."));
    }

    private static Tag grid(TimeAxis axis) {
        Tag chart = Tag.of("svg.chart")
                .with("viewBox", "0 0 " + WIDTH + " " + HEIGHT)
                .with("role", "img")
                .with("aria-label", "A, U and E over time, from 0 to 100%");
        for (int percent = 0; percent <= 100; percent += 25) {
            String y = y(percent / 100.0);
            chart.add(
                    Tag.of("path.grid").with("d", "M" + LEFT + " " + y + "H" + WIDTH),
                    Tag.of("text", percent + "%")
                            .with("x", LEFT - 6)
                            .with("y", y)
                            .with("dy", 4)
                            .with("text-anchor", "end"));
        }
        axis.ticks()
                .forEach(tick -> chart.add(
                        Tag.of("path.grid").with("d", "M" + x(tick.at()) + " " + TOP + "V" + (HEIGHT - 6)),
                        Tag.of("text", tick.label())
                                .with("x", x(tick.at()))
                                .with("dx", 4)
                                .with("y", HEIGHT - 8)));
        return chart;
    }

    /** The line runs through the middle of each step, and extends to the step's edge next to a gap. */
    private static String path(Curve curve, Map<Window, Usage> steps, TimeAxis axis) {
        StringBuilder path = new StringBuilder();
        String ending = "";
        for (Map.Entry<Window, Usage> step : steps.entrySet()) {
            OptionalDouble ratio = curve.ratio.apply(step.getValue());
            if (ratio.isEmpty()) {
                path.append(ending);
                ending = "";
                continue;
            }
            double from = axis.at(step.getKey().start().toEpochMilli());
            double to = axis.at(step.getKey().end().toEpochMilli());
            String y = " " + y(ratio.getAsDouble());
            path.append(ending.isEmpty() ? "M" + x(from) + y : "").append("L" + x((from + to) / 2) + y);
            ending = "H" + x(to);
        }
        return path + ending;
    }

    private static String x(double part) {
        return FigureFormats.coordinate(LEFT + part * (WIDTH - LEFT));
    }

    private static String y(double ratio) {
        return FigureFormats.coordinate(BOTTOM - Math.min(1, ratio) * (BOTTOM - TOP));
    }
}
