package io.gpuaas.allocation.ledger;

import io.gpuaas.allocation.ledger.file.SavedDays;
import io.gpuaas.allocation.ledger.file.StepwiseTopUp;
import io.gpuaas.allocation.ledger.file.TopUp;
import io.gpuaas.allocation.ledger.table.LedgerData;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Window;
import io.gpuaas.model.value.Internal;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Keeps ledgers in a folder, a file for each cluster and UTC day, so that history outlives the source's retention.
 *
 * <pre>{@code
 * LedgerFiles.topUp(lastWeek, folder, "prod", days -> meter.read(prometheus, days).withCluster("prod"));
 * Ledger september = LedgerFiles.read(Window.month("2026-09"), folder);
 * }</pre>
 */
public final class LedgerFiles {
    /** The part of the heap that a ledger's rows may take. The rest is for what is calculated from them. */
    private static final double MAX_OF_HEAP = 0.6;

    private LedgerFiles() {}

    /**
     * Adds a ledger to a folder, by the rules of {@link Ledger#merge}. Each file is replaced atomically.
     *
     * @return the files that changed
     * @throws BadInputException if the ledger conflicts with the saved ones; then nothing is written
     */
    public static List<Path> write(Ledger ledger, Path folder) {
        return TopUp.write(ledger.data(), folder);
    }

    /**
     * Meters a window into a folder, up to four days at a time, so that a run that fails or is stopped keeps its
     * progress. It skips the days that an earlier call for this source wrote as final, except the last, which it meters
     * again to check that the source still agrees. To compare every day, meter the whole window and {@link #write} it.
     * {@link #read} rejects time that a call began and that no call for the same source has finished.
     *
     * @param source any text that distinguishes this source and its settings from others that write to the folder. It
     *     does not set the cluster's name
     * @param meter returns the ledger of the part of the window that it is given
     * @return the files that changed
     * @throws BadInputException if a ledger conflicts with the saved ones; the earlier days stay written
     */
    public static List<Path> topUp(Window window, Path folder, String source, Function<Window, Ledger> meter) {
        return new StepwiseTopUp(window, folder, source, meter.andThen(Ledger::data)).run();
    }

    /**
     * Reads a window from files, and from folders with their subfolders. It decodes days on up to three threads, which
     * end before it returns.
     *
     * <p>A ledger that would fill most of the heap leaves its holdings in the files, and reads them again, on such
     * threads, for each bill or sum. That fails with a {@link SourceException} if one of the files has changed.
     * Listing its holdings, merging it or explaining it still takes the memory for all of them.
     *
     * @throws SourceException if part of the window is missing, if one cluster or source has a hole, if a
     *     {@link #topUp} left part of the window unfinished, or if the thread is interrupted
     * @throws BadInputException if a file is damaged or of a newer format, or two conflict; the message names them
     */
    public static Ledger read(Window window, Path... paths) {
        return read(window, false, Runtime.getRuntime().maxMemory(), paths);
    }

    /** Like {@link #read}, but missing time gives a finding instead of an exception. */
    public static Ledger readAvailable(Window window, Path... paths) {
        return read(window, true, Runtime.getRuntime().maxMemory(), paths);
    }

    static Ledger read(Window window, boolean allowPartial, long heap, Path... paths) {
        SavedDays days = savedDays(paths);
        LedgerData data = days.read(window, allowPartial, (long) (MAX_OF_HEAP * (double) heap));
        return Ledger.of(days.hasLeftOutRows() ? Tables.inFiles(data, days) : Tables.inMemory(data));
    }

    /** The end, in epoch milliseconds, of the last saved period of a cluster's cards. */
    @Internal
    public static OptionalLong savedUntil(Path folder, String cluster) {
        return new SavedDays(List.of(folder)).endOf(cluster);
    }

    private static SavedDays savedDays(Path... paths) {
        SavedDays savedDays = new SavedDays(List.of(paths));
        if (savedDays.isEmpty()) {
            throw new BadInputException("There is no .ledger file in "
                    + Texts.some(Stream.of(paths).map(Path::toString).toList())
                    + ". Meter into it first (LedgerFiles.topUp).");
        }
        return savedDays;
    }
}
