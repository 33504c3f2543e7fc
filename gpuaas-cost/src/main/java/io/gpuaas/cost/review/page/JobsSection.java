package io.gpuaas.cost.review.page;

import io.gpuaas.allocation.cause.rules.CardOccupancy;
import io.gpuaas.allocation.cause.rules.Job;
import io.gpuaas.allocation.cause.rules.QuarterHourMeans;
import io.gpuaas.cost.html.Tag;
import io.gpuaas.cost.review.explanation.JobQueries;
import io.gpuaas.cost.review.explanation.Phrases;
import io.gpuaas.metrics.dialect.DcgmGauge;
import io.gpuaas.model.time.Span;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** A heat map of each large job's activity over time, with all other jobs in one row. */
record JobsSection(ReportData data) {
    private static final int MAX_JOBS = 24;

    /** Where each shade but the first begins, in percent. */
    private static final List<Integer> SHADES = List.of(10, 25, 40, 60);

    private record JobHours(String name, Job job, double gpuHours) {}

    Tag section() {
        Tag section = SectionParts.section("jobs", "Job activity");
        if (data.jobs().isEmpty() || !data.hasActivity()) {
            return section.add(
                    data.hasActivity()
                            ? SectionParts.missing("Jobs are not kept for this part.", "Narrow by a label or by cards.")
                            : SectionParts.missing(
                                    "No job has an activity reading.",
                                    "It needs dcgm-exporter's "
                                            + DcgmGauge.SM_ACTIVE.names().get(0) + ", or at least GPU_UTIL."));
        }
        TimeAxis axis = new TimeAxis(data.ledger().window());
        List<JobHours> jobs = data.jobs().stream()
                .map(it -> new JobHours(JobQueries.nameOf(it), it, it.gpuHours(any -> true)))
                .sorted(Comparator.comparingDouble(JobHours::gpuHours)
                        .reversed()
                        .thenComparing(JobHours::name))
                .toList();
        List<Tag> rows = SectionParts.rows(
                jobs,
                MAX_JOBS,
                it -> row(
                        it.name.isEmpty() ? Tag.of("em", "(no name)") : SectionParts.name(it.name), List.of(it), axis),
                rest -> row(SectionParts.others(rest, "job"), rest, axis));
        Tag ticks = Tag.of("svg.ticks");
        axis.ticks()
                .forEach(tick -> ticks.add(
                        Tag.of("rect.fixed")
                                .with("x", SectionParts.across(tick.at()))
                                .with("width", 1)
                                .with("height", "100%"),
                        Tag.of("text", tick.label())
                                .with("x", SectionParts.across(tick.at()))
                                .with("dx", 4)
                                .with("y", 11)));
        return section.add(
                legend(),
                SectionParts.table(
                        "heat",
                        rows,
                        Tag.of("th", "Job"),
                        Tag.of("th.bars", ticks),
                        SectionParts.figureHeads("GPU-hours", "U")),
                SectionParts.note(
                        "The largest first, in steps of " + FigureFormats.length(axis.step())
                                + ". A job held nothing where its row is blank.",
                        data.scope().isEmpty() ? "" : " A job that is partly in view is shown whole."));
    }

    private static Tag legend() {
        Tag legend = Tag.of("p.legend", SectionParts.key("shade0", "under " + SHADES.get(0) + "%"));
        IntStream.range(0, SHADES.size())
                .forEach(i -> legend.add(SectionParts.key("shade" + (i + 1), "from " + SHADES.get(i) + "%")));
        return legend.add(SectionParts.key("unread", "held, no reading"));
    }

    private static Tag row(Tag name, List<JobHours> jobs, TimeAxis axis) {
        HeatStrip strip = new HeatStrip(axis);
        jobs.stream().flatMap(it -> it.job.occupancies()).forEach(strip::add);

        BigDecimal hours =
                BigDecimal.valueOf(jobs.stream().mapToDouble(JobHours::gpuHours).sum());
        return SectionParts.row(
                name,
                SectionParts.bars(strip.bars()),
                SectionParts.figures(FigureFormats.decimals(hours, 2), Phrases.percent(strip.activity())));
    }

    /** Card-milliseconds in each step. Steps begin on a quarter hour, as activity readings do. */
    private static final class HeatStrip {
        private final TimeAxis axis;
        private final long first;
        private final long step;
        private final double[] held;
        private final double[] measured;
        private final double[] active;

        HeatStrip(TimeAxis axis) {
            Span window = Span.of(axis.window());
            this.axis = axis;
            this.first = QuarterHourMeans.cellAt(window.start());
            this.step = axis.step().toMillis();
            this.held = new double[(int) ((window.end() - first + step - 1) / step)];
            this.measured = new double[held.length];
            this.active = new double[held.length];
        }

        void add(CardOccupancy occupancy) {
            Span span = occupancy.span();
            double cards = occupancy.cards();
            for (long cell = QuarterHourMeans.cellAt(span.start());
                    cell < span.end();
                    cell += QuarterHourMeans.MILLIS) {
                int at = (int) ((double) (cell - first) / (double) step);
                double time = cards
                        * (double)
                                (Math.min(cell + QuarterHourMeans.MILLIS, span.end()) - Math.max(cell, span.start()));

                double activity = occupancy.activity().mean(cell);
                held[at] += time;
                if (!Double.isNaN(activity)) {
                    measured[at] += time;
                    active[at] += time * activity;
                }
            }
        }

        double activity() {
            return Arrays.stream(active).sum() / Arrays.stream(measured).sum();
        }

        /** Adjacent steps of the same shade merge into one bar. */
        List<Tag> bars() {
            List<Tag> bars = new ArrayList<>();
            int from = 0;
            for (int to = 1; to <= held.length; to++) {
                String shade = shadeAt(from);
                if (to == held.length || !shadeAt(to).equals(shade)) {
                    if (!shade.isEmpty()) {
                        bars.add(SectionParts.bar(
                                shade,
                                Math.max(0, axis.at(first + from * step)),
                                Math.min(1, axis.at(first + to * step))));
                    }
                    from = to;
                }
            }
            return bars;
        }

        private String shadeAt(int at) {
            // Activity is stored as floats, so a steady 40% may come out just under 40.
            double percent = 100 * active[at] / measured[at] + 1e-3;
            long shade = SHADES.stream().filter(it -> percent >= it).count();
            return held[at] == 0 ? "" : measured[at] == 0 ? "unread" : "shade" + shade;
        }
    }
}
