package io.gpuaas.cost.html;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Wraps sections in an HTML document whose security policy forbids scripts and external resources. */
public final class Page {
    private static final String POLICY =
            "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

    private Page() {}

    /** The body is whatever {@link Tag#add} takes. It closes the style sheet. */
    public static String of(String title, @Nullable InputStream css, Object... body) {
        return Tag.of(
                        "html",
                        Tag.of(
                                "head",
                                Tag.of("meta").with("charset", "utf-8"),
                                Tag.of("meta")
                                        .with("http-equiv", "Content-Security-Policy")
                                        .with("content", POLICY),
                                Tag.of("meta")
                                        .with("name", "viewport")
                                        .with("content", "width=device-width, initial-scale=1"),
                                Tag.of("title", title),
                                Tag.of("style", style(css))),
                        Tag.of("body", body))
                .with("lang", "en")
                .toDocument();
    }

    private static String style(@Nullable InputStream css) {
        try (InputStream in = Objects.requireNonNull(css)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
