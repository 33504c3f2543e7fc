package io.gpuaas.cli;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.meter.Meter;
import java.io.PrintWriter;
import java.util.function.Function;

/** Shows a bar while a long read runs, if the launcher found standard error to be a terminal. */
final class Progress {
    private static final int WIDTH = 30;
    private static final String CLEAR_LINE = "\r\u001b[K";

    private Progress() {}

    static Ledger show(Meter.Builder meter, PrintWriter err, Function<Meter, Ledger> read) {
        if (!Boolean.getBoolean("gpuaas.terminal")) {
            return read.apply(meter.build());
        }
        try {
            return read.apply(meter.onProgress(done -> show(bar(done), err)).build());
        } finally {
            show("", err);
        }
    }

    private static String bar(double done) {
        int filled = (int) (done * WIDTH);
        return "Metering [" + "#".repeat(filled) + " ".repeat(WIDTH - filled) + "] " + (int) (done * 100) + "%";
    }

    private static void show(String line, PrintWriter err) {
        err.print(CLEAR_LINE + line);
        err.flush();
    }
}
