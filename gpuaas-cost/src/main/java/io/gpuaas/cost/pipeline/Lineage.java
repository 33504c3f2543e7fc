package io.gpuaas.cost.pipeline;

import io.gpuaas.model.finding.BadInputException;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Follows the parents in one trace, to part it into requests: an agent's trace holds many. */
final class Lineage {
    /**
     * @param root the id at which its parents end, which is of a root or of a span that is missing
     * @param outermost the highest span of any stage that it lies under, or is
     */
    private record Origin(long root, Optional<Span> outermost) {}

    private final Map<Long, Span> trace;
    private final Map<Long, Origin> origins = new HashMap<>();

    Lineage(Map<Long, Span> trace) {
        this.trace = trace;
    }

    /** The spans of stages, by request. Outermost spans that all differ in name are steps of one request. */
    Collection<List<Span>> requests() {
        Map<Span, List<Span>> trees = trace.values().stream()
                .filter(it -> it.stage() != Span.NO_STAGE)
                .collect(Collectors.groupingBy(it -> origin(it).outermost().orElseThrow()));
        long names = trees.keySet().stream()
                .map(it -> it.stage() + it.name())
                .distinct()
                .count();
        return trees.isEmpty() || names < trees.size()
                ? trees.values()
                : List.of(trees.values().stream().flatMap(List::stream).toList());
    }

    /** A caller's span that was not exported is usual. One that is missing between two stages could hide another. */
    boolean hasLostParent(List<Span> request) {
        return request.stream().mapToLong(it -> origin(it).root()).distinct().count() > 1;
    }

    /** By how many nanoseconds a span starts before the one that it lies under, which only clocks that differ explain. */
    long skew(List<Span> request) {
        return request.stream()
                .mapToLong(it -> origin(it).outermost().orElseThrow().start() - it.start())
                .max()
                .orElse(0);
    }

    private Origin origin(Span span) {
        Deque<Span> path = new ArrayDeque<>();
        long id = span.id();
        for (Span at = span; at != null && !origins.containsKey(id); at = trace.get(at.parent())) {
            path.push(at);
            id = at.parent() == 0 ? at.id() : at.parent();
            if (path.size() > trace.size()) {
                throw new BadInputException("The span " + HexFormat.of().toHexDigits(at.id())
                        + " is its own ancestor. Check what wrote the traces.");
            }
        }
        Origin origin = origins.getOrDefault(id, new Origin(id, Optional.empty()));
        for (Span at : path) {
            if (origin.outermost().isEmpty() && at.stage() != Span.NO_STAGE) {
                origin = new Origin(origin.root(), Optional.of(at));
            }
            origins.put(at.id(), origin);
        }
        return origin;
    }
}
