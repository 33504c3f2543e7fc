package io.gpuaas.cost.invoice;

import io.gpuaas.cost.html.Tag;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Window;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.function.BiFunction;

/** A bar for each day of a period, with the hours that commitments covered at its foot. */
record DayChart(List<DayUse> days, Window window) {
    private static final double LEFT = 52;
    private static final double WIDTH = 660;
    private static final double TOP = 8;
    private static final double HEIGHT = 120;
    private static final int MAX_LABELS = 8;

    List<Tag> tags() {
        List<LocalDate> all = DayUse.daysOf(window);
        double step = WIDTH / all.size();
        BigDecimal most = days.stream()
                .map(DayUse::gpuHours)
                .reduce(new BigDecimal("0.01"), BigDecimal::max)
                .round(new MathContext(2, RoundingMode.CEILING));
        Tag chart = Tag.of("svg.chart")
                .with("viewBox", "0 0 720 150")
                .with("role", "img")
                .with("aria-label", "GPU-hours by day");
        for (int half = 0; half <= 2; half++) {
            double y = TOP + HEIGHT * (1 - half / 2.0);
            chart.add(
                    rect("grid", LEFT, y, WIDTH, 0.6),
                    text(
                            Texts.grouped(Texts.trimmed(most.multiply(BigDecimal.valueOf(5L * half, 1)))),
                            LEFT - 6,
                            y + 4,
                            "end"));
        }
        for (DayUse day : days) {
            double x = LEFT + step * ((double) ChronoUnit.DAYS.between(all.get(0), day.day()) + 0.12);
            BiFunction<String, BigDecimal, Tag> bar = (kind, hours) -> {
                double height = HEIGHT * hours.doubleValue() / most.doubleValue();
                return rect(kind, x, TOP + HEIGHT - height, 0.76 * step, height);
            };
            chart.add(Tag.of(
                    "g",
                    Tag.of("title", day.day() + ": " + Texts.fixed(day.gpuHours(), 2) + " GPU-hours"),
                    bar.apply("held", day.gpuHours()),
                    bar.apply("covered", day.coveredGpuHours())));
        }
        for (int i = 0; i < all.size(); i += (all.size() + MAX_LABELS - 1) / MAX_LABELS) {
            chart.add(text(
                    DateTimeFormatter.ofPattern("d MMM", Locale.ENGLISH).format(all.get(i)),
                    LEFT + step * (i + 0.5),
                    TOP + HEIGHT + 16,
                    "middle"));
        }
        return days.stream().allMatch(it -> it.coveredGpuHours().signum() == 0)
                ? List.of(chart)
                : List.of(
                        chart,
                        Tag.of(
                                "p.legend",
                                Tag.of("span.covered", "Covered by a commitment"),
                                Tag.of("span.held", "Not covered")));
    }

    private static Tag rect(String kind, double x, double y, double width, double height) {
        return Tag.of("rect." + kind)
                .with("x", place(x))
                .with("y", place(y))
                .with("width", place(width))
                .with("height", place(height));
    }

    private static Tag text(String words, double x, double y, String anchor) {
        return Tag.of("text", words).with("x", place(x)).with("y", place(y)).with("text-anchor", anchor);
    }

    private static String place(double value) {
        return Texts.rounded(BigDecimal.valueOf(value), 2).toPlainString();
    }
}
