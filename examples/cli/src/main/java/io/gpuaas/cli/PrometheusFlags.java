package io.gpuaas.cli;

import io.gpuaas.adapter.prometheus.Prometheus;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.model.finding.BadInputException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The server to bill from, and how to read it. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class PrometheusFlags {
    enum Read {
        AUTO,
        REMOTE,
        RANGE
    }

    @Option(
            names = "--prometheus",
            paramLabel = "URL",
            description = "The server, with any path prefix. To meter several, repeat it as CLUSTER=URL.")
    List<String> urls = new ArrayList<>();

    @Mixin
    ConnectionFlags connection;

    @Option(
            names = "--read",
            paramLabel = "PATH",
            description =
                    "auto (default: the fastest that it offers), remote (remote read) or range (range selectors).")
    Read read = Read.AUTO;

    Prometheus source(List<LabelMatcher> matchers) {
        if (urls.isEmpty()) {
            throw new BadInputException("Give the server with --prometheus URL.");
        }
        if (urls.size() > 1) {
            throw new BadInputException("This reads one --prometheus. For several, meter them into ledgers first.");
        }
        return at(urlsByCluster().values().iterator().next(), matchers);
    }

    boolean isGiven() {
        return !urls.isEmpty();
    }

    /** A single URL may have no name, which is then "". */
    Map<String, String> urlsByCluster() {
        Map<String, String> all = new LinkedHashMap<>();
        for (String typed : urls) {
            Map.Entry<String, String> named =
                    typed.matches("(?s)[^:/=]+=.*") ? Flags.pair(typed, '=', "") : Map.entry("", typed);
            if ((named.getKey().isEmpty() && urls.size() > 1) || all.put(named.getKey(), named.getValue()) != null) {
                throw new BadInputException(
                        "Give each of several servers a cluster's name of its own: --prometheus east=URL --prometheus west=URL.");
            }
        }
        return all;
    }

    /** Any server, read as these flags say. */
    Prometheus at(String address, List<LabelMatcher> matchers) {
        Prometheus.Builder prometheus = connection
                .applyTo(Prometheus.builder(address))
                .readPath(
                        switch (read) {
                            case AUTO -> Prometheus.ReadPath.AUTO;
                            case REMOTE -> Prometheus.ReadPath.REMOTE_READ;
                            case RANGE -> Prometheus.ReadPath.RANGE_SELECTORS;
                        });
        matchers.forEach(prometheus::match);
        return prometheus.build();
    }
}
