package io.gpuaas.cli;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.meter.Meter;
import io.gpuaas.metrics.series.SampleSource;
import io.gpuaas.model.time.Window;
import java.io.PrintWriter;

/** Shows a bar while a long read runs, if the launcher found standard error to be a terminal. */
final class Progress {
    private static final int WIDTH = 30;
    private static final String CLEAR_LINE = "\r\u001b[K";

    private Progress() {}

    static Ledger read(Meter.Builder meter, SampleSource source, Window window, PrintWriter err) {
        if (!Boolean.getBoolean("gpuaas.terminal")) {
            return meter.build().read(source, window);
        }
        try {
            return meter.onProgress(done -> show(bar(done), err)).build().read(source, window);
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
