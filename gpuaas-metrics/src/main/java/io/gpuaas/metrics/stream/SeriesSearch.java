package io.gpuaas.metrics.stream;

import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.model.time.Span;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Finds the other end of an outage: the nearest sample for each value of a label. The store's index rules out most of the
 * time, so a search over months reads only a day or two.
 */
public record SeriesSearch(SeriesReader reader, String label, List<Selector> selectors) {
    private static final long FIRST_STEP = Duration.ofHours(1).toMillis();

    /** The values that may have samples in a span. "" stands for series without the label. */
    public Set<String> listedIn(Span span, boolean withBlank) {
        if (span.isEmpty() || selectors.isEmpty()) {
            return Set.of();
        }
        Set<String> values = new TreeSet<>(reader.store().labelValues(label, selectors, span.toWindow()));
        if (withBlank
                && !reader.store()
                        .labelValues(Selector.NAME_LABEL, narrowed(Set.of("")), span.toWindow())
                        .isEmpty()) {
            values.add("");
        }
        return values;
    }

    /** The time of the last sample in the span, for each value that has one. */
    public Map<String, Long> last(Collection<String> wanted, Span span) {
        return find(wanted, span, true);
    }

    public Map<String, Long> first(Collection<String> wanted, Span span) {
        return find(wanted, span, false);
    }

    private Map<String, Long> find(Collection<String> wanted, Span span, boolean backwards) {
        Map<String, Long> found = new TreeMap<>();
        search(wanted, span, backwards, FIRST_STEP, found);
        return found;
    }

    /** Most gaps are short, so the search starts with the nearest hour and then widens. */
    private void search(Collection<String> wanted, Span span, boolean backwards, long step, Map<String, Long> found) {
        Set<String> open = new TreeSet<>(wanted);
        open.removeAll(found.keySet());
        if (!open.isEmpty()) {
            open.retainAll(listedIn(span, open.contains("")));
        }
        if (open.isEmpty()) {
            return;
        }
        if (span.length() <= Math.min(step, Span.DAY)) {
            read(open, span, backwards, found);
            return;
        }
        long near = Math.min(step, span.length() / 2);
        Span first = backwards ? new Span(span.end() - near, span.end()) : new Span(span.start(), span.start() + near);
        search(open, first, backwards, step, found);
        search(open, span.without(List.of(first)).get(0), backwards, Math.min(4 * step, 32 * Span.DAY), found);
    }

    private void read(Set<String> values, Span span, boolean backwards, Map<String, Long> found) {
        for (Selector selector : narrowed(values)) {
            reader.pieces(selector, span, (labels, times, ignored, count) -> {
                String value = labels.getOrEmpty(label);
                // A store may add a label that its index lacks.
                String key = values.contains("") && !values.contains(value) ? "" : value;
                found.merge(key, times[backwards ? count - 1 : 0], backwards ? Math::max : Math::min);
            });
        }
    }

    private List<Selector> narrowed(Set<String> values) {
        List<LabelMatcher> matchers = values.size() == 1
                ? List.of(LabelMatcher.of(
                        label, LabelMatcher.Operator.EQUAL, values.iterator().next()))
                : SeriesReader.anyOf(label, values);
        return matchers.stream()
                .flatMap(matcher -> selectors.stream().map(it -> it.and(List.of(matcher))))
                .toList();
    }
}
