package io.gpuaas.allocation.meter;

import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.dialect.DcgmGauge;
import io.gpuaas.metrics.dialect.DcgmSeries;
import io.gpuaas.metrics.dialect.ExporterPods;
import io.gpuaas.metrics.exporter.Dialects;
import io.gpuaas.metrics.exporter.translate.TranslatingReader;
import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.metrics.series.SampleSource;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.stream.Gaps;
import io.gpuaas.metrics.stream.Samples;
import io.gpuaas.metrics.stream.SeriesReader;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import java.time.Duration;
import java.util.Collections;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * The power that cards drew, by model, from their exporters.
 *
 * <p>Every MIG instance, sharing pod and scraper repeats its card's reading, so a card's readings are averaged in steps of
 * five minutes, never summed. A step with no reading is left out, not counted as zero.
 */
public final class PowerUse implements JsonResult {
    private static final long STEP_MILLIS = Duration.ofMinutes(5).toMillis();
    private static final long SLICE = Span.DAY;

    /** Larger values are DCGM's codes for a blank reading. */
    private static final double MAX_WATTS = 100_000;

    private static final class Steps {
        final double[] sums = new double[(int) (SLICE / STEP_MILLIS)];
        final int[] counts = new int[sums.length];
        Optional<CardModel> model = Optional.empty();
    }

    private final Map<CardModel, DoubleSummaryStatistics> byModel = new LinkedHashMap<>();

    private PowerUse() {}

    /** Reads raw samples. Cards whose model is not named are left out. */
    public static PowerUse read(SampleSource source, Window window) {
        return read(source, window, Dialects.standard());
    }

    /** The same with a site's own dialects. */
    public static PowerUse read(SampleSource source, Window window, Dialects dialects) {
        PowerUse power = new PowerUse();
        try (SampleReader reader = new TranslatingReader(source.open(), dialects)) {
            SeriesReader series = SeriesReader.of(reader, Gaps.DEFAULT, DcgmGauge.POWER_USAGE.names(), window);
            Span span = Span.of(window);
            for (long start = span.start(); start < span.end(); start += SLICE) {
                stepsByCard(series, new Span(start, start + SLICE).within(span))
                        .values()
                        .forEach(power::add);
            }
        }
        return power;
    }

    private static Map<String, Steps> stepsByCard(SeriesReader reader, Span slice) {
        DcgmDialect dialect = new DcgmDialect(new ExporterPods(pod -> false, pod -> false));
        Map<String, Steps> cards = new TreeMap<>();

        for (String name : DcgmGauge.POWER_USAGE.names()) {
            reader.samplesInSlices(Selector.of(name), slice, (labels, all) -> {
                DcgmSeries series = dialect.interpret(labels);
                Steps steps = cards.computeIfAbsent(series.uuid(), uuid -> new Steps());
                steps.model = steps.model.or(series.card()::model);
                Samples.Range samples = all.upTo(MAX_WATTS).between(slice.start(), slice.end() - 1);
                for (int i = 0; i < samples.size(); i++) {
                    int step = (int) ((samples.time(i) - slice.start()) / STEP_MILLIS);
                    steps.sums[step] += samples.value(i);
                    steps.counts[step]++;
                }
            });
        }
        return cards;
    }

    private void add(Steps card) {
        card.model.ifPresent(model -> IntStream.range(0, card.sums.length)
                .filter(i -> card.counts[i] > 0)
                .forEach(i -> byModel.computeIfAbsent(model, it -> new DoubleSummaryStatistics())
                        .accept(card.sums[i] / card.counts[i])));
    }

    /** The mean draw of one card, held or not, for each model that has readings. */
    public Map<CardModel, Double> meanWatts() {
        Map<CardModel, Double> means = new LinkedHashMap<>();
        byModel.forEach((model, steps) -> means.put(model, steps.getAverage()));
        return Collections.unmodifiableMap(means);
    }

    @Override
    public String toString() {
        List<String> means = meanWatts().entrySet().stream()
                .map(it -> Texts.excerpt(it.getKey().name()) + " at " + Math.round(it.getValue()) + " W")
                .toList();
        return "Measured: " + (means.isEmpty() ? "nothing" : Texts.some(means)) + ".";
    }
}
