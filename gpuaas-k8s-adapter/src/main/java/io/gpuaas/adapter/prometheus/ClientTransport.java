package io.gpuaas.adapter.prometheus;

import io.gpuaas.allocation.accesslog.Request;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;

/** Sends requests through the caller's own client. */
record ClientTransport(HttpClient client, Duration timeout) implements Transport {
    @Override
    public Answer send(Request request) throws IOException {
        HttpRequest.Builder builder = HttpRequest.newBuilder(request.uri()).timeout(timeout);
        request.headers().forEach(builder::setHeader);
        if (request.body().length > 0) {
            builder.POST(HttpRequest.BodyPublishers.ofByteArray(request.body()));
        }
        try {
            HttpResponse<InputStream> answer = client.send(builder.build(), head -> new Body(timeout));
            return new Answer(
                    answer.statusCode(),
                    answer.headers().firstValue("Content-Type").orElse(""),
                    answer.headers().firstValue("Location"),
                    answer.body());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("it was interrupted");
        }
    }
}
