package io.gpuaas.adapter.prometheus;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Sends one HTTP request, and gives up on a server that stays silent. An interrupt ends any wait. */
interface Transport {
    /** A request with no body is a GET, and any other a POST. Its kind, one of a few words, names it to a timer. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    record Request(String kind, URI uri, Map<String, String> headers, byte[] body) {}

    /** The caller closes the body, and may do so before its end. */
    record Answer(
            int status, String contentType, Optional<String> location, Optional<String> retryAfter, InputStream body) {
        static Answer of(int status, Function<String, Optional<String>> header, InputStream body) {
            return new Answer(
                    status,
                    header.apply("Content-Type").orElse(""),
                    header.apply("Location"),
                    header.apply("Retry-After"),
                    body);
        }
    }

    Answer send(Request request) throws IOException;
}
