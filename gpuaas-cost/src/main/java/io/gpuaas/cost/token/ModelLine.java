package io.gpuaas.cost.token;

import io.gpuaas.allocation.io.Json;
import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.quantity.Tokens;
import java.util.List;
import java.util.Optional;
import org.immutables.value.Value;

/** One served model's cost and tokens. */
@Value.Immutable
public abstract class ModelLine implements JsonResult {
    ModelLine() {}

    /** The model's name, or "" if a log names none. */
    public abstract String model();

    /** The GPU time of all its pods, each counted once. */
    public abstract GpuTime gpuTime();

    /** The cost of its cards. Empty if the ledger shows none. Its tenants' costs and the unattributed cost sum to this. */
    public abstract Optional<Money> cost();

    /** The tokens that its engines counted, or those of its gateway if no engine was scraped. */
    public abstract Tokens tokens();

    /** To six decimals. Empty if it made no output, or if its cost or output is only partly known. */
    public abstract Optional<Money> costPerMillionOutput();

    /** What its tenants are charged at the price list, if there is one and every charge is known. */
    public abstract Optional<Money> charge();

    /** The charge less the whole cost, so unattributed cost lowers it. */
    public Optional<Money> margin() {
        return charge().flatMap(charged -> cost().map(charged::minus));
    }

    @Override
    public String toString() {
        return SafeText.printable(model()) + ": " + gpuTime() + ", "
                + cost().map(Money::toString).orElse("cost unknown") + ", " + tokens();
    }

    /** Returns it as it stands in its statement's JSON. */
    @Override
    public String toJson() {
        return Json.compact(
                TokenFormats.models(List.of(this)).putIn(Json.object(), "lines").at("/lines/0"));
    }
}
