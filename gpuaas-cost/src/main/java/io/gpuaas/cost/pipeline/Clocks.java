package io.gpuaas.cost.pipeline;

import io.gpuaas.model.finding.Finding;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * How far the clocks of a pipeline's nodes differ. A span cannot start before the one that it lies under. It can end
 * after it, if that one only handed the request on; so that counts only where the outer one seems to have waited.
 */
final class Clocks {
    private static final long HARMLESS_NANOS = 1_000_000;

    /** Both are of the requests in which a stage ended late: the nanoseconds of those that were waited for, and the count of all. */
    private final Map<Integer, LongSummaryStatistics> awaited = new HashMap<>();

    private final Map<Integer, Integer> late = new HashMap<>();
    private final LongSummaryStatistics early = new LongSummaryStatistics();

    /** Takes a request's spans, and what gives the outermost span above each. */
    void add(List<Span> request, UnaryOperator<Span> outermost) {
        early.accept(request.stream()
                .mapToLong(it -> outermost.apply(it).start() - it.start())
                .max()
                .orElse(0));
        request.stream()
                .filter(it -> it.end() - outermost.apply(it).end() > HARMLESS_NANOS)
                .collect(Collectors.toMap(Span::stage, it -> it, (one, other) -> one.end() > other.end() ? one : other))
                .forEach((stage, span) -> addLate(span, outermost.apply(span)));
    }

    private void addLate(Span span, Span outer) {
        long length = span.end() - span.start();
        long spare = outer.end() - outer.start() - length;
        late.merge(span.stage(), 1, Integer::sum);
        if (spare >= 0 && (spare <= length / 4 || outer.end() - span.start() > HARMLESS_NANOS)) {
            awaited.computeIfAbsent(span.stage(), it -> new LongSummaryStatistics())
                    .accept(span.end() - outer.end());
        }
    }

    /** A few spans fit into a parent that did not wait, by chance. */
    private Stream<LongSummaryStatistics> overruns() {
        return awaited.entrySet().stream()
                .filter(it -> it.getValue().getCount() >= 0.75 * late.getOrDefault(it.getKey(), 0))
                .map(Map.Entry::getValue);
    }

    boolean differ() {
        return finding().isPresent();
    }

    /** The least by which they shift a time between two stages, as a mean over the requests. */
    double meanSeconds() {
        long overrun = overruns().mapToLong(LongSummaryStatistics::getSum).max().orElse(0);
        return differ() ? (double) Math.max(early.getSum(), overrun) / 1e9 / (double) early.getCount() : 0;
    }

    Optional<Finding> finding() {
        long overrun = overruns().mapToLong(LongSummaryStatistics::getMax).max().orElse(0);
        long most = Math.max(early.getMax(), overrun);
        return most <= HARMLESS_NANOS
                ? Optional.empty()
                : Optional.of(Finding.of(
                        Finding.Code.IMPOSSIBLE_VALUE,
                        (most == overrun
                                        ? "Spans end up to " + most / 1_000_000
                                                + " ms after parents that seem to wait for them"
                                        : "Spans start up to " + most / 1_000_000 + " ms before their parents")
                                + ", so the times between stages are off by that or more. Those that it could change by a tenth are left out.",
                        "Synchronise the nodes' clocks."));
    }
}
