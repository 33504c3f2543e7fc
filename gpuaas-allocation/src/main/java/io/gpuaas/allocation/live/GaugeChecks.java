package io.gpuaas.allocation.live;

import io.gpuaas.allocation.meter.samples.DcgmSample;
import io.gpuaas.metrics.dialect.DcgmGauge;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.text.Texts;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Whether the cards' activity can be trusted, and is scraped once. */
record GaugeChecks(List<DoctorInput> inputs, List<Finding> findings) {

    void run() {
        checkMetered();
        checkSmActive();
        checkActivity();
        checkStuck();
        checkDuplicates();
    }

    private SortedMap<String, Card> cardsWithout(Predicate<DcgmSample> isWanted) {
        List<DcgmSample> samples = inputs.get(0).cardSamples;
        SortedMap<String, Card> cards = new TreeMap<>();
        samples.stream().map(DcgmSample::series).forEach(it -> cards.put(it.uuid(), it.card()));
        samples.stream().filter(isWanted).forEach(it -> cards.remove(it.series().uuid()));
        return cards;
    }

    private void checkMetered() {
        report(
                cardsWithout(sample -> DcgmGauge.named(sample.metric()).isPresent()),
                Finding.Code.NO_METERED_GAUGE,
                "There is no gauge of activity, memory in use or power on %s, so a bill and the rules leave them out.",
                "Restore the exporter's counters: the Helm values have the whole list (ExporterValues).");
    }

    private void checkSmActive() {
        SortedMap<String, Card> cards = cardsWithout(sample -> sample.is(DcgmGauge.SM_ACTIVE));
        cards.keySet().removeAll(cardsWithout(DcgmSample::isOfDcgm).keySet());
        boolean canProfile = inputs.get(0).cardSamples.stream()
                .anyMatch(sample -> sample.is(DcgmGauge.GR_ENGINE_ACTIVE)
                        && cards.containsKey(sample.series().uuid()));
        report(
                cards,
                Finding.Code.SM_ACTIVE_OFF,
                "SM_ACTIVE is missing on %s. Idle cost is too low by a lesser gauge, and unknown with none.",
                "Add " + DcgmGauge.SM_ACTIVE.names().get(0)
                        + " to the exporter's counters: the Helm values have the whole list (ExporterValues)."
                        + (canProfile
                                ? ""
                                : " It needs a Volta or newer data-centre card, and the SYS_ADMIN capability."));
    }

    private void checkActivity() {
        report(
                cardsWithout(sample -> sample.isOfDcgm() || sample.is(DcgmGauge.TRANSLATED)),
                Finding.Code.NO_ACTIVITY,
                "There is no gauge of activity on %s, so their utilization and idle cost are unknown.",
                "Export the gauge that their dialect reads. A partition needs a gauge of its own.");
    }

    private void checkStuck() {
        Map<List<String>, OptionalDouble> now = new HashMap<>();
        inputs.get(0).devices().forEach(device -> now.put(DeviceGauges.idOf(device.series()), device.profiling()));
        Predicate<DeviceGauges> isStuck = device -> device.isContradictedByAnyGauge()
                && device.profiling().equals(now.get(DeviceGauges.idOf(device.series())));
        report(
                DoctorInput.cardsWhere(inputs, isStuck),
                Finding.Code.PROFILING_STUCK,
                "The profiling gauge of %s stands at a value that another gauge contradicts. While it does, a bill takes a whole"
                        + " card's activity from GPU_UTIL, which reads higher. With no GPU_UTIL, idle cost is wrong.",
                "Only one client can profile a card: stop Nsight or any second DCGM there, run 'dcgmi profile --resume',"
                        + " and restart the exporter.");
    }

    private void checkDuplicates() {
        SortedMap<String, Card> cards = DoctorInput.cardsWhere(
                inputs, device -> copiesIn(device).findAny().isPresent());
        SortedSet<String> differences = new TreeSet<>();
        inputs.get(0).devices().stream()
                .filter(device -> cards.containsKey(device.series().uuid()))
                .flatMap(GaugeChecks::copiesIn)
                .forEach(copies -> differences.addAll(labelsThatDiffer(copies)));
        report(
                cards,
                Finding.Code.DUPLICATE_SCRAPERS,
                "There are several copies of each series on %s. gpuaas counts them once, but a plain sum or count does not.",
                (differences.isEmpty() ? "Give each scrape once." : "They differ in " + Texts.some(differences) + ".")
                        + " Unless they are an HA pair's, remove the second scrape job, ServiceMonitor or exporter.");
    }

    /** Groups a device's duplicate series. Different pods, containers, vGPUs and claims are not duplicates. */
    private static Stream<List<DcgmSample>> copiesIn(DeviceGauges device) {
        return device.samples().stream()
                .filter(sample -> DcgmGauge.named(sample.metric()).isPresent())
                .collect(Collectors.groupingBy(sample -> Arrays.asList(
                        sample.metric(),
                        sample.series().holder(),
                        sample.series().labels().get("container"),
                        sample.sample().labels().get("vgpu"),
                        sample.sample().labels().get("dra_claim_name"))))
                .values()
                .stream()
                .filter(copies -> copies.size() > 1);
    }

    private static List<String> labelsThatDiffer(List<DcgmSample> copies) {
        List<Labels> labels =
                copies.stream().map(copy -> copy.sample().labels()).toList();
        Labels first = labels.get(0);
        return labels.stream()
                .flatMap(each -> each.asMap().keySet().stream())
                .filter(name ->
                        labels.stream().anyMatch(it -> !it.getOrEmpty(name).equals(first.getOrEmpty(name))))
                .toList();
    }

    private void report(Map<String, Card> cards, Finding.Code code, String message, String advice) {
        if (!cards.isEmpty()) {
            findings.add(Finding.of(code, message.replace("%s", inputs.get(0).describe(cards)), advice));
        }
    }
}
