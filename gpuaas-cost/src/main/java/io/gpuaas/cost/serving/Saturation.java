package io.gpuaas.cost.serving;

import io.gpuaas.allocation.slo.LoadPoint;
import io.gpuaas.allocation.slo.SloReport;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.party.Slo;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** How many requests a second one replica can take, from a load test or from {@link SloReport#loadPoints history}. */
public final class Saturation implements JsonResult {
    private static final int MAX_POINTS = 20;

    /** A curve has no knee if it stays this close to the line between its ends, or if latency rises by less than half. */
    private static final double MIN_BEND = 0.1;

    private static final double MIN_RISE = 1.5;

    /** {@code latencyRatio} is the larger of the two latencies, each divided by its SLO limit. */
    private record Point(double load, double latencyRatio) {}

    private final OptionalDouble knee;
    private final OptionalDouble sloLimit;

    private Saturation(List<Point> curve) {
        this.knee = kneeOf(curve);
        this.sloLimit = curve.stream()
                .takeWhile(point -> point.latencyRatio() <= 1)
                .mapToDouble(Point::load)
                .max();
    }

    /** Needs at least three different loads. Over 20 points are smoothed by the median of each twentieth of the load range. */
    public static Saturation of(List<LoadPoint> points, Slo slo) {
        double maxLoad =
                points.stream().mapToDouble(LoadPoint::requestsPerSecond).max().orElse(0);
        Map<Double, List<Point>> bins = points.stream()
                .map(it -> new Point(
                        it.requestsPerSecond(),
                        Math.max(
                                over(it.timeToFirstToken(), slo.timeToFirstToken()),
                                over(it.timePerOutputToken(), slo.timePerOutputToken()))))
                .collect(Collectors.groupingBy(
                        it -> points.size() <= MAX_POINTS ? it.load() : Math.ceil(MAX_POINTS * it.load() / maxLoad),
                        TreeMap::new,
                        Collectors.toList()));
        if (bins.size() < 3) {
            throw new BadInputException("A saturation point needs at least three different loads, not " + bins.size());
        }
        return new Saturation(bins.values().stream()
                .map(bin -> new Point(median(bin, Point::load), median(bin, Point::latencyRatio)))
                .toList());
    }

    private static double over(Duration latency, Duration limit) {
        return (double) latency.toNanos() / (double) limit.toNanos();
    }

    private static double median(List<Point> bin, ToDoubleFunction<Point> figure) {
        return bin.stream().mapToDouble(figure).sorted().toArray()[bin.size() / 2];
    }

    /** The point furthest below the chord, with both axes scaled to 1. */
    private static OptionalDouble kneeOf(List<Point> curve) {
        Point first = curve.get(0);
        Point last = curve.get(curve.size() - 1);
        ToDoubleFunction<Point> bend = point -> (point.load() - first.load()) / (last.load() - first.load())
                - (point.latencyRatio() - first.latencyRatio()) / (last.latencyRatio() - first.latencyRatio());
        return curve.stream()
                .filter(point ->
                        last.latencyRatio() > MIN_RISE * first.latencyRatio() && bend.applyAsDouble(point) >= MIN_BEND)
                .max(Comparator.comparingDouble(bend))
                .stream()
                .mapToDouble(Point::load)
                .findFirst();
    }

    /** The load after which latency climbs. Empty if the loads did not reach it. */
    public OptionalDouble knee() {
        return knee;
    }

    /** The highest measured load up to which the SLO was met. Empty if it failed at the lowest load. */
    public OptionalDouble sloLimit() {
        return sloLimit;
    }

    /** The requests a second to plan for a replica: the lower of knee and SLO limit. With no knee, it may handle more. */
    public OptionalDouble goodput() {
        return sloLimit.stream()
                .map(limit -> Math.min(limit, knee.orElse(limit)))
                .findFirst();
    }

    @Override
    public String toString() {
        return goodput().isEmpty()
                ? "The SLO fails at every load"
                : "Saturation at " + (knee.isEmpty() ? "no less than " : "")
                        + goodput().getAsDouble() + " requests/s";
    }
}
