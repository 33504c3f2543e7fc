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
    }

    private final Slo slo;
    private final Map<List<String>, Group> groups = new HashMap<>();
    private long untimed;

    private LoggedLatencies(Slo slo) {
        this.slo = slo;
    }

    static SloReport read(AccessLog log, Slo slo, Window window) {
        LoggedLatencies latencies = new LoggedLatencies(slo);
        List<Finding> findings = new ArrayList<>(LogReader.read(log, window, latencies::add).stream()
                .map(Note::finding)
                .toList());
        if (latencies.untimed > 0) {
            findings.add(Finding.of(
                    Finding.Code.LATENCY_FALLBACK,
                    Texts.count(latencies.untimed, "request")
                            + " lack a time to the first token, a duration or a count of tokens, and are left out. Those that failed are among them.",
                    "Log all three, and name their fields with --log-field (AccessLog.withField)."));
        }
        return new SloReport(slo, window, latencies.lines(window), Map.of(), findings);
    }

    /** A request with one token has no time between tokens, and so cannot miss that limit. */
    private void add(Request request) {
        double perToken = request.output > 1
                ? (request.duration - request.timeToFirstToken) / (1000 * (double) (request.output - 1))
                : 0;
        if (Double.isNaN(request.timeToFirstToken) || !request.hasUsage || !(perToken >= 0)) {
            untimed++;
            return;
        }
        Group group = groups.computeIfAbsent(List.of(request.model(), request.tenant()), key -> new Group());
        group.first.add(request.timeToFirstToken / 1000);
        group.perToken.add(perToken);
        group.good += request.timeToFirstToken / 1000 <= Latencies.seconds(slo.timeToFirstToken())
                        && perToken <= Latencies.seconds(slo.timePerOutputToken())
                ? 1
                : 0;
    }

    private List<SloLine> lines(Window window) {
        Map<List<String>, Group> all = new HashMap<>();
        groups.forEach((key, group) -> {
            Group model = all.computeIfAbsent(key.subList(0, 1), it -> new Group());
            model.first.addAll(group.first);
            model.perToken.addAll(group.perToken);
            model.good += group.good;
            if (!key.get(1).isEmpty()) {
                all.put(key, group);
            }
        });
        return all.entrySet().stream()
                .map(it -> Latencies.line(
                        it.getKey(),
                        it.getValue().first,
                        it.getValue().perToken,
                        Optional.of(Bounds.exactly((double) it.getValue().good
                                / (double) it.getValue().first.count())),
                        slo,
                        window))
                .toList();
    }
}
