package io.gpuaas.adapter.prometheus;

import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.internal.Texts;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** Where a server's API is. Its text holds no credentials, so it is safe in messages and logs. */
final class Address {
    private static final Pattern API_SUFFIX = Pattern.compile("(/api/v1(/read|/query|/query_range)?)?/*$");

    private final String base;
    private final Optional<String> credentials;

    private Address(String base, Optional<String> credentials) {
        this.base = base;
        this.credentials = credentials;
    }

    static Address parse(String url) {
        String shown = "'"
                + Texts.excerpt(url.replaceFirst("(?s)^(\\s*\\w+://)?.*@", "$1").replaceFirst("(?s)[?#].*", "")) + "'";
        URI uri;
        try {
            uri = new URI(url.strip()).parseServerAuthority();
        } catch (URISyntaxException e) {
            // The exception's own message repeats the URL, password and all.
            throw new BadInputException(shown + " is no valid URL: " + e.getReason());
        }
        String scheme = String.valueOf(uri.getScheme()).toLowerCase(Locale.ROOT);
        if (!(scheme.equals("http") || scheme.equals("https")) || uri.getHost() == null || uri.getPort() > 0xffff) {
            throw new BadInputException(shown + " is no http or https URL; write it as http://localhost:9090");
        }
        if (uri.getRawQuery() != null || uri.getRawFragment() != null) {
            throw new BadInputException("The URL " + shown + " goes on with ? or #; give only the part before /api/v1");
        }
        return new Address(
                scheme + "://" + uri.getHost() + (uri.getPort() < 0 ? "" : ":" + uri.getPort())
                        + API_SUFFIX.matcher(uri.getRawPath()).replaceFirst(""),
                Optional.ofNullable(uri.getUserInfo()).map(info -> info.contains(":") ? info : info + ":"));
    }

    URI resolve(String endpoint) {
        return URI.create(base + "/api/v1/" + endpoint);
    }

    /** The URL's {@code user:password}. */
    Optional<String> credentials() {
        return credentials;
    }

    boolean isSecure() {
        return base.startsWith("https");
    }

    @Override
    public String toString() {
        return base;
    }
}
