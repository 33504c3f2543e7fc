package io.gpuaas.cli;

import io.gpuaas.adapter.prometheus.Prometheus;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.model.finding.BadInputException;
import java.util.List;
import org.jspecify.annotations.Nullable;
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

    @Option(names = "--prometheus", paramLabel = "URL", description = "The server, with any path prefix.")
    @Nullable
    String url;

    @Mixin
    ConnectionFlags connection;

    @Option(
            names = "--read",
            paramLabel = "PATH",
            description =
                    "auto (default: the fastest that it offers), remote (remote read) or range (range selectors).")
    Read read = Read.AUTO;

    Prometheus source(List<LabelMatcher> matchers) {
        if (url == null) {
            throw new BadInputException("Give the server with --prometheus URL.");
        }
        return at(url, matchers);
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
