package io.gpuaas.allocation.live;

import io.gpuaas.allocation.meter.samples.DcgmSample;
import io.gpuaas.metrics.dialect.DcgmSeries;
import io.gpuaas.metrics.dialect.ExporterPods;
import io.gpuaas.metrics.measure.MeasureSettings;
import io.gpuaas.metrics.scrape.Sample;
import io.gpuaas.metrics.scrape.Scrape;
import io.gpuaas.metrics.scrape.TranslatedScrape;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.text.Texts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the doctor sees at one instant. */
final class DoctorInput {
    static final String DCGM = "dcgm-exporter";

    final List<Scrape> scrapes;
    final List<DcgmSample> cardSamples;
    final Snapshot snapshot;
    final KubeSnapshot kube;

    /** The pods and jobs that the exporter names. */
    final SortedSet<String> holders;

    /** The scrapes before they were translated. */
    final List<Scrape> originals;

    /** The exporters that report cards. */
    final SortedSet<String> exporters = new TreeSet<>();

    /** Why some series of known exporters cannot be read. */
    final List<String> refusals = new ArrayList<>();

    final MeasureSettings settings;

    DoctorInput(List<Scrape> given, MeasureSettings settings) {
        List<TranslatedScrape> translated = Snapshot.matching(given, settings);
        this.settings = settings;
        this.originals = given.stream().map(it -> it.where(settings.matchers())).toList();
        this.scrapes = translated.stream().map(TranslatedScrape::scrape).toList();
        translated.forEach(it -> {
            exporters.addAll(it.dialects());
            refusals.addAll(it.refusals());
        });
        this.cardSamples = DcgmSample.in(
                scrapes, settings.exporterPods().map(ExporterPods::named).orElse(pod -> false));
        if (cardSamples.stream().anyMatch(DcgmSample::isOfDcgm)) {
            exporters.add(DCGM);
        }
        this.snapshot = new Snapshot(scrapes, settings);
        this.holders = HolderChecks.names(snapshot.holders().stream());
        this.kube = new KubeSnapshot(this, settings);
    }

    Stream<Sample> samples(List<String> metrics) {
        return scrapes.stream().flatMap(scrape -> metrics.stream().flatMap(metric -> scrape.samples(metric).stream()));
    }

    Stream<Labels> series(String metric) {
        return samples(List.of(metric)).map(Sample::labels);
    }

    boolean has(List<String> metrics) {
        return samples(metrics).findAny().isPresent();
    }

    /** The samples of each whole card and MIG instance. */
    List<DeviceGauges> devices() {
        return DeviceGauges.in(cardSamples);
    }

    /** The cards, by UUID, that have a wrong device now (the first input) and in every other input that shows them. */
    static SortedMap<String, Card> cardsWhere(List<DoctorInput> inputs, Predicate<DeviceGauges> isWrong) {
        SortedMap<String, Card> cards = new TreeMap<>();
        for (int i = 0; i < inputs.size(); i++) {
            Map<String, Card> wrong = new HashMap<>();
            Set<String> seen = new HashSet<>();
            for (DeviceGauges device : inputs.get(i).devices()) {
                DcgmSeries series = device.series();
                seen.add(series.uuid());
                if (isWrong.test(device)) {
                    wrong.put(series.uuid(), series.card());
                }
            }
            if (i == 0) {
                cards.putAll(wrong);
            }
            cards.keySet().removeIf(uuid -> seen.contains(uuid) && !wrong.containsKey(uuid));
        }
        return cards;
    }

    /** Returns "3 of 16 cards (on node-1, node-2)". */
    String describe(Map<String, Card> cards) {
        SortedSet<String> nodes = cards.values().stream()
                .flatMap(card -> card.node().stream())
                .collect(Collectors.toCollection(TreeSet::new));
        return cards.size() + " of " + Texts.count(snapshot.cards(), "card")
                + (nodes.isEmpty() ? "" : " (on " + Texts.some(nodes) + ")");
    }
}
