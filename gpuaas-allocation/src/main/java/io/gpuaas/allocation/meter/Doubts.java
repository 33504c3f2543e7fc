package io.gpuaas.allocation.meter;

import io.gpuaas.allocation.ledger.Usage;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.internal.Texts;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Supplier;

/** Gathers what the meter was unsure of, and words it as one finding of each kind, however often it happened. */
final class Doubts {
    private record Case(Card card, Span span) {}

    private static final Comparator<Case> EARLIEST = Comparator.comparing(Case::span, Span.BY_START)
            .thenComparing(it -> it.card().id().orElse(""));

    private static final class Cases {
        final Set<Optional<String>> cards = new HashSet<>();
        final SortedSet<String> subjects = new TreeSet<>();
        long count;
        Case first;

        Cases(Case first) {
            this.first = first;
        }
    }

    private final Map<Finding.Code, Cases> byCode = new EnumMap<>(Finding.Code.class);

    private final boolean hasTimes;

    /** Scrapes that are projected over a window have no times to tell of. */
    Doubts(boolean hasTimes) {
        this.hasTimes = hasTimes;
    }

    /** The subject is what the doubt is about, such as a label or a gauge, and may be empty. */
    void note(Finding.Code code, Card card, Span span, String subject) {
        Case next = new Case(card, span);
        Cases cases = byCode.computeIfAbsent(code, key -> new Cases(next));
        cases.cards.add(card.id());
        cases.subjects.add(subject);
        cases.count++;
        if (EARLIEST.compare(next, cases.first) < 0) {
            cases.first = next;
        }
    }

    List<Finding> toFindings(Rules rules, Supplier<Usage> totals) {
        List<Finding> findings = new ArrayList<>();
        byCode.forEach((code, cases) -> findings.add(word(code, cases, rules, totals)));
        return findings;
    }

    private Finding word(Finding.Code code, Cases cases, Rules rules, Supplier<Usage> totals) {
        String cards = Texts.count(cases.cards.size(), "card");
        String subjects = Texts.some(cases.subjects);
        String first = " The first: " + cases.first.card() + (hasTimes ? ", " + cases.first.span() : "") + ".";
        return switch (code) {
            case SCRAPE_GAP -> {
                Usage usage = totals.get();
                yield Finding.of(
                        code,
                        cards + " had " + Texts.count(cases.count, "gap") + " of over " + duration(rules.maxGap())
                                + ". In all, " + usage.estimated() + " are estimated and " + usage.unobserved()
                                + " unobserved." + first,
                        "Check the exporters and the scraper at those times.");
            }
            case PROVISIONAL ->
                Finding.of(
                        code,
                        cards + " had no scrape yet at or after the window's end, so the figures may change." + first,
                        "Meter again once they are scraped, or " + duration(rules.maxSilence()) + " have passed.");
            case CARD_ABSENT ->
                Finding.of(
                        code,
                        "For part of the window " + cards + " had no scrape for over " + duration(rules.maxSilence())
                                + ". That time is out of the fleet: no capacity, and no cost." + first,
                        "If they were only unmonitored, raise --max-silence (Meter.Builder.maxSilence).");
            case ACTIVITY_FALLBACK ->
                Finding.of(
                        code,
                        "Some activity on " + cards + " comes from " + subjects + ", as SM_ACTIVE is missing. It reads"
                                + " higher, so idle cost is understated; costs are not affected." + first,
                        "Add DCGM_FI_PROF_SM_ACTIVE to the exporter's counters.");
            case NO_ACTIVITY ->
                Finding.of(
                        code,
                        "Some held time on " + cards + " has no activity reading. It is billed, and left out of"
                                + " utilization." + first,
                        "Export DCGM_FI_PROF_SM_ACTIVE, or DCGM_FI_DEV_GPU_UTIL where a card has no profiling.");
            case IMPOSSIBLE_VALUE ->
                Finding.of(
                        code,
                        Texts.count(cases.count, "scrape") + " of " + cards + " had an impossible activity, which was"
                                + " clamped to 100% or dropped. The first: "
                                + cases.first.card().id().orElse("")
                                + (hasTimes
                                        ? " at "
                                                + Instant.ofEpochMilli(
                                                        cases.first.span().start())
                                        : "") + ".",
                        "If they are many, upgrade DCGM, and check that no rule rescales its gauges.");
            case UNOWNED_ACTIVITY ->
                Finding.of(
                        code,
                        cards + " worked with no holder. That time is unallocated, and its work counts in E only."
                                + first,
                        "Check that the exporter maps pods (--kubernetes) and knows the resource name; it cannot see"
                                + " HAMi's.");
            case SHARED_CARD ->
                Finding.of(
                        code,
                        "On " + cards + " several holders were seen at once, and split the device equally." + first,
                        "DCGM does not say how many replicas a card has, so free replicas are billed to these holders.");
            case OVERSOLD ->
                Finding.of(
                        code,
                        "The MIG instances on " + cards + " came to more than a card, and were scaled down." + first,
                        "Check the model's compute slices, and whether two exporters report different layouts.");
            case MIG_GEOMETRY_ASSUMED ->
                Finding.of(
                        code,
                        "The model of " + cards + " (" + subjects + ") is not known, so MIG shares follow the known"
                                + " models that have the same profile.",
                        "Confirm its slices with --mig-slices MODEL=N (Meter.Builder.migSlices).");
            case COPIES_DISAGREE ->
                Finding.of(
                        code,
                        "Copies of series on " + cards + " differ in " + subjects + ". They count once: a holder goes"
                                + " before none, and of a label's values the one that sorts first." + first,
                        "That is harmless for an HA replica label. Otherwise make the scrapers agree, or pick one with --match.");
            default -> throw new IllegalArgumentException(code + " is not about single cards");
        };
    }

    private static String duration(long millis) {
        return Texts.duration(Duration.ofMillis(millis));
    }
}
