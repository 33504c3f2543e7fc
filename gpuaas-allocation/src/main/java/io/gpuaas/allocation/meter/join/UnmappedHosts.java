package io.gpuaas.allocation.meter.join;

import io.gpuaas.allocation.ledger.table.ActivityCells;
import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.time.Span;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ObjIntConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the times when an exporter named no holders although its cards were in use, as when its pod mapping is off or does
 * not know the resource. Cards that it then shows as free may not be.
 */
final class UnmappedHosts {
    private static final List<Span> ALWAYS = List.of(new Span(Long.MIN_VALUE, Long.MAX_VALUE));

    private UnmappedHosts() {}

    /** Omits the hosts that have no such time, and those whose holders are all in the records. */
    static Map<Hosts.Host, List<Span>> find(
            Hosts hosts,
            LifecycleJoin.Exporters exporters,
            Predicate<Card> isRecorded,
            LifecycleJoin.Settings settings) {

        // Cards with no host name may all belong to one exporter.
        List<List<Hosts.Host>> machines = hosts.all().stream()
                .collect(Collectors.groupingBy(host -> List.of(host.cluster(), host.name())))
                .values()
                .stream()
                .filter(machine -> !isRecorded.test(hosts.rowsOf(machine.get(0))
                        .cardShares()
                        .findFirst()
                        .orElseThrow()
                        .card()))
                .toList();
        // Slurm's report names every job, so a node on which it has none was free.
        Set<String> unknown = machines.isEmpty() || settings.hasJobs() ? Set.of() : exporters.cardsWithUnknownHolders();
        Set<Set<String>> neverMapped = exporters.workWithoutHolders(machines.stream()
                .filter(machine -> machine.stream()
                        .map(hosts::rowsOf)
                        .flatMap(Hosts.Rows::cardShares)
                        .noneMatch(CardShare::isHeld))
                .map(hosts::cardsOf)
                .filter(cards -> !unknown.containsAll(cards))
                .collect(Collectors.toSet()));
        Map<String, List<Span>> outages = machines.isEmpty() ? Map.of() : exporters.mappingOutages(settings.maxGap());
        Map<Hosts.Host, List<Span>> unmapped = new HashMap<>();
        for (List<Hosts.Host> machine : machines) {
            Set<String> cards = neverMapped.isEmpty() ? Set.of() : hosts.cardsOf(machine);
            List<Hosts.Rows> rows = machine.stream().map(hosts::rowsOf).toList();
            List<Span> all = neverMapped.contains(cards) && !cards.isEmpty()
                    ? ALWAYS
                    : withOutages(workWithNoCardHeld(rows), freeTimeDuring(outages, rows));
            for (Hosts.Host host : machine) {
                List<Span> own = !unknown.isEmpty() && unknown.containsAll(hosts.cardsOf(List.of(host))) ? ALWAYS : all;
                if (!own.isEmpty()) {
                    unmapped.put(host, own);
                }
            }
        }
        return unmapped;
    }

    /** A card that no exporter reported has no free row, so its absence is no outage of the machine's mapping. */
    private static List<Span> freeTimeDuring(Map<String, List<Span>> outagesByCard, List<Hosts.Rows> rows) {
        if (outagesByCard.isEmpty()) {
            return List.of();
        }
        List<Span> free = new ArrayList<>();
        forEachRow(rows, (table, row) -> {
            CardShare share = table.cardShareOf(row);
            if (share.state() == CardShare.State.FREE) {
                free.addAll(table.span(row)
                        .within(outagesByCard.getOrDefault(share.card().id().orElse(""), List.of())));
            }
        });
        return Span.joined(free, 0);
    }

    private static void forEachRow(List<Hosts.Rows> hosts, ObjIntConsumer<HoldingTable> use) {
        hosts.forEach(host -> Arrays.stream(host.numbers()).forEach(row -> use.accept(host.table(), row)));
    }

    /** An outage's ends are exact, so they replace the whole quarter hours of work around them. */
    private static List<Span> withOutages(List<Span> work, List<Span> outages) {
        List<Span> quarterHours = outages.stream().map(ActivityCells::cellsOf).toList();
        return Span.union(
                Stream.concat(work.stream().flatMap(it -> it.without(quarterHours).stream()), outages.stream()));
    }

    /** If any card has a holder, the mapping works, and a busy card without one was used outside the scheduler. */
    private static List<Span> workWithNoCardHeld(List<Hosts.Rows> rows) {
        record Cell(Card card, long start) {}
        Map<Cell, Long> work = new HashMap<>();
        forEachRow(rows, (table, row) -> {
            CardShare cardShare = table.cardShareOf(row);
            for (int cell = 0; cardShare.state() == CardShare.State.FREE && cell < table.cellCount(row); cell++) {
                if (table.work(row, cell) > 0) {
                    long start = ActivityCells.cellStart(table.start(row)) + cell * ActivityCells.CELL_MILLIS;
                    work.merge(new Cell(cardShare.card(), start), table.work(row, cell), Long::sum);
                }
            }
        });
        work.values().removeIf(sum -> sum <= ActivityCells.BUSY_CELL);
        List<Span> busy = Span.union(
                work.keySet().stream().map(cell -> new Span(cell.start(), cell.start() + ActivityCells.CELL_MILLIS)));
        if (busy.isEmpty()) {
            return busy;
        }
        List<Span> held = Span.union(rows.stream()
                .flatMap(host -> Arrays.stream(host.numbers())
                        .filter(row -> host.table().cardShareOf(row).isHeld())
                        .mapToObj(host.table()::span)));
        return busy.stream()
                .flatMap(span -> span.without(span.within(held)).stream())
                .toList();
    }
}
