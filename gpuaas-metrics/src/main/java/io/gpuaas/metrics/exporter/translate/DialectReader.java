package io.gpuaas.metrics.exporter.translate;

import io.gpuaas.metrics.exporter.Dialect;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.series.SeriesSink;
import io.gpuaas.metrics.stream.SeriesReader;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import io.gpuaas.model.value.Lists;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** Reads and lists one dialect's series under their translated names and labels. Thread-safe. */
final class DialectReader {
    /** Cores are held in memory until they are averaged, so they are read this much at a time. */
    private static final long AVERAGED_SLICE = Duration.ofHours(12).toMillis();

    private final SampleReader store;
    private final SeriesReader series;
    private final Dialect dialect;
    private final Translator translator;
    private final List<SourceMetric> sources;
    private final Window indexed;

    /** By case, the combinations of the exporter's labels in the {@code indexed} window. They turn a matcher into the exporter's. */
    private final Map<DerivedLabel.Case, Set<Labels>> known = new HashMap<>();

    /** The sources are those that the store has in the {@code indexed} window. */
    DialectReader(
            SampleReader store, Dialect dialect, Translator translator, List<SourceMetric> sources, Window indexed) {
        this.store = store;
        this.series = SeriesReader.of(store, metric -> true);
        this.dialect = dialect;
        this.translator = translator;
        this.sources = sources;
        this.indexed = indexed;
    }

    boolean has(String target) {
        return sources.stream().anyMatch(it -> it.target().equals(target));
    }

    void read(Selector selector, Window window, SeriesSink sink) {
        Span span = Span.of(window);
        List<List<LabelMatcher>> alternatives = has(selector.metric()) ? ownConditions(selector.matchers()) : List.of();
        InfoSeries info = new InfoSeries(series, dialect, span);
        Map<Object, String> seen = new ConcurrentHashMap<>();
        for (SourceMetric source : sources) {
            for (List<LabelMatcher> conditions :
                    source.target().equals(selector.metric()) ? alternatives : List.<List<LabelMatcher>>of()) {
                Selector own = source.selector().and(conditions);
                if (translator.averages(source)) {
                    readMeans(source, own, span, info, seen, sink);
                } else {
                    series.pieces(
                            own,
                            span,
                            (labels, times, values, count) -> translator
                                    .translate(source, labels, info.of(labels, times[0]))
                                    .ifPresent(it -> {
                                        translator.requireDistinct(labels, times[0], seen);
                                        send(source, it.labels(), times, values, count, sink);
                                    }));
                }
            }
        }
    }

    private static void send(
            SourceMetric source, Labels labels, long[] times, double[] values, int count, SeriesSink sink) {
        long[] keptTimes = new long[count];
        double[] converted = new double[count];
        int kept = 0;
        for (int i = 0; i < count; i++) {
            if (source.isReading(values[i])) {
                keptTimes[kept] = times[i];
                converted[kept++] = source.convert(values[i]);
            }
        }
        if (kept > 0) {
            sink.accept(labels, keptTimes, converted, kept);
        }
    }

    private void readMeans(
            SourceMetric source, Selector own, Span span, InfoSeries info, Map<Object, String> seen, SeriesSink sink) {
        for (long start = span.start(); start < span.end(); start += AVERAGED_SLICE) {
            CoreMeans means = new CoreMeans();
            series.samples(List.of(own), new Span(start, start + AVERAGED_SLICE).within(span))
                    .forEach((labels, samples) -> translator
                            .translate(source, labels, info.of(labels, samples.time(0)))
                            .ifPresent(it -> {
                                translator.requireDistinct(labels, samples.time(0), seen);
                                means.add(it, samples);
                            }));
            means.sendTo(sink, source);
        }
    }

    Set<String> labelValues(String label, List<Selector> selectors, Window window, LabelSets.Index index) {
        Set<String> values = new TreeSet<>();
        if (label.equals(Selector.NAME_LABEL)) {
            selectors.stream().collect(Collectors.groupingBy(Selector::metric)).forEach((target, alike) -> {
                List<Selector> own = ownSelectors(alike);
                if (!own.isEmpty()
                        && (alike.get(0).matchers().isEmpty()
                                || !index.values(label, own, window).isEmpty())) {
                    values.add(target);
                }
            });
            return values;
        }
        List<Selector> own = ownSelectors(selectors);
        DerivedLabel derived = translator.derivationOf(label).orElseGet(() -> DerivedLabel.renaming(label));
        if (own.isEmpty() || derived.equals(DerivedLabel.ABSENT)) {
            return values;
        }
        if (derived.copyOf().isPresent()) {
            return index.values(derived.copyOf().get(), own, window);
        }
        for (DerivedLabel.Case some : derived.cases()) {
            new LabelSets(index, window)
                    .of(some.labels(), LabelSets.narrowed(own, some.conditions()))
                    .forEach(set -> values.add(derived.value().apply(set)));
        }
        values.remove("");
        return values;
    }

    private List<Selector> ownSelectors(List<Selector> selectors) {
        return selectors.stream()
                .filter(it -> has(it.metric()))
                .flatMap(selector -> ownConditions(selector.matchers()).stream()
                        .flatMap(conditions -> sources.stream()
                                .filter(it -> it.target().equals(selector.metric()))
                                .map(it -> it.selector().and(conditions))))
                .distinct()
                .toList();
    }

    /** Alternative conditions on the exporter's labels, which between them select what the matchers do on the translated ones. */
    private List<List<LabelMatcher>> ownConditions(List<LabelMatcher> matchers) {
        List<List<LabelMatcher>> all = List.of(List.of());
        for (LabelMatcher matcher : matchers) {
            List<List<LabelMatcher>> alternatives = translator
                    .derivationOf(matcher.name())
                    .map(derived -> ownConditions(matcher, derived))
                    .orElse(List.of(List.of(matcher)));
            all = all.stream()
                    .flatMap(earlier -> alternatives.stream().map(it -> Lists.concat(earlier, it)))
                    .toList();
        }
        return all;
    }

    private List<List<LabelMatcher>> ownConditions(LabelMatcher matcher, DerivedLabel derived) {
        if (derived.equals(DerivedLabel.ABSENT)) {
            return matcher.accepts(Labels.of()) ? List.of(List.of()) : List.of();
        }
        if (derived.copyOf().isPresent()) {
            return List.of(List.of(matcher.on(derived.copyOf().get())));
        }
        List<List<LabelMatcher>> alternatives = new ArrayList<>();
        boolean selectsAll = true;
        for (DerivedLabel.Case some : derived.cases()) {
            Set<Labels> sets = setsOf(some);
            List<Labels> wanted = sets.stream()
                    .filter(set -> matcher.accepts(
                            Labels.of(matcher.name(), derived.value().apply(set))))
                    .toList();
            selectsAll &= wanted.size() == sets.size();
            LabelSets.selecting(some.labels(), wanted)
                    .forEach(it -> alternatives.add(Lists.concat(some.conditions(), it)));
        }
        return selectsAll ? List.of(List.of()) : alternatives;
    }

    private synchronized Set<Labels> setsOf(DerivedLabel.Case some) {
        return known.computeIfAbsent(
                some,
                it -> new LabelSets(store::labelValues, indexed)
                        .of(
                                it.labels(),
                                LabelSets.narrowed(
                                        sources.stream()
                                                .map(SourceMetric::selector)
                                                .distinct()
                                                .toList(),
                                        it.conditions())));
    }
}
