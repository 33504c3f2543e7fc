package io.gpuaas.adapter.prometheus;

import io.gpuaas.metrics.series.Selector;
import io.gpuaas.model.time.Window;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lists the values of labels: from the store's index if that heeds selectors, and otherwise by queries. Thread-safe. */
final class LabelIndex {
    private static final Logger LOG = LoggerFactory.getLogger(Prometheus.class);
    private static final List<Selector> NOTHING = List.of(Selector.of("gpuaas_no_such_metric"));
    private static final int MANY_METRICS = 8;

    /** What a store does when it is asked for the values on some series. */
    enum Support {
        EXACT,
        IGNORES_SELECTORS,
        REFUSES
    }

    private final Server server;
    private final QueryApi queries;
    private final WindowSplitter splitter;
    private final QueriedValues queried;
    private volatile @Nullable Support support;

    LabelIndex(Server server, WindowSplitter splitter, LetterCase letterCase, Instant now) {
        this.server = server;
        this.queries = new QueryApi(server);
        this.splitter = splitter;
        this.queried = new QueriedValues(queries, splitter, letterCase, now);
    }

    /** The first call also finds out whether the store refuses unknown parameters, so it must come before any query. */
    synchronized Support support(Window window) {
        if (support == null) {
            Instant middle = window.start().plus(window.duration().dividedBy(2));
            Window hour = Window.of(middle, middle.plus(Duration.ofHours(1)));
            Support ofNames = probeNames(hour);
            Support ofOthers = probe("job", hour);
            support = ofOthers == Support.EXACT ? ofNames : ofOthers;
            LOG.debug("Label values of {}: {}", server, support);
        }
        return support;
    }

    private Support probeNames(Window window) {
        Support answer = probe(Selector.NAME_LABEL, window);
        if (answer == Support.REFUSES && !server.isStrict()) {
            server.setStrict(true);
            answer = probe(Selector.NAME_LABEL, window);
            server.setStrict(answer != Support.REFUSES);
        }
        return answer;
    }

    private Support probe(String label, Window window) {
        try {
            return queries.labelValues(subjectOf(label), label, NOTHING, window).isEmpty()
                    ? Support.EXACT
                    : Support.IGNORES_SELECTORS;
        } catch (ErrorResponse error) {
            // A path that does not exist is more likely a wrong URL.
            if (!error.isRefusal() || (error.status == 404 && label.equals(Selector.NAME_LABEL))) {
                throw server.failure(subjectOf(label), error);
            }
            if (String.valueOf(error.getMessage()).contains("Cannot bind query parameter") && !server.isGoogle()) {
                server.noteGoogle();
                return probe(label, window);
            }
            return Support.REFUSES;
        }
    }

    static String subjectOf(String label) {
        return label.equals(Selector.NAME_LABEL) ? "the names of the metrics" : "the values of " + label;
    }

    Set<String> values(String label, List<Selector> selectors, Window window) {
        try {
            if (support(window) != Support.EXACT) {
                return queried.of(label, selectors, window);
            }
            boolean areManyMetrics = label.equals(Selector.NAME_LABEL)
                    && selectors.size() >= MANY_METRICS
                    && selectors.stream().allMatch(it -> it.matchers().isEmpty());
            return areManyMetrics ? metricsAmong(selectors, window) : listed(label, selectors, window);
        } catch (ErrorResponse error) {
            throw server.failure(subjectOf(label), error);
        }
    }

    /**
     * Prometheus lists all names at once, but walks its whole index for each selector that matches. A store may cut a long
     * list, so the metrics that are not on it are asked for as well.
     */
    private Set<String> metricsAmong(List<Selector> metrics, Window window) throws ErrorResponse {
        Set<String> names = listed(Selector.NAME_LABEL, List.of(), window);
        names.retainAll(metrics.stream().map(Selector::metric).collect(Collectors.toSet()));
        List<Selector> others =
                metrics.stream().filter(it -> !names.contains(it.metric())).toList();
        names.addAll(others.isEmpty() ? Set.of() : listed(Selector.NAME_LABEL, others, window));
        return names;
    }

    private Set<String> listed(String label, List<Selector> selectors, Window window) throws ErrorResponse {
        Set<String> values = new TreeSet<>();
        splitter.read(
                List.of(label, selectors),
                window,
                part -> values.addAll(queries.labelValues(subjectOf(label), label, selectors, part)));
        return values;
    }
}
