package io.gpuaas.metrics.scrape;

import io.gpuaas.metrics.exporter.AcceleratorDialect;
import io.gpuaas.metrics.exporter.Dialect;
import io.gpuaas.metrics.exporter.Dialects;
import io.gpuaas.metrics.exporter.translate.AcceleratorTranslator;
import io.gpuaas.metrics.exporter.translate.EngineTranslator;
import io.gpuaas.metrics.exporter.translate.InfoJoin;
import io.gpuaas.metrics.exporter.translate.SourceMetric;
import io.gpuaas.metrics.exporter.translate.Translator;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.value.Internal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A scrape in which the samples of other dialects have their {@linkplain Translated translated} names and labels.
 *
 * @param dialects the names of the accelerators' dialects that it has
 * @param refusals for each dialect with series whose card is unknown, why. Those series are left out.
 */
@Internal
public record TranslatedScrape(Scrape scrape, List<String> dialects, List<String> refusals) {
    /** Engines' models and tenants are put in the given labels. */
    public static TranslatedScrape of(Scrape scrape, Dialects dialects, String modelLabel, String tenantLabel) {
        Translation translation = new Translation(scrape);
        List<String> found = new ArrayList<>();
        for (AcceleratorDialect dialect : dialects.accelerators()) {
            boolean hasClusters = !dialect.deviceLabels().isEmpty()
                    && SourceMetric.of(dialect).stream()
                                    .flatMap(translation::samplesOf)
                                    .map(it -> it.labels()
                                            .getOrEmpty(dialect.clusterLabel().orElse("cluster")))
                                    .distinct()
                                    .count()
                            > 1;
            UnaryOperator<Labels> info =
                    InfoJoin.of(dialect).map(it -> infoOf(scrape, it)).orElse(series -> Labels.of());
            if (translation.add(dialect, new AcceleratorTranslator(dialect, hasClusters), info)) {
                found.add(dialect.name());
            }
        }
        dialects.engines()
                .forEach(dialect -> translation.add(
                        dialect,
                        new EngineTranslator(dialect, modelLabel, tenantLabel, (series, label) -> false),
                        series -> Labels.of()));
        return new TranslatedScrape(translation.result(), found, List.copyOf(translation.refusals.values()));
    }

    /** Refuses a scrape in which the card of a series is unknown. */
    public Scrape whole() {
        if (!refusals.isEmpty()) {
            throw new BadInputException(scrape.source() + ": " + refusals.get(0));
        }
        return scrape;
    }

    private static UnaryOperator<Labels> infoOf(Scrape scrape, InfoJoin join) {
        Map<List<String>, Labels> info = new HashMap<>();
        scrape.samples(join.metric()).forEach(it -> info.put(join.keyOf(it.labels()), it.labels()));
        return series -> info.getOrDefault(join.keyOf(series), Labels.of());
    }

    private static final class Translation {
        final Map<String, String> refusals = new LinkedHashMap<>();
        private final Scrape scrape;
        private final Set<Sample> replaced = new HashSet<>();

        /** By series and time, each core's highest value. */
        private final Map<Sample, Map<String, Double>> values = new LinkedHashMap<>();

        Translation(Scrape scrape) {
            this.scrape = scrape;
        }

        Stream<Sample> samplesOf(SourceMetric source) {
            return scrape.samples(source.selector().metric()).stream()
                    .filter(sample ->
                            source.selector().matchers().stream().allMatch(it -> it.accepts(sample.labels())));
        }

        /** Returns whether the scrape has any of the dialect's series. */
        boolean add(Dialect dialect, Translator translator, UnaryOperator<Labels> info) {
            int before = replaced.size();
            Map<Object, String> seen = new HashMap<>();
            for (SourceMetric source : SourceMetric.of(dialect)) {
                samplesOf(source).forEach(sample -> {
                    replaced.add(sample);
                    try {
                        Optional<Translator.Series> translated =
                                translator.translate(source, sample.labels(), info.apply(sample.labels()));
                        translated.ifPresent(it -> translator.requireDistinct(sample.labels(), 0, seen));
                        translated
                                .filter(it -> source.isReading(sample.value()))
                                .ifPresent(it -> values.computeIfAbsent(
                                                ImmutableSample.builder()
                                                        .metric(source.target())
                                                        .labels(it.labels().with(Selector.NAME_LABEL, ""))
                                                        .time(sample.time())
                                                        .value(0)
                                                        .build(),
                                                key -> new TreeMap<>())
                                        .merge(it.core(), source.convert(sample.value()), Math::max));
                    } catch (SourceException e) {
                        refusals.putIfAbsent(dialect.name(), String.valueOf(e.getMessage()));
                    }
                });
            }
            return replaced.size() > before;
        }

        Scrape result() {
            if (replaced.isEmpty()) {
                return scrape;
            }
            List<Sample> samples = new ArrayList<>(scrape.samples());
            samples.removeAll(replaced);
            values.forEach((series, cores) -> samples.add(ImmutableSample.builder()
                    .from(series)
                    .value(cores.values().stream()
                            .mapToDouble(it -> it)
                            .average()
                            .orElseThrow())
                    .build()));
            return Scrape.of(scrape.source(), samples);
        }
    }
}
