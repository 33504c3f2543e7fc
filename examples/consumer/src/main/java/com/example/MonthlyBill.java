package com.example;

import io.gpuaas.adapter.prometheus.Prometheus;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.meter.Meter;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.cost.statement.Statement;
import io.gpuaas.model.time.Window;
import java.nio.file.Path;

/** Bills a month by team. The arguments are Prometheus's URL, the month and a rate card. */
public final class MonthlyBill {
    private MonthlyBill() {}

    public static void main(String[] args) {
        Ledger ledger = Meter.standard().read(Prometheus.at(args[0]), Window.month(args[1]));
        Statement bill = Statement.of(ledger, RateCard.read(Path.of(args[2])), "team");
        System.out.print(bill.toTable());
        bill.findings().forEach(System.err::println);
    }
}
