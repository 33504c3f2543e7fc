package io.gpuaas.allocation.slo;

import io.gpuaas.allocation.accesslog.LogReader;
import io.gpuaas.allocation.accesslog.Request;
import io.gpuaas.allocation.meter.AccessLog;
import io.gpuaas.allocation.store.Note;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.internal.Texts;
import io.gpuaas.model.party.Slo;
import io.gpuaas.model.time.Window;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Exact latencies from a gateway's access logs. */
final class LoggedLatencies {
    private static final class Group {
        final Observations first = new Observations();
        final Observations perToken = new Observations();
        long good;
        long perhapsGood;
    }

    private final Slo slo;
    private final Map<List<String>, Group> groups = new HashMap<>();
    private long untimed;
    private long refused;

    private LoggedLatencies(Slo slo) {
        this.slo = slo;
    }

    static SloReport read(AccessLog log, Slo slo, Window window) {
        LoggedLatencies latencies = new LoggedLatencies(slo);
        List<Finding> findings =
                new ArrayList<>(LogReader.read(log, window, some -> some.forEach(latencies::add)).stream()
                        .map(Note::finding)
                        .toList());
        if (latencies.untimed > 0) {
            findings.add(
                    Finding.of(
                            Finding.Code.LATENCY_FALLBACK,
                            Texts.count(latencies.untimed, "request")
                                    + " lack a time to the first token, a duration or a count of tokens. They may have kept the limits or not, so figures are intervals.",
                            "Log all three in milliseconds, with the status, and name their fields with --log-field (AccessLog.withField)."));
        }
        if (latencies.refused > 0) {
            findings.add(Finding.of(
                    Finding.Code.LATENCY_FALLBACK,
                    Texts.count(latencies.refused, "request") + " had a status of 4xx, and are left out.",
                    "That is right for bad calls and rate limits."));
        }
        return new SloReport(slo, window, latencies.lines(window), Map.of(), findings);
    }

    /** A failure misses the first limit. A request with one token has no time between tokens, and so cannot miss that limit. */
    private void add(Request request) {
        if (request.wasRefused()) {
            refused++;
            return;
        }
        if (!request.hasUsage && request.model().isEmpty() && Double.isNaN(request.timeToFirstToken)) {
            return;
        }
        Group group = groups.computeIfAbsent(List.of(request.model(), request.tenant()), key -> new Group());
        double first = request.hasFailed() ? Double.POSITIVE_INFINITY : request.timeToFirstToken / 1000;
        group.first.add(first);
        double perToken = 0;
        if (!request.hasFailed() && (!request.hasUsage || request.output > 1)) {
            double after = request.duration - request.timeToFirstToken;
            perToken = request.hasUsage && after >= 0 ? after / (1000 * (double) (request.output - 1)) : Double.NaN;
            group.perToken.add(perToken);
        }
        boolean hasMissed = first > Latencies.seconds(slo.timeToFirstToken())
                || perToken > Latencies.seconds(slo.timePerOutputToken());
        boolean isKnown = !Double.isNaN(first + perToken);
        untimed += isKnown ? 0 : 1;
        group.good += !hasMissed && isKnown ? 1 : 0;
        group.perhapsGood += hasMissed ? 0 : 1;
    }

    private List<SloLine> lines(Window window) {
        Map<List<String>, Group> all = new HashMap<>();
        groups.forEach((key, group) -> {
            Group model = all.computeIfAbsent(key.subList(0, 1), it -> new Group());
            model.first.addAll(group.first);
            model.perToken.addAll(group.perToken);
            model.good += group.good;
            model.perhapsGood += group.perhapsGood;
            if (!key.get(1).isEmpty()) {
                all.put(key, group);
            }
        });
        return all.entrySet().stream()
                .map(it -> Latencies.line(
                        it.getKey(),
                        it.getValue().first,
                        it.getValue().perToken,
                        Optional.of(Bounds.of(
                                (double) it.getValue().good
                                        / (double) it.getValue().first.count(),
                                (double) it.getValue().perhapsGood
                                        / (double) it.getValue().first.count())),
                        slo,
                        window))
                .toList();
    }
}
