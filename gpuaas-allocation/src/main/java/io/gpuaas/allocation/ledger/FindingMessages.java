package io.gpuaas.allocation.ledger;

import io.gpuaas.allocation.ledger.table.AffectedTime;
import io.gpuaas.allocation.ledger.table.CardTime;
import io.gpuaas.allocation.ledger.table.FindingCases;
import io.gpuaas.allocation.ledger.table.LedgerData;
import io.gpuaas.metrics.dialect.DcgmGauge;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Span;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/** Writes the text of a ledger's findings: one finding per code, however many cases it has. */
final class FindingMessages {
    private record Wording(String message, String advice) {}

    private FindingMessages() {}

    /** The findings in order, each with the GPU time that it affects if that is known. */
    static Map<Finding, Optional<AffectedTime>> of(Tables tables, Supplier<Usage> totals) {
        LedgerData data = tables.outline;
        Span window = Span.of(data.window());
        Map<Finding, Optional<AffectedTime>> findings = new LinkedHashMap<>();
        BiConsumer<Finding, Optional<AffectedTime>> add = (finding, time) -> findings.put(
                time.map(it -> finding.withGpuHours(CardTime.sum(it.stream()).hours()))
                        .orElse(finding),
                time);
        Map<Finding.Code, Map<Finding, List<Span>>> notes = new LinkedHashMap<>();
        data.notes()
                .forEach(note -> notes.computeIfAbsent(note.finding().code(), code -> new LinkedHashMap<>())
                        .computeIfAbsent(note.finding(), finding -> new ArrayList<>())
                        .add(note.span()));
        notes.forEach((code, alike) -> collapsed(alike)
                .forEach((finding, spans) -> add.accept(finding, AffectedTime.of(code, spans, window, tables::all))));
        for (FindingCases cases : data.collector().byCode()) {
            Wording wording = describe(cases, data.collector().hasTimes(), totals);
            add.accept(
                    Finding.of(cases.code(), wording.message(), wording.advice()),
                    AffectedTime.of(cases, window, tables::all));
        }
        return findings;
    }

    /** Collapses more than three findings into one, because each day of a saved year may have its own. */
    private static Map<Finding, List<Span>> collapsed(Map<Finding, List<Span>> alike) {
        Finding first = alike.keySet().iterator().next();
        if (alike.size() <= 3) {
            return alike;
        }
        String message = first.message() + " Other times have " + (alike.size() - 1) + " more like it.";
        List<Span> spans = alike.values().stream().flatMap(List::stream).toList();
        return Map.of(Finding.of(first.code(), message, first.advice()), spans);
    }

    private static Wording describe(FindingCases cases, boolean hasTimes, Supplier<Usage> totals) {
        String cards = cardsOf(cases);
        String nodes = Texts.count(cases.places().size(), "node");
        String subjects = Texts.some(cases.subjects());
        long count = Math.max(1, cases.count());
        FindingCases.First earliest = cases.first();
        Instant since = Instant.ofEpochMilli(earliest.span().start());
        String first = " The first: " + (earliest.who().isEmpty() ? "" : earliest.who() + ", ") + earliest.card()
                + (hasTimes ? ", " + earliest.span() : "") + ".";
        return switch (cases.code()) {
            case SCRAPE_GAP ->
                new Wording(
                        cards + " had " + Texts.count(count, "gap") + " of over " + subjects + "."
                                + gapTotals(totals.get()) + first,
                        "Check the exporters and the scraper at those times.");
            case LIFECYCLE_GAP ->
                new Wording(
                        "For part of the window the pods on " + nodes + " could not be seen, and one that came and went"
                                + " then may be missing." + gapTotals(totals.get()) + first,
                        "Check kube-state-metrics, or the recorder and the API server, at those times.");
            case PROVISIONAL ->
                new Wording(
                        (earliest.who().isEmpty()
                                        ? cards + " had no scrape yet at or after the window's end"
                                        : "The exporter has yet to name a pod on its card")
                                + ", so the figures may change." + first,
                        "Meter again once they are scraped, or " + subjects + " have passed.");
            case CARD_ABSENT ->
                new Wording(
                        "For part of the window " + cards + " had no scrape target, or no scrape for over " + subjects
                                + " and no sign of having stayed. That time is out of the fleet: no capacity, and no cost."
                                + first,
                        "If they were only unmonitored, allow a longer silence (Meter.Builder.maxSilence).");
            case ACTIVITY_FALLBACK ->
                new Wording(
                        "Some activity on " + cards + " comes from " + subjects
                                + ", as SM_ACTIVE is missing or stuck. It reads"
                                + " higher, so idle cost is understated; costs are not affected." + first,
                        "Add " + DcgmGauge.SM_ACTIVE.metric() + " to the exporter's counters.");
            case NO_ACTIVITY ->
                new Wording(
                        "Some held time on " + cards + " has no activity reading. It is billed, and left out of"
                                + " utilization." + first,
                        "Have dcgm-exporter name the pods on each card, and export " + DcgmGauge.SM_ACTIVE.metric()
                                + ", or " + DcgmGauge.GPU_UTIL.metric()
                                + " where a card has no profiling. With an exporter that knows no pods, only a pod that has its node's cards to itself gets their activity.");
            case IMPOSSIBLE_VALUE ->
                new Wording(
                        Texts.count(count, "scrape") + " of " + cards + " had an impossible activity, which was"
                                + " clamped to 100% or dropped. The first: "
                                + earliest.card().id().orElse("")
                                + (hasTimes ? " at " + since : "") + ".",
                        "If they are many, upgrade DCGM, and check that no rule rescales its gauges.");
            case UNOWNED_ACTIVITY ->
                new Wording(
                        cards + " worked with no holder, and nobody is billed for that time." + first,
                        "Look for processes that use a card past the scheduler, and check that the exporter knows every resource name.");
            case SHARED_CARD ->
                new Wording(
                        "On " + cards + " several holders were seen at once, and split the device equally." + first,
                        "DCGM does not say how many replicas a card has, so free replicas are billed to these holders."
                                + " kube-state-metrics, the recorder and a resource map do.");
            case OVERSOLD ->
                new Wording(
                        "The " + subjects + " on " + cards + " came to more than there is, and were scaled down."
                                + first,
                        "That is right where HAMi oversells. Otherwise check the nodes' GPU labels, the model's compute"
                                + " slices, and whether two exporters report different layouts.");
            case MIG_GEOMETRY_ASSUMED ->
                new Wording(
                        "The model of " + cards + " (" + subjects + ") is not known, so MIG shares follow the known"
                                + " models that have the same profile.",
                        "Confirm its slices (Meter.Builder.migSlices).");
            case COPIES_DISAGREE ->
                new Wording(
                        "Copies of series on " + cards + " differ in " + subjects + ". They count once: a holder goes"
                                + " before none, and of a label's values the one that sorts first." + first,
                        "That is harmless for an HA replica label. Otherwise make the scrapers agree, or pick one with a label matcher (Prometheus.Builder.match).");
            case HOLDERS_DISAGREE ->
                new Wording(
                        "On " + nodes + " the exporter and the records of pods or jobs disagree: "
                                + String.join("; ", cases.subjects()) + "." + first,
                        "A record decides for its own pod or job, and a holder with no record is billed as the exporter"
                                + " shows it. Check the exporter's pod mapping, and for processes that outlive their pods.");
            case NODE_WITHOUT_GPUS ->
                new Wording(
                        "Pods asked for GPUs on " + nodes + " that reported none of that kind: " + subjects + "."
                                + first,
                        "Check the device plugin there, and whether those pods ran.");
            case INVENTORY_ASSUMED ->
                new Wording(
                        "The labels of " + nodes + " do not say what its GPUs are, so it is assumed that "
                                + String.join("; and that ", cases.subjects()) + "." + first,
                        "Run GPU Feature Discovery, or the maker's node labeller. If you bill from kube-state-metrics, give it --metric-labels-allowlist=nodes=[*].");
            case NOT_BOOKED ->
                new Wording(
                        "On " + cards + " it is not known who held how much, as some were given: "
                                + String.join("; ", cases.subjects())
                                + ". That time is unobserved, but jobs that the exporter names on one card split it by their counts."
                                + first,
                        "Bill with kube-state-metrics, and have it expose what a checkup names (Doctor). Say what any other"
                                + " resource means in a resource map (Meter.Builder.resources), and give an unknown model's MIG slices (Meter.Builder.migSlices).");
            case POD_MAPPING_OFF ->
                new Wording(
                        "The exporter named no holder on " + nodes
                                + " although cards there may have been in use, so their time is unobserved." + first,
                        "Check that the exporter maps pods (--kubernetes) and knows the resource name. It cannot see"
                                + " HAMi's or Volcano's, which need kube-state-metrics or the recorder. So do exporters that know no pods, such as Neuron's.");
            case OTHER_ACCELERATORS ->
                new Wording(
                        "Pods on " + nodes + " asked for " + subjects
                                + ", which no dialect sizes there, so it is in no figure." + first,
                        "To bill it by its requests, or to leave it out for good, say so in a resource map (Meter.Builder.resources). To read its exporter too, describe it in a dialect (Meter.Builder.dialects).");
            case PROFILING_STUCK ->
                new Wording(
                        "The profiling gauge of " + cards
                                + " stood still at a value that GPU_UTIL or GR_ENGINE_ACTIVE contradicts, so activity and"
                                + " idle cost are from that gauge for that time. Costs are not affected." + first,
                        "Restart dcgm-exporter on those nodes, and stop any other profiler there.");
            case SUSPENDED_JOBS ->
                new Wording(
                        "Jobs had been suspended for a time. That time is billed, as a suspended job keeps its GPUs."
                                + first,
                        "Credit it if that is your policy.");
            case RUNAWAY_JOBS ->
                new Wording(
                        "Slurm lists jobs as running long past their time limits, so their ends were lost. They are"
                                + " estimated to have run up to their limits." + first,
                        "Mend them with sacctmgr show runawayjobs, and run sacct again.");
            // A saved file may hold any code.
            default -> new Wording("This was seen on " + cards + "." + first, "See the list of findings.");
        };
    }

    /** Counts the affected cards. Where a source does not identify cards, it counts their nodes. */
    private static String cardsOf(FindingCases cases) {
        long nodes = cases.places().stream()
                .filter(place -> place.startsWith("any "))
                .count();
        long cards = cases.places().size() - nodes;
        String onNodes = "the cards of " + Texts.count(nodes, "node");
        return nodes == 0
                ? Texts.count(cards, "card")
                : cards == 0 ? onNodes : Texts.count(cards, "card") + " and " + onNodes;
    }

    private static String gapTotals(Usage usage) {
        return " In all, " + usage.estimated() + " are estimated"
                + usage.unobserved()
                        .map(time -> " and " + time + " unobserved.")
                        .orElse(".");
    }
}
