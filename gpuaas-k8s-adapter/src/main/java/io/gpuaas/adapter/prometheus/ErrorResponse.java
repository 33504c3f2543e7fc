package io.gpuaas.adapter.prometheus;

import io.gpuaas.metrics.wire.QueryAnswer;
import io.gpuaas.model.text.Texts;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The server responded with an error status, or with the wrong kind of content. */
final class ErrorResponse extends Exception {
    private static final long serialVersionUID = 1L;

    /** The limit errors of Prometheus, VictoriaMetrics, Thanos and Mimir. The status alone does not identify them. */
    private static final Pattern LIMIT = Pattern.compile("too many samples|-search\\.max(Samples|Unique|ExportSeries)"
            + "|exceeded (samples?|chunks|series|bytes) limit|limit \\d+ violated|larger than max"
            + "|err-mimir-max-(series|chunks|estimated|query-length|total-query-length)"
            + "|hit the max number of|time range exceeds");

    /** Thanos answers 422 for a store that is down, as it does for a limit. */
    private static final Pattern STORE_DOWN =
            Pattern.compile("proxy Series\\(\\)|proxy Label|No StoreAPIs|rpc error|receiv(e|ing) series from");

    /** The HTTP status, which is 200 if only the content was wrong. */
    final int status;

    private final boolean isTooLarge;
    private final @Nullable String retryAfter;

    private ErrorResponse(String reason, int status, boolean isTooLarge, @Nullable String retryAfter) {
        super(reason);
        this.status = status;
        this.isTooLarge = isTooLarge;
        this.retryAfter = retryAfter;
    }

    ErrorResponse(String reason) {
        this(reason, 200, false, null);
    }

    static ErrorResponse of(Transport.Response response, String body, Secrets secrets) {
        int status = response.status();
        String serverText = response.location()
                .map(location ->
                        "go to " + location.replaceFirst("//[^/]*@", "//").replaceFirst("(/api/v1/|[?#]).*", ""))
                .orElseGet(() -> body.stripLeading().startsWith("<") ? "an HTML page" : QueryAnswer.errorIn(body));
        return new ErrorResponse(
                "it answers HTTP " + status
                        + (serverText.isBlank() ? "" : " (" + rootCause(secrets.redact(serverText)) + ")"),
                status,
                status == 413
                        || (status == 422 && !STORE_DOWN.matcher(body).find())
                        || (status != 429 && namesALimit(body)),
                response.retryAfter().orElse(null));
    }

    /** For a limit that the server hit after it had already sent the status 200. */
    static ErrorResponse ofLateLimit(String serverText, Secrets secrets) {
        return new ErrorResponse("it broke off (" + rootCause(secrets.redact(serverText)) + ")", 422, true, null);
    }

    /** VictoriaMetrics repeats the request at length before it gives the cause. */
    private static String rootCause(String serverText) {
        int cause = serverText.lastIndexOf(": cannot ");
        return Texts.excerpt(cause < 0 ? serverText : serverText.substring(cause + 2));
    }

    static boolean namesALimit(String serverText) {
        return LIMIT.matcher(serverText).find();
    }

    ErrorResponse withMessage(String reason) {
        return new ErrorResponse(reason, status, isTooLarge, retryAfter);
    }

    /** Whether a request for a shorter window may succeed. */
    boolean isTooLarge() {
        return isTooLarge;
    }

    /** Whether a retry may succeed: the server is overloaded or failing, as opposed to lacking the endpoint. */
    boolean isTransient() {
        return !isTooLarge && (status == 408 || status == 422 || status == 429 || (status >= 500 && status != 501));
    }

    /** Whether the server does not do what was asked, as opposed to failing or wanting other credentials. */
    boolean isRefusal() {
        return !isTooLarge && (status == 400 || status == 404 || status == 405 || status == 501);
    }

    /** Whether the server asked for less traffic, in which case no other endpoint should be tried either. */
    boolean asksToBackOff() {
        return status == 429 || (isTransient() && retryAfter != null);
    }

    Optional<String> retryAfter() {
        return Optional.ofNullable(retryAfter);
    }
}
