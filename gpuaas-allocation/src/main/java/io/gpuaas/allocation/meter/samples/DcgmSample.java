package io.gpuaas.allocation.meter.samples;

import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.dialect.DcgmGauge;
import io.gpuaas.metrics.dialect.DcgmSeries;
import io.gpuaas.metrics.dialect.ExporterPods;
import io.gpuaas.metrics.dialect.TargetLabels;
import io.gpuaas.metrics.dialect.Translated;
import io.gpuaas.metrics.scrape.Sample;
import io.gpuaas.metrics.scrape.Scrape;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.text.Texts;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;

/** One sample of a card, with its labels interpreted. */
public record DcgmSample(Sample sample, DcgmSeries series) {
    /** A server's answer to an instant query includes samples up to this old. */
    private static final Duration MAX_SPREAD = Duration.ofMinutes(5);

    /** The samples in these scrapes that are about a card. */
    public static List<DcgmSample> in(List<Scrape> scrapes, Predicate<String> declaredExporters) {
        List<List<Sample>> ofCards = scrapes.stream()
                .map(scrape -> scrape.samples().stream()
                        .filter(sample -> DcgmDialect.isOfACard(sample.metric(), sample.labels()))
                        .toList())
                .toList();
        List<Labels> all = ofCards.stream()
                .flatMap(List::stream)
                .map(Sample::labels)
                .distinct()
                .toList();
        ExporterPods exporters = ExporterPods.among(all, declaredExporters);
        DcgmDialect plain = new DcgmDialect(exporters);
        DcgmDialect dialect = new DcgmDialect(
                exporters,
                TargetLabels.among(
                        all,
                        labels -> DcgmDialect.CARD_LABELS.stream().anyMatch(name -> labels.get(name) != null)
                                && !plain.interpret(labels).isHeld()));
        // Nearly all metrics of a card have the same labels.
        Map<Labels, DcgmSeries> known = new HashMap<>();
        List<DcgmSample> samples = new ArrayList<>();
        for (int scrape = 0; scrape < scrapes.size(); scrape++) {
            try {
                for (Sample sample : ofCards.get(scrape)) {
                    samples.add(new DcgmSample(sample, known.computeIfAbsent(sample.labels(), dialect::interpret)));
                }
            } catch (SourceException e) {
                throw new BadInputException(scrapes.get(scrape).source() + ": " + e.getMessage(), e);
            }
        }
        requireOneMoment(samples);
        return samples;
    }

    /** Over a longer time, all pods that ever held a card would appear to share it. */
    private static void requireOneMoment(List<DcgmSample> samples) {
        Map<String, LongSummaryStatistics> times = new TreeMap<>();
        samples.forEach(it -> it.sample()
                .time()
                .ifPresent(time -> times.computeIfAbsent(it.series().uuid(), key -> new LongSummaryStatistics())
                        .accept(time.toEpochMilli())));
        times.forEach((card, seen) -> {
            if (seen.getMax() - seen.getMin() > MAX_SPREAD.toMillis()) {
                throw new BadInputException(
                        "The samples of " + Texts.excerpt(card) + " run from " + Instant.ofEpochMilli(seen.getMin())
                                + " to " + Instant.ofEpochMilli(seen.getMax())
                                + ", so they are not of one moment. Give one scrape of each"
                                + " node; a history is for the meter (Meter).");
            }
        });
    }

    public String metric() {
        return sample.metric();
    }

    public double value() {
        return sample.value();
    }

    public boolean isOfDcgm() {
        return !Translated.includes(metric());
    }

    public boolean is(DcgmGauge gauge) {
        return gauge.names().contains(metric());
    }
}
