package io.gpuaas.cost.incident;

import io.gpuaas.allocation.io.Json;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.output.Rows;
import io.gpuaas.cost.policy.CostPolicy;
import io.gpuaas.cost.policy.Credit;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.model.document.Choices;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Window;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Currency;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Groups the faults in logs into incidents by card or job, with the GPU time that they wasted. Immutable.
 *
 * <pre>{@code
 * CostPolicy credited = IncidentReport.read(ledger, rates, List.of(Path.of("kernel.log"))).creditedIn(policy);
 * }</pre>
 */
public final class IncidentReport implements JsonResult {
    private final Window window;
    private final Currency currency;
    private final List<Incident> incidents;
    private final List<Finding> findings = new ArrayList<>();

    private IncidentReport(Ledger ledger, RateCard rates, LogScan scan) {
        this.window = ledger.window();
        this.currency = rates.currency();
        LossPricing pricing = new LossPricing(ledger, rates);
        CardLosses cards = new CardLosses(
                pricing,
                scan.events.stream().flatMap(it -> scan.cardOf(it).stream()).collect(Collectors.toSet()));
        List<Supplier<Incident>> all = new ArrayList<>();
        List<FaultEvent> ofJobs =
                scan.events.stream().filter(it -> it.busId().isEmpty()).toList();
        eventsByCard(scan).forEach((card, own) -> EventGroup.of(own).forEach(it -> all.add(cards.of(card.uuid(), it))));
        JobLookup jobs =
                new JobLookup(ledger, ofJobs.stream().map(FaultEvent::source).collect(Collectors.toSet()));
        ofJobs.stream()
                .collect(Collectors.groupingBy(jobs::jobOf))
                .forEach((job, own) -> EventGroup.of(own)
                        .forEach(group -> all.add(new JobLosses(pricing, jobs, cards).of(job, group))));
        pricing.priceAll();
        this.incidents = all.stream()
                .map(Supplier::get)
                .filter(it -> !it.time().isBefore(window.start())
                        || it.kind() == Incident.Kind.HANG
                        || !it.credits().isEmpty())
                .sorted(Comparator.comparing(Incident::time).thenComparing(Incident::subject))
                .toList();

        findings.addAll(ledger.findings());
        if (!scan.undated.isEmpty()) {
            findings.add(Finding.of(
                    Finding.Code.MALFORMED_RECORDS,
                    "These lines tell of faults, and their form or time cannot be read, so they are left out: "
                            + Texts.some(scan.undated) + ".",
                    "Save logs with journalctl -k -o short-iso, or kubectl logs --prefix --timestamps."));
        }
        if (incidents.isEmpty() && scan.outside > 0) {
            findings.add(Finding.of(
                    Finding.Code.NO_MATCH,
                    "The logs have " + Texts.count(scan.outside, "line") + " of faults, all outside " + window + ".",
                    "Check the window and its zone."));
        }
        if (!pricing.unknown.isEmpty()) {
            findings.add(
                    Finding.of(
                            Finding.Code.UNMATCHED_RULE,
                            "The ledger has no one card or job for these, so their cost is not known: "
                                    + Texts.some(pricing.unknown) + ".",
                            "A card needs the kernel's line 'GPU at PCI:...', and a job's log its pod's name in front of each line or as the file's."));
        }
    }

    /** A card by its UUID, or else by its host and bus id. */
    private record Card(Optional<String> uuid, List<String> place) {}

    /** Groups by UUID where possible: two logs of one node may report the same fault, with only one naming the host. */
    private static Map<Card, List<FaultEvent>> eventsByCard(LogScan scan) {
        Map<Card, List<FaultEvent>> cards = new LinkedHashMap<>();
        scan.events.stream()
                .filter(it -> !it.busId().isEmpty())
                .collect(Collectors.groupingBy(
                        it -> List.of(it.source(), it.busId()), LinkedHashMap::new, Collectors.toList()))
                .forEach((place, own) -> EventGroup.of(own).forEach(group -> {
                    Optional<String> uuid = group.events().stream()
                            .flatMap(it -> scan.cardOf(it).stream())
                            .findFirst();
                    cards.computeIfAbsent(new Card(uuid, uuid.isPresent() ? List.of() : place), it -> new ArrayList<>())
                            .addAll(group.events());
                }));
        return cards;
    }

    /**
     * Reads text logs of any size, gzipped if their names end in {@code .gz}. Times with no offset are in the ledger's zone.
     *
     * @throws BadInputException if a log cannot be read, or they have over a million lines of faults in the window
     */
    public static IncidentReport read(Ledger ledger, RateCard rates, List<Path> logs) {
        LogScan scan = new LogScan(ledger.window());
        logs.stream().distinct().forEach(scan::read);
        return new IncidentReport(ledger, rates, scan);
    }

    /** The incidents in order of time. A hang overlaps the card fault that caused it, so do not add their costs. */
    public List<Incident> incidents() {
        return incidents;
    }

    /** Returns the policy with the proposed credits added. Time that two credits cover is refunded once. */
    public CostPolicy creditedIn(CostPolicy policy) {
        CostPolicy credited = policy;
        for (Credit credit : incidents.stream()
                .flatMap(it -> it.credits().stream())
                .distinct()
                .filter(it -> !policy.credits().contains(it))
                .toList()) {
            credited = credited.with(credit);
        }
        return credited;
    }

    /** Findings on the ledger, on unreadable lines, and on cards or jobs that the ledger lacks. */
    public List<Finding> findings() {
        return List.copyOf(findings);
    }

    private Rows rows() {
        Rows rows = new Rows(List.of(), "time", "kind", "subject", "evidence", "credit", "lines", "gpuHours", "cost");
        incidents.forEach(it -> rows.add(
                Map.of(),
                it.time(),
                Choices.nameOf(it.kind()),
                it.subject(),
                it.evidence(),
                it.credits().isEmpty() ? "no" : "proposed",
                it.lines(),
                it.gpuTime().map(GpuTime::hours),
                it.cost()));
        return rows;
    }

    /** Returns the rows aligned for a terminal. The findings are not in it. */
    public String toTable() {
        return Texts.count(incidents.size(), "incident") + " in " + window + ", in " + currency + "\n"
                + (incidents.isEmpty() ? "" : "\n" + rows().table());
    }

    /** Returns the incidents and the findings. */
    @Override
    public String toJson() {
        return Json.print(Json.withFindings(rows().putIn(Json.of(window, currency), "incidents"), findings));
    }

    /** Returns a row for each incident. */
    public String toCsv() {
        return rows().csv(currency);
    }

    @Override
    public String toString() {
        return toTable();
    }
}
