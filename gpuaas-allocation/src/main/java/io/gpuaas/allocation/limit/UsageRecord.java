package io.gpuaas.allocation.limit;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.Tokens;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.immutables.value.Value;

/** A settled request, for billing by token. */
@Value.Immutable
public abstract class UsageRecord implements JsonResult {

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

    /** The request's id. Billing counts a tenant's records with the same id once. */
    public abstract Optional<String> requestId();

    /** Returns one access-log line, without a line end, with field names that gpuaas reads by default. */
    @Override
    public String toJson() {
        ObjectNode line = Json.object().put("time", time().toString());
        requestId().ifPresent(id -> line.put("request_id", id));
        return Json.compact(line.put("tenant", tenant())
                .put("model", model())
                .put("input_tokens", tokens().input())
                .put("cached_tokens", tokens().cached())
                .put("output_tokens", tokens().output())
                .put("duration_ms", duration().toMillis()));
    }
}
