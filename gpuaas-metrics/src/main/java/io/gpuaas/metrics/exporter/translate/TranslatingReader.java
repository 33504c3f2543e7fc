package io.gpuaas.metrics.exporter.translate;

import io.gpuaas.metrics.dialect.GatewayMetrics;
import io.gpuaas.metrics.dialect.Translated;
import io.gpuaas.metrics.dialect.VllmMetric;
import io.gpuaas.metrics.exporter.AcceleratorDialect;
import io.gpuaas.metrics.exporter.Dialect;
import io.gpuaas.metrics.exporter.Dialects;
import io.gpuaas.metrics.exporter.EngineDialect;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.series.SeriesSink;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Window;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A store with the {@linkplain Translated translated} metrics of all dialects added to its own. Thread-safe.
 *
 * <p>The dialects are found in the first lookup of such metrics, which should have the widest window. For a store that has none of them, that
 * costs no request of its own.
 */
public final class TranslatingReader implements SampleReader {
    private final SampleReader store;
    private final String modelLabel;
    private final String tenantLabel;
    private final Map<Dialect, List<SourceMetric>> unchecked = new LinkedHashMap<>();
    private final List<DialectReader> found = new ArrayList<>();
    private final Map<List<String>, Set<String>> targetLabels = new ConcurrentHashMap<>();

    /** Engines' models and tenants are put in the given labels. Closing this reader closes the store's. */
    public TranslatingReader(SampleReader store, Dialects dialects, String modelLabel, String tenantLabel) {
        this.store = store;
        this.modelLabel = modelLabel;
        this.tenantLabel = tenantLabel;
        Stream.concat(dialects.accelerators().stream(), dialects.engines().stream())
                .forEach(it -> unchecked.put(it, SourceMetric.of(it)));
    }

    /** For a caller that reads only accelerators. */
    public TranslatingReader(SampleReader store, Dialects dialects) {
        this(store, dialects, VllmMetric.MODEL_LABEL, GatewayMetrics.TENANT_LABEL);
    }

    @Override
    public void read(Selector selector, Window window, SeriesSink sink) {
        if (Translated.includes(selector.metric())) {
            findDialects(List.of(selector), List.of(), window);
            found().forEach(it -> it.read(selector, window, sink));
        } else {
            store.read(selector, window, sink);
        }
    }

    @Override
    public void readForInstants(Selector selector, Window window, List<Instant> instants, SeriesSink sink) {
        if (Translated.includes(selector.metric())) {
            read(selector, window, sink);
        } else {
            store.readForInstants(selector, window, instants, sink);
        }
    }

    @Override
    public Set<String> labelValues(String label, List<Selector> selectors, Window window) {
        return values(label, selectors, window, store::labelValues, label.equals(Selector.NAME_LABEL));
    }

    @Override
    public Set<String> hiddenLabelValues(String label, List<Selector> selectors, Window window) {
        return values(label, selectors, window, store::hiddenLabelValues, false);
    }

    private Set<String> values(
            String label, List<Selector> selectors, Window window, LabelSets.Index index, boolean listsNames) {
        List<Selector> translated = selectors.stream()
                .filter(it -> Translated.includes(it.metric()))
                .toList();
        if (translated.isEmpty()) {
            return index.values(label, selectors, window);
        }
        List<Selector> own = selectors.stream()
                .filter(it -> !Translated.includes(it.metric()))
                .toList();
        Set<String> values = new TreeSet<>(findDialects(translated, listsNames ? own : List.of(), window)
                .filter(names -> listsNames)
                .orElseGet(() -> own.isEmpty() ? Set.of() : index.values(label, own, window)));
        found().forEach(it -> values.addAll(it.labelValues(label, translated, window, index)));
        return values;
    }

    private synchronized List<DialectReader> found() {
        return List.copyOf(found);
    }

    /** Looks for the dialects that could give what is wanted. If that takes a request, it returns which of {@code others} exist too. */
    private synchronized Optional<Set<String>> findDialects(
            List<Selector> wanted, List<Selector> others, Window window) {
        Set<String> targets = wanted.stream().map(Selector::metric).collect(Collectors.toSet());
        Map<Dialect, List<String>> signs = new LinkedHashMap<>();
        unchecked.forEach((dialect, sources) -> {
            List<SourceMetric> useful =
                    sources.stream().filter(it -> targets.contains(it.target())).toList();
            boolean hasSigns = useful.stream().anyMatch(SourceMetric::revealsDialect);
            if (!useful.isEmpty()) {
                signs.put(
                        dialect,
                        useful.stream()
                                .filter(it -> it.revealsDialect() || !hasSigns)
                                .map(it -> it.selector().metric())
                                .toList());
            }
        });
        if (signs.isEmpty()) {
            return Optional.empty();
        }
        Set<String> names = new TreeSet<>(store.labelValues(
                Selector.NAME_LABEL,
                Stream.concat(
                                others.stream(),
                                signs.values().stream().flatMap(List::stream).map(Selector::of))
                        .distinct()
                        .toList(),
                window));
        signs.forEach((dialect, own) -> {
            List<SourceMetric> sources = Objects.requireNonNull(unchecked.remove(dialect));
            if (!Collections.disjoint(own, names)) {
                add(dialect, sources, window);
            }
        });
        names.retainAll(others.stream().map(Selector::metric).collect(Collectors.toSet()));
        return Optional.of(names);
    }

    private void add(Dialect dialect, List<SourceMetric> sources, Window window) {
        Set<String> names = store.labelValues(Selector.NAME_LABEL, selectorsOf(sources), window);
        List<SourceMetric> present = sources.stream()
                .filter(it -> names.contains(it.selector().metric()))
                .filter(it -> !(dialect instanceof AcceleratorDialect own) || own.showsCards(it.metric()))
                .toList();
        if (!present.isEmpty()) {
            Translator translator = dialect instanceof AcceleratorDialect own
                    ? new AcceleratorTranslator(
                            own,
                            !own.deviceLabels().isEmpty()
                                    && store.labelValues(
                                                            own.clusterLabel().orElse("cluster"),
                                                            selectorsOf(present),
                                                            window)
                                                    .size()
                                            > 1)
                    : new EngineTranslator(
                            (EngineDialect) dialect,
                            modelLabel,
                            tenantLabel,
                            (series, label) -> isOfTarget(series, label, window)
                                    || isUnlisted((EngineDialect) dialect, series, label, window));
            found.add(new DialectReader(store, dialect, translator, present, window));
        }
    }

    private static List<Selector> selectorsOf(List<SourceMetric> sources) {
        return sources.stream().map(SourceMetric::selector).distinct().toList();
    }

    /** With no {@code up} to tell, a label that the dialect does not know is taken to be the target's. */
    private boolean isUnlisted(EngineDialect dialect, Labels series, String label, Window window) {
        return !dialect.partLabels().isEmpty()
                && !dialect.partLabels().contains(label)
                && !dialect.modelLabels().contains(label)
                && !dialect.ignoredLabels().contains(label)
                && valuesOnUp(series, Selector.NAME_LABEL, window).isEmpty();
    }

    private Set<String> valuesOnUp(Labels series, String label, Window window) {
        String job = series.getOrEmpty("job");
        return targetLabels.computeIfAbsent(
                List.of(job, label),
                it -> store.labelValues(
                        label,
                        List.of(Selector.of("up", LabelMatcher.of("job", LabelMatcher.Operator.EQUAL, job))),
                        window));
    }

    /** A target's labels are on its {@code up} too. */
    private boolean isOfTarget(Labels series, String label, Window window) {
        return label.endsWith("replica")
                || store.externalLabels().get(label) != null
                || valuesOnUp(series, label, window).contains(series.getOrEmpty(label));
    }

    @Override
    public Labels externalLabels() {
        return store.externalLabels();
    }

    @Override
    public Optional<Duration> retention() {
        return store.retention();
    }

    @Override
    public boolean rebasesCounters() {
        return store.rebasesCounters();
    }

    @Override
    public Instant now() {
        return store.now();
    }

    @Override
    public int parallelism() {
        return store.parallelism();
    }

    @Override
    public Executor executor() {
        return store.executor();
    }

    @Override
    public void close() {
        store.close();
    }

    @Override
    public String toString() {
        return store.toString();
    }
}
