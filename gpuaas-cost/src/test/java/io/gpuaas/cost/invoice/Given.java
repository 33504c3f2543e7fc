package io.gpuaas.cost.invoice;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.meter.Meter;
import io.gpuaas.allocation.meter.UsageFile;
import io.gpuaas.cost.contract.Contracts;
import io.gpuaas.cost.rate.Rate;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.time.Window;
import java.util.List;

/** Ledgers and amounts, as the tests of invoices write them. */
final class Given {
    static final Window SEPTEMBER = Window.month("2026-09");
    static final RateCard RATES = RateCard.of(Rate.of("H100", "USD 2.50"), Rate.of("L4", "USD 1.00"));

    private Given() {}

    static Money usd(String amount) {
        return Money.parse("USD " + amount);
    }

    static Ledger usage(Window window, String csv) {
        return Meter.standard().read(UsageFile.parse(csv), window);
    }

    /** Each row has a start, an end, a model, GPUs and a team. */
    static Ledger held(Window window, String... rows) {
        return usage(window, "start,end,model,gpus,team\n" + String.join("\n", rows));
    }

    static Billing billing(String contracts) {
        return Billing.of(RATES, Contracts.parse(contracts));
    }

    /** Each as its quantity, its unit price and its amount. */
    static List<String> lines(Invoice invoice) {
        return invoice.lines().stream()
                .map(it -> it.quantity().toPlainString() + " x "
                        + it.unitPrice().amount() + " = " + it.amount().amount())
                .toList();
    }
}
