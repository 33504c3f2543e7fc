package io.gpuaas.cost.energy;

import io.gpuaas.allocation.ledger.Key;
import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.json.PlainJson;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.text.Texts;
import java.math.BigDecimal;
import java.util.Optional;
import org.immutables.value.Value;

/** The energy of one group of holders: their shares of what their cards drew. */
@Value.Immutable
public abstract class EnergyLine implements JsonResult {
    EnergyLine() {}

    /** Its value for each of the report's dimensions. */
    public abstract Key key();

    /** The time that it held. */
    public abstract GpuTime gpuTime();

    /** The part of that time for which energy was measured. The other figures are for this part only. */
    public abstract GpuTime measured();

    /** To six decimals. Empty, never 0, if none of its time was measured. */
    public abstract Optional<BigDecimal> kWh();

    /** To six decimals. Empty if there are no factors, or no kWh. */
    public abstract Optional<BigDecimal> co2Kg();

    /** Returns it as it stands in its report's JSON. */
    @Override
    public String toJson() {
        return PlainJson.object(
                "key",
                key(),
                "gpuHours",
                gpuTime().hours(),
                "measuredGpuHours",
                measured().hours(),
                "kWh",
                kWh(),
                "co2Kg",
                co2Kg());
    }

    @Override
    public String toString() {
        return SafeText.printable(key().toString()) + ": "
                + kWh().map(it -> Texts.grouped(it) + " kWh").orElse("not measured");
    }
}
