package io.gpuaas.adapter.prometheus;

import io.gpuaas.metrics.wire.QueryAnswer;
import io.gpuaas.model.internal.Texts;

/** The server answered, but not with what was asked for. */
final class Refusal extends Exception {
    private static final long serialVersionUID = 1L;

    /** The HTTP status, which is 200 for an answer of the wrong kind. */
    final int status;

    Refusal(Transport.Answer answer, String body) {
        super("it answers HTTP " + answer.status() + detail(answer, body));
        this.status = answer.status();
    }

    Refusal(String reason) {
        super(reason);
        this.status = 200;
    }

    /** Whether the server is in trouble, as opposed to not offering what was asked. */
    boolean mayPass() {
        return status == 408 || status == 429 || (status >= 500 && status != 501);
    }

    private static String detail(Transport.Answer answer, String body) {
        String said = answer.location()
                .map(location -> "go to " + location.replaceFirst("(/api/v1/|\\?).*", ""))
                .orElseGet(() -> body.stripLeading().startsWith("<") ? "an HTML page" : QueryAnswer.errorIn(body));
        return said.isBlank() ? "" : " (" + Texts.excerpt(said) + ")";
    }
}
