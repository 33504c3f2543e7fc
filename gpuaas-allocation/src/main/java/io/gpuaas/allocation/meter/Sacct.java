package io.gpuaas.allocation.meter;

import io.gpuaas.allocation.lifecycle.Lifecycles;
import io.gpuaas.allocation.sheet.Sheet;
import io.gpuaas.allocation.slurm.SacctReader;
import io.gpuaas.model.time.Window;
import java.nio.file.Path;

/**
 * The jobs in a report of Slurm's {@code sacct --parsable2}. Its times are in the zone of the window that is metered.
 *
 * <pre>{@code
 * Ledger ledger = Meter.standard().read(Sacct.read(Path.of("jobs.psv")), Window.month("2026-09"));
 * }</pre>
 */
public final class Sacct extends HoldingRecords {
    private final Sheet sheet;

    private Sacct(Sheet sheet) {
        this.sheet = sheet;
    }

    /** Reads the file and its header. A wrong row is refused when it is metered, by its line. */
    public static Sacct read(Path file) {
        return new Sacct(Sheet.read(file, SacctReader.FORM));
    }

    /** Takes the text of a report, as {@link #read} takes its file. */
    public static Sacct parse(String report) {
        return new Sacct(Sheet.parse("sacct", report, SacctReader.FORM));
    }

    @Override
    protected Lifecycles lifecycles(Window window) {
        return SacctReader.read(sheet, window);
    }

    @Override
    public String toString() {
        return "Sacct: " + sheet.name();
    }
}
