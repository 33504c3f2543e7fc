package io.gpuaas.cost.review;

import io.gpuaas.cost.review.explanation.Phrases;
import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Window;
import java.util.List;
import java.util.Optional;
import org.immutables.value.Value;

/** A period in which one rank slowed its job down, traced to a card and a cause if the metrics show one. */
@Value.Immutable
public abstract class Straggler implements JsonResult {
    Straggler() {}

    /** The rank, as its metrics label it. */
    public abstract String rank();

    /** The rank's pod. Empty if its metrics name no pod of the ledger. */
    public abstract Optional<String> pod();

    /** When it was slow, to the quarter hour. */
    public abstract Window window();

    /** Its step time divided by that of the median rank. */
    public abstract double slowdown();

    /** The cards that show a fault, or else all those on which the rank may have run. */
    public abstract List<Card> cards();

    /** What the cards' clock, PCIe replays and XID show, or that they show nothing. */
    public abstract String cause();

    @Override
    public String toString() {
        return SafeText.printable("rank " + rank()
                + pod().map(it -> " in " + it).orElse("") + " took "
                + Phrases.number(slowdown()) + " times the median step, " + window() + ", on "
                + (cards().size() == 1
                        ? cards().get(0)
                        : "one of "
                                + Texts.some(
                                        cards().stream().map(Card::toString).toList()))
                + ": " + cause());
    }
}
