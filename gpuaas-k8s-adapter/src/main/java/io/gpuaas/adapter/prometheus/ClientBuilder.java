package io.gpuaas.adapter.prometheus;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.text.Texts;
import io.micrometer.core.instrument.MeterRegistry;
import java.net.http.HttpClient;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * The settings that all clients share: credentials, trusted certificates and the timeout.
 *
 * @param <B> the builder that extends this one
 */
public abstract class ClientBuilder<B> {
    private static final String AUTHORIZATION = "Authorization";

    /** Headers that the transport sets itself, or that the JDK's client would refuse or drop. */
    private static final String RESERVED_HEADERS =
            "(?i)content-.*|sec-.*|access-control-.*|accept-encoding|connection|expect|host|keep-alive|origin|trailer|transfer-encoding|upgrade|via";

    private final Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private @Nullable SSLContext sslContext;
    private @Nullable HttpClient client;
    private @Nullable RequestSigner signer;
    private @Nullable MeterRegistry registry;
    private Duration timeout;

    ClientBuilder(Duration timeout) {
        this.timeout = timeout;
    }

    abstract B self();

    /** White space around the token, such as a file's last newline, is dropped. */
    public B bearerToken(String token) {
        if (token.isBlank()) {
            throw new BadInputException("The bearer token is empty");
        }
        return header(AUTHORIZATION, "Bearer " + token.strip());
    }

    /** Asks for a token before each request, on any thread. The supplier should keep a token until it is about to expire. */
    public B bearerToken(Supplier<String> tokens) {
        return signer((method, uri, body) -> {
            String token = tokens.get();
            if (token == null || token.isBlank()) {
                throw new BadInputException("The bearer token is empty");
            }
            return Map.of(AUTHORIZATION, "Bearer " + token.strip());
        });
    }

    /** Signs each request, as {@link AwsSigV4} does. Do not combine it with other credentials. */
    public B signer(RequestSigner signer) {
        if (this.signer != null) {
            throw twoCredentials();
        }
        this.signer = signer;
        return self();
    }

    private static BadInputException twoCredentials() {
        return new BadInputException(
                "Credentials are given twice; use one of a token, a signer, basic auth or a header");
    }

    /** Sends a user and password with every request. Do not combine it with a bearer token or a user in the URL. */
    public B basicAuth(String user, String password) {
        if (user.contains(":")) {
            throw new BadInputException("In basic auth a user's name cannot hold a colon");
        }
        return header(AUTHORIZATION, basic(user + ":" + password));
    }

    private static String basic(String userAndPassword) {
        return "Basic " + Base64.getEncoder().encodeToString(userAndPassword.getBytes(UTF_8));
    }

    /** Sends a header with every request, such as a gateway's API key. Each name may be given once. */
    public B header(String name, String value) {
        // No message repeats the value, which may be a secret.
        if (!name.matches("[\\w!#$%&'*+.^`|~-]+") || name.matches(RESERVED_HEADERS)) {
            // Text after a space may be a secret value whose colon was forgotten.
            throw new BadInputException("'" + Texts.excerpt(name.strip().replaceFirst("(?s)[\\s=].*", " ..."))
                    + "' is no name of a header that can be set");
        }
        if (!value.chars().allMatch(c -> c >= ' ' && c <= '~')) {
            throw new BadInputException(
                    "The value of the header " + Texts.excerpt(name) + " must be printable ASCII, on one line");
        }
        putOnce(headers, name, value);
        return self();
    }

    /** Trusts the certificates in this PEM file, in place of the JVM's. */
    public B caFile(Path certificates) {
        this.sslContext = CustomCa.in(certificates);
        return self();
    }

    /**
     * Sends requests through the caller's client, for example to use a client certificate. gpuaas never closes it. A
     * client that follows redirects is refused if credentials or headers are set, since it would send them to any host.
     */
    public B httpClient(HttpClient client) {
        this.client = client;
        return self();
    }

    /** How long the server may send nothing. The default is 3 minutes for a Prometheus, and 30 seconds for an exporter. */
    public B timeout(Duration timeout) {
        if (timeout.compareTo(Duration.ofMillis(1)) < 0 || timeout.compareTo(Duration.ofDays(1)) > 0) {
            throw new BadInputException("A timeout must be above 0 and at most 24h, not " + Texts.duration(timeout));
        }
        this.timeout = timeout;
        return self();
    }

    /** Times each request, body included, as {@code gpuaas.reads}, tagged with {@code request} and {@code outcome}. */
    public B meterRegistry(MeterRegistry registry) {
        this.registry = registry;
        return self();
    }

    /** Copies the settings, so that later changes to this builder have no effect. */
    Function<Address, Server> connector(Retries retries) {
        if (sslContext != null && client != null) {
            throw new BadInputException("Give a CA file or an HttpClient, not both: a client has its own trust");
        }
        Transport transport =
                client == null ? new SocketTransport(sslContext, timeout) : new ClientTransport(client, timeout);
        Server.Settings settings =
                new Server.Settings(transport, timeout, registry, retries, Optional.ofNullable(signer));
        Map<String, String> common = Map.copyOf(headers);
        boolean needsTls = sslContext != null;
        boolean followsRedirects = client != null && client.followRedirects() != HttpClient.Redirect.NEVER;
        boolean hasAuthenticator = client != null && client.authenticator().isPresent();
        return address -> {
            if (needsTls && !address.isSecure()) {
                throw new BadInputException("A CA file is given, but " + address + " is not https");
            }
            Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
            all.putAll(common);
            address.credentials().ifPresent(credentials -> putOnce(all, AUTHORIZATION, basic(credentials)));
            if (settings.signer().isPresent() && all.containsKey(AUTHORIZATION)) {
                throw twoCredentials();
            }
            if (followsRedirects && (hasAuthenticator || settings.signer().isPresent() || !all.isEmpty())) {
                throw new BadInputException(
                        "The HttpClient follows redirects, and would take the credentials and headers to"
                                + " any host. Build it with HttpClient.Redirect.NEVER.");
            }
            return new Server(address, all, settings);
        };
    }

    private static void putOnce(Map<String, String> headers, String name, String value) {
        if (headers.putIfAbsent(name, value) != null) {
            throw new BadInputException("The header " + name + " is given twice"
                    + (name.equalsIgnoreCase(AUTHORIZATION) ? "; use one of a token, basic auth or a header" : ""));
        }
    }
}
