package io.gpuaas.cost.books;

import io.gpuaas.allocation.io.Json;
import io.gpuaas.allocation.ledger.Key;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.output.Keys;
import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Money;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Currency;
import java.util.List;
import java.util.Map;
import org.immutables.value.Value;

/** What one payer, or the platform, bears in all, and why. */
@Value.Immutable
public abstract class PayerLine implements JsonResult {
    PayerLine() {}

    /** Its value for each dimension. The platform's has none. */
    public Key key() {
        return Keys.from(dimensions(), labels());
    }

    abstract List<String> dimensions();

    /** The key without its missing values. */
    abstract Map<String, String> labels();

    /** The time that it held, to nine decimals of an hour, as a closed statement keeps it. */
    public GpuTime gpuTime() {
        return GpuTime.ofHours(gpuHours().setScale(9, RoundingMode.HALF_EVEN));
    }

    abstract BigDecimal gpuHours();

    /** The items that explain the cost. They sum exactly to it. */
    public abstract List<Entry> entries();

    abstract Currency currency();

    /** The sum of the entries. */
    public Money cost() {
        return Sums.of(currency(), entries(), Entry::amount);
    }

    /** The sum of the entries of one kind. Credits are negative. */
    public Money cost(Entry.Kind kind) {
        return Sums.of(
                currency(), entries().stream().filter(it -> it.kind() == kind).toList(), Entry::amount);
    }

    @Override
    public String toString() {
        return SafeText.printable(labels().toString()) + ": " + cost();
    }

    /** Returns it as it stands in its statement's JSON. The platform's line has a key of nulls. */
    @Override
    public String toJson() {
        return Json.compact(LinesJson.writeWithKey(this, Json.object()));
    }
}
