package io.gpuaas.adapter.prometheus;

import io.gpuaas.metrics.series.Selector;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import io.gpuaas.model.value.Lists;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;

/** Lists the values of a label by queries, one metric at a time. Each reads samples, so its answer is kept. Thread-safe. */
final class QueriedValues {
    private final QueryApi queries;
    private final WindowSplitter splitter;
    private final LetterCase letterCase;
    private final Instant now;
    private final Map<List<Object>, Set<String>> answers = new ConcurrentHashMap<>();
    private final Map<Window, Set<String>> metrics = new ConcurrentHashMap<>();

    QueriedValues(QueryApi queries, WindowSplitter splitter, LetterCase letterCase, Instant now) {
        this.queries = queries;
        this.splitter = splitter;
        this.letterCase = letterCase;
        this.now = now;
    }

    Set<String> of(String label, List<Selector> selectors, Window window) throws ErrorResponse {
        boolean isOfNames = label.equals(Selector.NAME_LABEL);
        Set<String> known = metricsIn(window);
        Set<String> values = new TreeSet<>();
        for (Selector selector : selectors) {
            boolean isListed = known.contains(selector.metric().toLowerCase(Locale.ROOT));
            List<Window> pieces = piecesOf(window);
            // A store may cut its list of names, so a metric that is not on it is looked for in the middle of the
            // window.
            for (Window piece : isListed ? pieces : pieces.stream().limit(1).toList()) {
                if (!(isOfNames && values.contains(selector.metric()))) {
                    values.addAll(in(label, selector, piece));
                }
            }
        }
        return values;
    }

    /** Every store lists its metrics' names, if it gets no selector. */
    private Set<String> metricsIn(Window window) throws ErrorResponse {
        Set<String> known = metrics.get(window);
        if (known == null) {
            Set<String> names = new HashSet<>();
            splitter.readBounded(
                    Selector.NAME_LABEL,
                    window,
                    part -> queries.labelValues(
                                    LabelIndex.subjectOf(Selector.NAME_LABEL), Selector.NAME_LABEL, List.of(), part)
                            .forEach(name -> names.add(name.toLowerCase(Locale.ROOT))));
            metrics.put(window, names);
            return names;
        }
        return known;
    }

    /** The part of the window that is not far in the future, with the middle first. */
    private List<Window> piecesOf(Window window) {
        Span span = Span.of(window);
        long middle = span.start() + span.length() / 2;
        Span first = new Span(middle, middle)
                .widened(WindowSplitter.MAX_QUERY_MILLIS / 2, WindowSplitter.MAX_QUERY_MILLIS / 2)
                .within(span);
        Span past = new Span(span.start(), Math.max(first.end(), now.toEpochMilli() + Span.DAY)).within(span);
        return Lists.concat(List.of(first), past.without(List.of(first))).stream()
                .map(Span::toWindow)
                .toList();
    }

    private Set<String> in(String label, Selector selector, Window piece) throws ErrorResponse {
        List<Object> question = List.of(label, selector, piece);
        Set<String> known = answers.get(question);
        if (known != null) {
            return known;
        }
        Optional<String> by = Optional.of(label).filter(it -> !it.equals(Selector.NAME_LABEL));
        Set<String> values = new HashSet<>();
        splitter.readBounded(
                List.of(label, selector),
                piece,
                part -> letterCase.ask(selector, (asked, restore) -> {
                    List<Labels> groups = queries.groups(LabelIndex.subjectOf(label), by, asked, part);
                    groups.forEach(group -> values.add(
                            by.isEmpty()
                                    ? selector.metric()
                                    : restore.apply(group).getOrEmpty(label)));
                    return !groups.isEmpty();
                }));
        values.remove("");
        answers.put(question, values);
        return values;
    }
}
