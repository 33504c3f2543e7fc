package io.gpuaas.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuaas.adapter.prometheus.Prometheus;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.internal.SmallFiles;
import io.gpuaas.model.internal.Texts;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How to reach the server. Secrets come from files, since anyone on the machine can read a command line. */
@SuppressWarnings("NullAway.Init") // picocli sets the required field
final class PrometheusFlags {
    enum Read {
        AUTO,
        REMOTE,
        RANGE
    }

    @Option(
            names = "--prometheus",
            required = true,
            paramLabel = "URL",
            description = "The server, with any path prefix.")
    String url;

    @Option(
            names = "--match",
            paramLabel = "MATCHER",
            description = "Reads only some series, as with cluster=prod. May be repeated.")
    List<String> matchers = new ArrayList<>();

    @Option(names = "--token-file", paramLabel = "FILE", description = "Holds a bearer token.")
    @Nullable
    Path tokenFile;

    @Option(names = "--basic-auth-file", paramLabel = "FILE", description = "Holds user:password.")
    @Nullable
    Path basicAuthFile;

    @Option(names = "--header", paramLabel = "'NAME: VALUE'", description = "Goes with every request. May be repeated.")
    List<String> headers = new ArrayList<>();

    @Option(names = "--ca-file", paramLabel = "FILE", description = "The certificates to trust, as PEM.")
    @Nullable
    Path caFile;

    @Option(
            names = "--read",
            paramLabel = "PATH",
            description = "auto (default), remote (remote read) or range (range selectors).")
    Read read = Read.AUTO;

    @Option(
            names = "--timeout",
            paramLabel = "DURATION",
            description = "How long the server may be silent. Default: 3m.")
    @Nullable
    Duration timeout;

    Prometheus source() {
        Prometheus.Builder prometheus = Prometheus.builder(url)
                .readPath(
                        switch (read) {
                            case AUTO -> Prometheus.ReadPath.AUTO;
                            case REMOTE -> Prometheus.ReadPath.REMOTE_READ;
                            case RANGE -> Prometheus.ReadPath.RANGE_SELECTORS;
                        });
        matchers.forEach(prometheus::match);
        for (String header : headers) {
            Map.Entry<String, String> pair = Flags.pair(header, ':', "Write --header as 'X-Scope-OrgID: gpu'.");
            prometheus.header(pair.getKey(), pair.getValue().strip());
        }
        if (tokenFile != null) {
            prometheus.bearerToken(lineOf(tokenFile));
        }
        if (basicAuthFile != null) {
            Map.Entry<String, String> pair =
                    Flags.pair(lineOf(basicAuthFile), ':', basicAuthFile + ": write it as user:password");
            prometheus.basicAuth(pair.getKey(), pair.getValue());
        }
        Optional.ofNullable(caFile).ifPresent(prometheus::caFile);
        Optional.ofNullable(timeout).ifPresent(prometheus::timeout);
        return prometheus.build();
    }

    private static String lineOf(Path file) {
        List<String> lines = new String(SmallFiles.read(file, 1), UTF_8)
                .lines()
                .filter(line -> !line.isBlank())
                .toList();
        if (lines.size() != 1 || !Texts.printable(lines.get(0)).equals(lines.get(0))) {
            throw new BadInputException(file + ": it must hold one line of UTF-8 text, with no byte order mark");
        }
        return lines.get(0);
    }
}
