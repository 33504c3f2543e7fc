package io.gpuaas.cost.pipeline.traces;

import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.text.Texts;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Collects spans by trace, drops duplicates, and assigns each span to its stage. */
public final class Traces {
    private static final int MAX_NAMES_SHOWN = 8;

    /** September 2001. A monotonic clock stays below it, and so does a time in a coarser unit. */
    private static final long MIN_NANOS = 1_000_000_000_000_000_000L;

    private static final long MAX_NANOS = Instant.parse("2100-01-01T00:00:00Z").getEpochSecond() * 1_000_000_000;
    private static final long MAX_NANOS_IN_A_TRACE = Duration.ofDays(1).toNanos();
    private static final long MAX_NANOS_FROM_MEDIAN = Duration.ofDays(365).toNanos();

    final List<StageSpans> stages;
    private final Map<String, Map<Long, TraceSpan>> byId = new TreeMap<>();
    private final Set<String> otherNames = new TreeSet<>();
    private int repeated;

    public Traces(List<StageSpans> stages) {
        this.stages = stages;
    }

    public void add(String trace, String service, TraceSpan span) {
        int owner = TraceSpan.NO_STAGE;
        for (int i = 0; i < stages.size(); i++) {
            if (stages.get(i).owns(service, span.name())) {
                if (owner != TraceSpan.NO_STAGE) {
                    throw new BadInputException("the span '" + Texts.excerpt(span.name()) + "' fits both "
                            + stages.get(owner) + " and " + stages.get(i) + "; tell them apart by spans or service");
                }
                owner = i;
            }
        }
        if (owner == TraceSpan.NO_STAGE && otherNames.size() < MAX_NAMES_SHOWN) {
            otherNames.add("'" + Texts.excerpt(span.name()) + "'"
                    + (service.isEmpty() ? "" : " of " + Texts.excerpt(service)));
        }
        TraceSpan kept =
                span.of(owner, owner == TraceSpan.NO_STAGE ? "" : span.name().intern());
        TraceSpan earlier = byId.computeIfAbsent(trace, it -> new HashMap<>(4)).putIfAbsent(span.id(), kept);
        if (earlier != null && !earlier.equals(kept)) {
            throw new BadInputException("two different spans of trace " + trace + " have the id "
                    + HexFormat.of().toHexDigits(span.id()));
        }
        repeated += earlier == null ? 0 : 1;
    }

    /**
     * Clears impossible times, such as those of a monotonic or unset clock, and returns how many spans had them. This module
     * reads no clock, so the other spans define what is far in the past or the future.
     */
    int clearImpossibleTimes() {
        long[] starts = all().stream()
                .flatMap(it -> it.values().stream())
                .filter(Traces::isPossibleAlone)
                .mapToLong(TraceSpan::start)
                .sorted()
                .toArray();
        long median = starts.length == 0 ? 0 : starts[(starts.length - 1) / 2];
        int count = 0;
        for (Map<Long, TraceSpan> trace : all()) {
            for (TraceSpan span : impossibleIn(trace.values(), median)) {
                trace.put(span.id(), span.withoutTimes());
                count++;
            }
        }
        return count;
    }

    private static boolean isPossibleAlone(TraceSpan span) {
        return span.start() >= MIN_NANOS
                && span.end() >= span.start()
                && span.end() < MAX_NANOS
                && span.end() - span.start() <= MAX_NANOS_IN_A_TRACE;
    }

    /** If a trace's spans lie far apart, the one nearest to the median of all traces is trusted. */
    private static List<TraceSpan> impossibleIn(Collection<TraceSpan> trace, long median) {
        long anchor = trace.stream()
                .filter(Traces::isPossibleAlone)
                .map(TraceSpan::start)
                .min(Comparator.comparingLong(it -> Math.abs(it - median)))
                .orElse(median);
        return trace.stream()
                .filter(it -> !isPossibleAlone(it)
                        || Math.abs(it.start() - anchor) > MAX_NANOS_IN_A_TRACE
                        || Math.abs(it.start() - median) > MAX_NANOS_FROM_MEDIAN)
                .toList();
    }

    Collection<Map<Long, TraceSpan>> all() {
        return byId.values();
    }

    int repeated() {
        return repeated;
    }

    /** Advice to add to a message about spans that were not found. */
    String hint() {
        return "Check the names and services of the stages' spans."
                + (otherNames.isEmpty() ? "" : " Spans of no stage include " + Texts.some(otherNames) + ".");
    }
}
