package io.gpuaas.allocation.live;

import io.gpuaas.allocation.meter.samples.DcgmSample;
import io.gpuaas.metrics.dialect.DcgmGauge;
import io.gpuaas.metrics.scrape.Sample;
import io.gpuaas.metrics.scrape.Scrape;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.text.Texts;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** The cards whose profiling gauge is contradicted by GPU_UTIL. A single snapshot cannot prove that a gauge is stuck. */
record ContradictedCards(List<DeviceGauges> cards) {
    static ContradictedCards in(List<Scrape> scrapes) {
        return new ContradictedCards(DeviceGauges.in(DcgmSample.in(scrapes, pod -> false)).stream()
                .filter(DeviceGauges::isContradicted)
                .toList());
    }

    /** Replaces those cards' profiling samples with memory samples. Dropping them could drop the only mention of a holder. */
    List<Scrape> withoutProfiling(List<Scrape> scrapes) {
        Set<Sample> wrong = cards.stream()
                .flatMap(card -> card.samples().stream())
                .filter(sample -> DeviceGauges.PROFILING.stream().anyMatch(sample::is))
                .map(DcgmSample::sample)
                .collect(Collectors.toSet());
        String noActivity = DcgmGauge.FB_USED.names().get(0);
        UnaryOperator<Sample> mend = it -> wrong.contains(it) ? Sample.of(noActivity, it.labels(), 0) : it;
        return wrong.isEmpty()
                ? scrapes
                : scrapes.stream()
                        .map(it -> Scrape.of(
                                it.source(), it.samples().stream().map(mend).toList()))
                        .toList();
    }

    Optional<Finding> finding() {
        if (cards.isEmpty()) {
            return Optional.empty();
        }
        List<String> uuids = cards.stream()
                .map(it -> Texts.excerpt(it.series().uuid()))
                .sorted()
                .toList();
        return Optional.of(
                Finding.of(
                        Finding.Code.PROFILING_STUCK,
                        "GPU_UTIL contradicts the profiling gauge of " + Texts.count(cards.size(), "card")
                                + ", and gives the activity of " + Texts.some(uuids) + ".",
                        "Work that has just begun or ended looks the same. If it lasts, restart dcgm-exporter on those nodes, and stop any other profiler there."));
    }
}
