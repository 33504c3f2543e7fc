package io.gpuaas.adapter.prometheus;

import io.gpuaas.metrics.wire.QueryAnswer;
import io.gpuaas.model.internal.Texts;
import java.net.http.HttpResponse;

/** The server answered, but not with what was asked for. */
final class Refusal extends Exception {
    private static final long serialVersionUID = 1L;

    /** The HTTP status, which is 200 for an answer of the wrong kind. */
    final int status;

    Refusal(HttpResponse<?> answer, String body) {
        super("it answers HTTP " + answer.statusCode() + detail(answer, body));
        this.status = answer.statusCode();
    }

    Refusal(String reason) {
        super(reason);
        this.status = 200;
    }

    private static String detail(HttpResponse<?> answer, String body) {
        String said = answer.headers()
                .firstValue("Location")
                .map(location -> "go to " + location.replaceFirst("(/api/v1/|\\?).*", ""))
                .orElseGet(() -> body.stripLeading().startsWith("<") ? "" : QueryAnswer.errorIn(body));
        return said.isBlank() ? "" : " (" + Texts.excerpt(said) + ")";
    }
}
