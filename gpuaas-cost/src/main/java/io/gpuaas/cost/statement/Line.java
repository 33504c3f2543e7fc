package io.gpuaas.cost.statement;

import io.gpuaas.allocation.io.Json;
import io.gpuaas.allocation.ledger.Holding;
import io.gpuaas.allocation.ledger.Key;
import io.gpuaas.allocation.ledger.Usage;
import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Stream;

/** What one group of holders owes, and why. */
public final class Line implements JsonResult {
    private final Function<Key, Stream<Holding>> holdings;
    private final Key key;
    private final Usage usage;
    private final List<Charge> charges;
    private final Money cost;
    private final Optional<Money> idleCost;

    Line(Function<Key, Stream<Holding>> holdings, Key key, Usage usage, List<Charge> charges, Money cost) {
        this.holdings = holdings;
        this.key = key;
        this.usage = usage;
        this.charges = charges;
        this.cost = cost;
        this.idleCost = IdleCost.of(charges, cost);
    }

    /** Its value for each of the statement's dimensions. */
    public Key key() {
        return key;
    }

    /** The time that is billed. */
    public GpuTime gpuTime() {
        return usage.allocated();
    }

    /** The line's allocated and estimated time, and its activity. */
    public Usage usage() {
        return usage;
    }

    /** The sum of the charges, rounded up or down so that the lines sum to the statement's billed cost. */
    public Money cost() {
        return cost;
    }

    /** The part of the cost that did no work. It is informational, not an extra charge. Empty if activity is unknown. */
    public Optional<Money> idleCost() {
        return idleCost;
    }

    /** The hours at each rate. */
    public List<Charge> charges() {
        return charges;
    }

    /** The holdings that this line bills. The first call reads the ledger, once for all the statement's lines. */
    public Stream<Holding> holdings() {
        return holdings.apply(key);
    }

    /** Returns the calculation in a few lines: hours and rates, rounding, estimated time and idle cost. */
    public String explain() {
        StringJoiner text = new StringJoiner("\n  ", "", "\n").add(toString());
        charges.forEach(charge -> text.add(charge.toString()));
        Money exact = ExactAmount.ofCharges(charges).shown(cost.currency());
        if (!exact.equals(cost)) {
            text.add(exact + " is rounded to " + cost + " by largest remainder, so that the lines sum to the total.");
        }
        text.add(
                usage.estimated().isZero()
                        ? "None of the time is estimated."
                        : usage.estimated() + " are estimated: they lay in gaps, with the same holder on both sides.");
        text.add(usage.activityMetric()
                .map(metric -> "Utilization is " + Texts.percent(usage.utilization()) + " (" + metric + ") over "
                        + usage.measured() + " with readings"
                        + idleCost.map(idle -> ", so " + idle + " of the cost was idle.")
                                .orElse("."))
                .orElse("No activity was measured, so the idle cost is not known."));
        return text.toString();
    }

    @Override
    public String toString() {
        return SafeText.printable(key.toString()) + ": " + usage.allocated() + ", " + cost;
    }

    /** Returns it as it stands in its statement's JSON. */
    @Override
    public String toJson() {
        return Json.compact(StatementFormats.put(this, Json.object()));
    }
}
