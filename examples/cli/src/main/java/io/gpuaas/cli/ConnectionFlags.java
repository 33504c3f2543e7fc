package io.gpuaas.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuaas.adapter.prometheus.ClientBuilder;
import io.gpuaas.adapter.prometheus.Prometheus;
import io.gpuaas.adapter.prometheus.Scraper;
import io.gpuaas.metrics.scrape.Scrape;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.SafeText;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Option;

/** How to reach a server. Secrets come from files, since anyone on the machine can read a command line. */
final class ConnectionFlags {
    private static final Duration FIRST_WAIT = Duration.ofMillis(500);

    @Option(
            names = "--token-file",
            paramLabel = "FILE",
            description = "Holds a bearer token. It is read for each request, so it may be renewed.")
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
            names = "--timeout",
            paramLabel = "DURATION",
            description = "How long a server may be silent. Default: 3m for a Prometheus, 30s for an exporter.")
    @Nullable
    Duration timeout;

    @Option(names = "--tenant", paramLabel = "NAME", description = "The tenant to read from Mimir or Thanos.")
    @Nullable
    String tenant;

    @Option(
            names = "--retries",
            paramLabel = "N",
            description = "How often to ask --prometheus again after 429, 5xx or a cut answer. Default: 4.")
    @Nullable
    Integer retries;

    @Option(
            names = "--sigv4",
            paramLabel = "REGION",
            description = "Signs requests to Amazon's store, with the AWS SDK's usual credentials.")
    @Nullable
    String awsRegion;

    private @Nullable String lastToken;

    Prometheus.Builder applyTo(Prometheus.Builder prometheus) {
        Optional.ofNullable(tenant).ifPresent(prometheus::tenant);
        Optional.ofNullable(retries).ifPresent(count -> prometheus.retries(count, FIRST_WAIT));
        Optional.ofNullable(awsRegion).map(AwsSigning::of).ifPresent(prometheus::signer);
        return reaching(prometheus);
    }

    private <B extends ClientBuilder<B>> B reaching(B client) {
        for (String header : headers) {
            Map.Entry<String, String> pair = Flags.pair(header, ':', "Write --header as 'NAME: VALUE'.");
            if (pair.getValue().strip().matches("(?i)|bearer|basic")) {
                // The shell has split it, and the secret would be taken for the name of a file.
                throw new BadInputException("A --header has no value. Put all of it in quotes: 'NAME: VALUE'.");
            }
            client.header(pair.getKey(), pair.getValue().strip());
        }
        if (tokenFile != null) {
            Path file = tokenFile;
            // A pipe can be read only once.
            lastToken = lastToken == null ? lineOf(file, "--token-file") : lastToken;
            client.bearerToken(() -> token(file));
        }
        if (basicAuthFile != null) {
            Map.Entry<String, String> pair = Flags.pair(
                    lineOf(basicAuthFile, "--basic-auth-file"), ':', basicAuthFile + ": write it as user:password");
            client.basicAuth(pair.getKey(), pair.getValue());
        }
        Optional.ofNullable(caFile).ifPresent(client::caFile);
        Optional.ofNullable(timeout).ifPresent(client::timeout);
        return client;
    }

    /** A file that is being rewritten is empty or gone for a moment. */
    private synchronized String token(Path file) {
        try {
            lastToken = Files.isRegularFile(file) ? lineOf(file, "--token-file") : lastToken;
        } catch (BadInputException beingRewritten) {
            LoggerFactory.getLogger(ConnectionFlags.class).debug("The last token is used again", beingRewritten);
        }
        return Objects.requireNonNull(lastToken);
    }

    /** Scrapes each URL, and reads each file. */
    List<Scrape> scrapes(List<String> sources) {
        if (tenant != null || retries != null || awsRegion != null) {
            throw new BadInputException("--sigv4, --tenant and --retries are for --prometheus, and not for scrapes.");
        }
        Scraper scraper = reaching(Scraper.builder()).build();
        return sources.stream()
                .map(source -> source.contains("://") ? scraper.scrape(source) : saved(source))
                .toList();
    }

    private static Scrape saved(String file) {
        if (file.matches("[\\w.-]+:\\d+(/.*)?") && !Files.exists(Path.of(file))) {
            throw new BadInputException(file + ": there is no such file. If it is a URL, write it as http://" + file);
        }
        return Scrape.read(Path.of(file.equals("-") ? "/dev/stdin" : file));
    }

    private static String lineOf(Path file, String flag) {
        if (!Files.exists(file)) {
            // The likeliest slip is to give the secret itself.
            throw new BadInputException(
                    flag + ": there is no such file. Give the name of a file that holds the secret.");
        }
        List<String> lines = new String(Flags.smallFile(file, 1), UTF_8)
                .lines()
                .filter(line -> !line.isBlank())
                .toList();
        if (lines.size() != 1 || !SafeText.printable(lines.get(0)).equals(lines.get(0))) {
            throw new BadInputException(file + ": it must hold one line of UTF-8 text, with no byte order mark");
        }
        return lines.get(0);
    }
}
