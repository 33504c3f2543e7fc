package io.gpuaas.adapter.prometheus;

import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.text.Texts;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The URL of a server's API or an exporter's page. {@link #toString} has no credentials, so it is safe to log. */
final class Address {
    private static final Pattern API_SUFFIX = Pattern.compile("(/api/v1(/read|/query|/query_range)?)?/*$");

    /** {@code http://bob:123/abc@host} is a valid URL of the host bob, with half a password as its path. */
    private static final Pattern AT_SIGN_IN_PATH = Pattern.compile("(?s)(?:\\s*\\w+://)?+[^/?#]*+[/?#].*@");

    private final String base;
    private final URI uri;

    private Address(URI uri, String path) {
        this.uri = uri;
        this.base = uri.getScheme().toLowerCase(Locale.ROOT) + "://" + uri.getHost()
                + (uri.getPort() < 0 ? "" : ":" + uri.getPort()) + path;
    }

    static Address parse(String url) {
        URI uri = httpUri(url);
        if (uri.getRawQuery() != null || uri.getRawFragment() != null) {
            throw new BadInputException(
                    "The URL " + redacted(url) + " goes on with ? or #; give only the part before /api/v1");
        }
        return new Address(uri, API_SUFFIX.matcher(uri.getRawPath()).replaceFirst(""));
    }

    static Address ofPage(String url) {
        URI uri = httpUri(url);
        return new Address(uri, uri.getRawPath().matches("/?") ? "/metrics" : uri.getRawPath());
    }

    /** Strips credentials and the query. Text after a colon that is not a port may be a password with no host. */
    private static String redacted(String url) {
        return "'"
                + Texts.excerpt(url.replaceFirst("(?s)^(\\s*\\w+://)?.*@", "$1")
                        .replaceFirst("(?s)[?#].*", "")
                        .replaceFirst("(?s)^((?:\\s*\\w+://)?+[^:/\\[]*:)(?!\\d*(?:/|$)).*", "$1[hidden]"))
                + "'";
    }

    private static URI httpUri(String url) {
        if (AT_SIGN_IN_PATH.matcher(url).lookingAt()) {
            throw new BadInputException("A URL has an @ after a /, ? or #, so its password cannot be told from its"
                    + " host. In a password write those as %2F, %3F and %23; anywhere else write @ as %40.");
        }
        String redacted = redacted(url);
        URI uri;
        try {
            uri = new URI(url.strip()).parseServerAuthority();
        } catch (URISyntaxException e) {
            // The exception's own message repeats the URL, password and all.
            throw new BadInputException(redacted + " is no valid URL: " + e.getReason());
        }
        String scheme = String.valueOf(uri.getScheme()).toLowerCase(Locale.ROOT);
        if (!(scheme.equals("http") || scheme.equals("https")) || uri.getHost() == null || uri.getPort() > 0xffff) {
            throw new BadInputException(redacted + " is no http or https URL; write it as http://localhost:9090");
        }
        return uri;
    }

    /** The URL to scrape. The query may hold a secret, so never log this. */
    URI page() {
        return URI.create(base + (uri.getRawQuery() == null ? "" : "?" + uri.getRawQuery()));
    }

    URI resolve(String endpoint) {
        return URI.create(base + "/api/v1/" + endpoint);
    }

    /** The URL's {@code user:password}. */
    Optional<String> credentials() {
        return Optional.ofNullable(uri.getUserInfo()).map(info -> info.contains(":") ? info : info + ":");
    }

    /** The values in the URL's query, both percent-encoded and decoded. */
    List<String> queryValues() {
        return Stream.of(uri.getRawQuery(), uri.getQuery())
                .filter(Objects::nonNull)
                .flatMap(query -> Stream.of(query.split("&", -1)))
                .map(pair -> pair.substring(pair.indexOf('=') + 1))
                .toList();
    }

    boolean isGoogle() {
        return uri.getHost().equalsIgnoreCase("monitoring.googleapis.com");
    }

    boolean isSecure() {
        return base.startsWith("https");
    }

    @Override
    public String toString() {
        return base;
    }
}
