package io.gpuaas.cost.token;

import io.gpuaas.allocation.io.Json;
import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.quantity.Tokens;
import io.gpuaas.model.value.Internal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.immutables.value.Value;

/** One tenant's use of one model. */
@Value.Immutable
public abstract class TenantLine implements JsonResult {
    TenantLine() {}

    /** The tenant. Empty on the unattributed line, which has the tokens and cost that belong to no known tenant. */
    public abstract Optional<String> tenant();

    /** The name under which the model is served. */
    public abstract String model();

    /** The tenant's tokens in the window, before any weights. */
    public abstract Tokens tokens();

    /** Its share of the model's cost, to the cent. Empty if that is not known. */
    public abstract Optional<Money> cost();

    /**
     * Its tokens at the price list, if there is one and most requests have counts. It is unrounded, so round the sum
     * that you invoice.
     */
    public abstract Optional<Money> charge();

    /** The tokens behind the charge, by the name under which the price list has them. */
    @Internal
    public abstract Map<String, Tokens> pricedAs();

    /** The charge less the cost, which is negative for a loss. Empty unless both are known. */
    public Optional<Money> margin() {
        return charge().flatMap(charged -> cost().map(charged::minus));
    }

    @Override
    public String toString() {
        return SafeText.printable(tenant().orElse("(unattributed)") + " on " + model()) + ": " + tokens() + ", "
                + cost().map(Money::toString).orElse("cost unknown");
    }

    /** Returns it as it stands in its statement's JSON. */
    @Override
    public String toJson() {
        return Json.compact(TokenFormats.tenants(List.of(this))
                .putIn(Json.object(), "lines")
                .at("/lines/0"));
    }
}
