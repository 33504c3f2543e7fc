package io.gpuaas.cost.invoice;

import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.Money;
import org.immutables.value.Value;

/** The commitment for one model, over the whole period, under which a payer would have been charged least. */
@Value.Immutable
public abstract class CheapestCommitment implements JsonResult {
    CheapestCommitment() {}

    /** Whose it would be. */
    public abstract String payer();

    /** The model of the cards. */
    public abstract CardModel model();

    /** It is 0 if no commitment would have been cheapest. */
    public abstract int gpus();

    /** The price that was assumed. */
    public abstract Money perHour();

    /** How much lower the subtotal would have been. It may be negative if the present commitment is a fraction, or has dates. */
    public abstract Money saving();

    @Override
    public String toString() {
        return SafeText.printable(payer() + ": " + gpus() + " x " + model().name()) + " at " + perHour() + " saves "
                + saving();
    }
}
