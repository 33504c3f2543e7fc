package io.gpuaas.metrics.dcgm;

import io.gpuaas.metrics.scrape.Sample;
import io.gpuaas.metrics.scrape.Scrape;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.label.Labels;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * One sample of a card, with what its labels mean.
 *
 * @param scrape the place of its scrape among those that were read together
 */
public record DcgmSample(int scrape, Sample sample, DcgmSeries series) {

    /** The samples of cards among all that these scrapes hold. */
    public static List<DcgmSample> in(List<Scrape> scrapes, Predicate<String> declaredExporters) {
        List<List<Sample>> ofCards = scrapes.stream()
                .map(scrape -> scrape.samples().stream()
                        .filter(sample -> DcgmDialect.isOfACard(sample.metric(), sample.labels()))
                        .toList())
                .toList();
        DcgmDialect dialect = new DcgmDialect(ExporterPods.among(
                ofCards.stream().flatMap(List::stream).map(Sample::labels).toList(), declaredExporters));
        // A card's fields nearly all have the same labels.
        Map<Labels, DcgmSeries> known = new HashMap<>();
        List<DcgmSample> samples = new ArrayList<>();
        for (int scrape = 0; scrape < scrapes.size(); scrape++) {
            try {
                for (Sample sample : ofCards.get(scrape)) {
                    samples.add(
                            new DcgmSample(scrape, sample, known.computeIfAbsent(sample.labels(), dialect::interpret)));
                }
            } catch (SourceException e) {
                throw new BadInputException(scrapes.get(scrape).source() + ": " + e.getMessage(), e);
            }
        }
        return samples;
    }

    public String metric() {
        return sample.metric();
    }

    public double value() {
        return sample.value();
    }

    public boolean is(DcgmGauge gauge) {
        return gauge.names().contains(metric());
    }
}
