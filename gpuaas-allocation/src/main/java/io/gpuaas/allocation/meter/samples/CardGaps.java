package io.gpuaas.allocation.meter.samples;

import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.allocation.ledger.table.FindingCollector;
import io.gpuaas.allocation.meter.join.HostTables;
import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.quantity.Share;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Span;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes the rows for time in which cards were not scraped. A silent card normally stays in the fleet. It leaves only while
 * its scrape target is gone, or after maxSilence if nothing shows that it was still there.
 */
final class CardGaps {
    /**
     * The time from the end of one scrape's interval to the next scrape.
     *
     * @param after null if there is no later scrape yet
     * @param length the time between the two scrapes
     * @param lastAddresses the target addresses of the scrape before the gap
     */
    record Gap(
            CardMeter meter,
            CardLayout before,
            @Nullable CardLayout after,
            Span span,
            long length,
            Set<String> lastAddresses) {
        long lastScrape() {
            return span.end() - length;
        }

        Stream<Device.Holder> stillHolding() {
            return before.devices().stream()
                    .flatMap(device -> after == null ? Stream.empty() : after.stillHolding(device).stream());
        }

        /** A pod UID or Slurm job on both sides proves it. A pod's name alone does not: it may be reused after a stop. */
        boolean provesMachineRan() {
            return stillHolding()
                    .anyMatch(holder -> holder.labels().get(DcgmDialect.POD_UID_LABEL) != null
                            || holder.labels().get(DcgmDialect.SLURM_JOB) != null);
        }
    }

    /** A shorter absence may be the replacement of the exporter's pod, while its machine keeps running. */
    private static final long MIN_STOP = Duration.ofHours(1).toMillis();

    private final Span window;
    private final MeterSettings settings;
    private final HostTables tables;
    private final FindingCollector collector;
    /** When each machine was known to be stopped, by one of its cards. */
    final Map<Card, List<Span>> stops = new HashMap<>();

    private final Map<Object, List<Gap>> byMachine = new LinkedHashMap<>();

    CardGaps(Span window, MeterSettings settings, HostTables tables, FindingCollector collector) {
        this.window = window;
        this.settings = settings;
        this.tables = tables;
        this.collector = collector;
    }

    private static Object machineOf(Card card) {
        return List.of(card.cluster(), card.node().or(card::id));
    }

    void add(Gap gap) {
        if (!gap.span().overlaps(window)) {
            return;
        }
        if (gap.length() < Math.min(MIN_STOP, settings.maxSilence())) {
            bridge(gap, gap.span().within(window));
        } else {
            byMachine
                    .computeIfAbsent(machineOf(gap.before().card()), key -> new ArrayList<>())
                    .add(gap);
        }
    }

    /**
     * Writes the long gaps, after all cards are metered. Adds to {@code scraped} the times when a machine was known to be
     * stopped, since the source does cover those.
     */
    void finish(Collection<CardMeter> meters, TargetHistory targets, NearestScrapes nearest, List<Span> scraped) {
        Map<Object, List<CardMeter>> machines = new HashMap<>();
        Map<Object, List<Span>> ofMachines = new HashMap<>();
        Map<Object, List<Span>> ofClusters = new HashMap<>();
        for (CardMeter meter : byMachine.isEmpty() ? List.<CardMeter>of() : meters) {
            meter.card().ifPresent(card -> {
                machines.computeIfAbsent(machineOf(card), key -> new ArrayList<>())
                        .add(meter);
                ofMachines
                        .computeIfAbsent(machineOf(card), key -> new ArrayList<>())
                        .addAll(meter.scraped);
                ofClusters
                        .computeIfAbsent(card.cluster(), key -> new ArrayList<>())
                        .addAll(meter.scraped);
            });
        }
        ofClusters.replaceAll((cluster, spans) -> Span.joined(spans, 0));
        Map<Object, List<Span>> stopped = new HashMap<>();
        byMachine.forEach((machine, all) -> {
            Card card = all.get(0).before().card();
            List<Span> running = ofMachines.computeIfAbsent(machine, key -> new ArrayList<>());
            List<Gap> gaps = all.stream().filter(gap -> !isLost(gap)).toList();
            if (gaps.isEmpty()) {
                return;
            }
            gaps.stream().filter(Gap::provesMachineRan).forEach(gap -> running.add(gap.span()));
            Span around = gaps.stream()
                    .map(Gap::span)
                    .reduce(Span::hull)
                    .orElseThrow()
                    .within(window.widened(MIN_STOP, MIN_STOP));
            Set<String> addresses =
                    gaps.stream().flatMap(gap -> gap.meter().addresses.stream()).collect(Collectors.toSet());
            List<Span> gone = new ArrayList<>();
            targets.ofMachine(card, addresses, around).ifPresent(listed -> {
                running.addAll(listed);
                List<Span> clusterScraped = ofClusters.getOrDefault(card.cluster(), List.of());
                for (Span stop : around.without(running)) {
                    if (stop.length() >= MIN_STOP) {
                        gone.addAll(whileScraping(stop, card, clusterScraped, targets));
                    }
                }
            });
            stopped.put(machine, gone);
            stops.put(card, gone);
        });
        stopped.values().forEach(scraped::addAll);
        List<Span> covered = Span.joined(scraped, settings.maxSilence());
        byMachine.forEach((machine, gaps) -> {
            List<Span> running = Span.joined(ofMachines.getOrDefault(machine, List.of()), 0);
            for (Gap gap : gaps) {
                List<Span> out = new ArrayList<>(stopped.getOrDefault(machine, List.of()));
                if (!isLost(gap) && !gap.provesMachineRan()) {
                    out.addAll(timesOfOtherCards(gap, machines.getOrDefault(machine, List.of()), nearest));
                }
                write(gap, inFleetTimes(gap, running, covered, targets), out);
            }
        });
    }

    /** A missing target shows a stopped machine only while the scraper itself is known to have been running. */
    private List<Span> whileScraping(Span stop, Card card, List<Span> clusterScraped, TargetHistory targets) {
        if (stop.without(clusterScraped).isEmpty()) {
            return List.of(stop);
        }
        List<Span> scraping = new ArrayList<>(clusterScraped);
        scraping.addAll(targets.ofScraper(card, stop.widened(settings.maxGap(), 0)));
        return stop.within(Span.joined(scraping, 0));
    }

    /** Whether the card has been silent for over maxSilence and has not come back. */
    private boolean isLost(Gap gap) {
        return gap.after() == null && gap.length() > settings.maxSilence();
    }

    /** The parts of a gap in which something shows that the card was still in the fleet. */
    private List<Span> inFleetTimes(Gap gap, List<Span> running, List<Span> covered, TargetHistory targets) {
        if (gap.length() <= settings.maxSilence()) {
            return List.of(gap.span());
        }
        boolean isBack = gap.after() != null
                && gap.length() <= settings.maxOutage()
                && machineOf(gap.after().card()).equals(machineOf(gap.before().card()));
        if (isBack) {
            return running.stream().flatMap(it -> it.within(covered).stream()).toList();
        }
        if (settings.maxOutage() <= settings.maxSilence()) {
            return List.of();
        }
        long start = gap.span().start();
        Span asked =
                new Span(start, Math.min(start + settings.maxOutage(), window.end() + 2 * MIN_STOP)).within(gap.span());
        // A machine that shuts down fails a few scrapes before its target is removed, so brief failures prove nothing.
        List<Span> failed = new ArrayList<>(List.of(new Span(start, start + 1)));
        failed.addAll(targets.failuresSince(gap.before().card(), gap.lastAddresses(), asked));
        return Span.joined(failed, MIN_STOP - 1).stream()
                .filter(it -> it.length() >= MIN_STOP)
                .flatMap(it -> it.within(covered).stream())
                .toList();
    }

    /** When, during the gap, the machine reported cards that it had at neither end, as a cloud VM does on another host. */
    private List<Span> timesOfOtherCards(Gap gap, List<CardMeter> ofMachine, NearestScrapes nearest) {
        Span span = gap.span();
        Map<String, CardMeter> others = new TreeMap<>();
        for (CardMeter meter : ofMachine) {
            if (meter.scraped.stream().anyMatch(it -> it.within(span).length() > settings.maxGap())
                    && meter.scraped.stream().noneMatch(it -> it.contains(gap.lastScrape()))) {
                others.put(meter.uuid, meter);
            }
        }
        for (Span end : List.of(
                new Span(gap.lastScrape() - settings.maxGap(), span.start()),
                new Span(span.end(), span.end() + settings.maxGap()))) {
            if (!others.isEmpty()) {
                others.keySet()
                        .removeAll(
                                nearest.first(others.keySet(), end, List.of()).keySet());
            }
        }
        return others.values().stream()
                .flatMap(meter -> meter.scraped.stream())
                .map(it -> it.widened(MIN_STOP, MIN_STOP))
                .toList();
    }

    private void write(Gap gap, List<Span> inFleetTimes, List<Span> out) {
        Span span = gap.span().within(window);
        List<Span> inFleet = span.within(inFleetTimes).stream()
                .flatMap(it -> it.without(out).stream())
                .toList();
        inFleet.forEach(part -> bridge(gap, part));
        span.without(inFleet).forEach(part -> noteAbsence(gap.before().card(), part));
    }

    /** A holder seen on both sides of the gap gets the smaller of its two shares. The rest of the card is unobserved. */
    private void bridge(Gap gap, Span part) {
        Card card = gap.before().card();
        CardLayout after = gap.after();
        Share unobserved = Share.WHOLE;
        for (Device device : gap.before().devices()) {
            for (Device.Holder holder : after == null ? List.<Device.Holder>of() : after.stillHolding(device)) {
                tables.of(card).add(holder.estimatedOn(card, device), holder.labels(), part.start(), part.end());
                unobserved = unobserved.minus(holder.share());
            }
        }
        if (!unobserved.equals(Share.NONE)) {
            tables.of(card)
                    .add(
                            CardShare.vacant(card, CardShare.State.UNOBSERVED, unobserved),
                            null,
                            part.start(),
                            part.end());
        }
        if (after != null || isLost(gap)) {
            collector.note(Finding.Code.SCRAPE_GAP, card, part, Texts.duration(Duration.ofMillis(settings.maxGap())));
        }
    }

    /** Ignores brief absences: scrapes are not aligned to the window, so a card's first one is often a little late. */
    void noteAbsence(Card card, Span absent) {
        Span inWindow = absent.within(window);
        if (inWindow.length() > 2 * Cadence.DEFAULT_INTERVAL) {
            collector.note(
                    Finding.Code.CARD_ABSENT, card, inWindow, Texts.duration(Duration.ofMillis(settings.maxSilence())));
        }
    }
}
