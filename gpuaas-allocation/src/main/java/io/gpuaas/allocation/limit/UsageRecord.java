package io.gpuaas.allocation.limit;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.gpuaas.model.quantity.Tokens;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.immutables.value.Value;

/** A settled request, for billing by token. */
@Value.Immutable
public abstract class UsageRecord {
    private static final JsonFactory JSON = new JsonFactory();

    UsageRecord() {}

    /** When it was let in. */
    public abstract Instant time();

    /** From when it was let in until it was settled, in whole milliseconds. */
    public abstract Duration duration();

    /** The id that the permit was acquired for. */
    public abstract String tenant();

    /** The served model that it was settled with. */
    public abstract String model();

    /** What it used, whatever it had reserved. */
    public abstract Tokens tokens();

    /** Billing counts a tenant's repeated id once. */
    public abstract Optional<String> requestId();

    /** Returns one line of an access log that needs no field named, with no line end. */
    public String toJson() {
        StringWriter line = new StringWriter();
        try (JsonGenerator json = JSON.createGenerator(line)) {
            json.writeStartObject();
            json.writeStringField("time", time().toString());
            if (requestId().isPresent()) {
                json.writeStringField("request_id", requestId().get());
            }
            json.writeStringField("tenant", tenant());
            json.writeStringField("model", model());
            json.writeNumberField("input_tokens", tokens().input());
            json.writeNumberField("cached_tokens", tokens().cached());
            json.writeNumberField("output_tokens", tokens().output());
            json.writeNumberField("duration_ms", duration().toMillis());
            json.writeEndObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return line.toString();
    }
}
