package io.gpuaas.allocation.ledger;

import io.gpuaas.allocation.ledger.file.SavedDays;
import io.gpuaas.allocation.ledger.file.StepwiseTopUp;
import io.gpuaas.allocation.ledger.file.TopUp;
import io.gpuaas.allocation.ledger.table.LedgerData;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.store.FolderStore;
import io.gpuaas.model.store.Store;
import io.gpuaas.model.time.Window;
import io.gpuaas.model.value.Internal;
import io.gpuaas.model.value.Lists;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Keeps ledgers in a folder or another {@link Store}, a file for each cluster and UTC day, so that history outlives the source's retention.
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
        return write(ledger, FolderStore.at(folder)).stream()
                .map(folder::resolve)
                .toList();
    }

    /** As {@link #write(Ledger, Path)}, in any store. It returns the names of the files that changed. */
    public static List<String> write(Ledger ledger, Store store) {
        return TopUp.write(ledger.data(), store);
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
        return topUp(window, FolderStore.at(folder), source, meter).stream()
                .map(folder::resolve)
                .toList();
    }

    /** As {@link #topUp(Window, Path, String, Function)}, in any store. Several replicas may run it at once. */
    public static List<String> topUp(Window window, Store store, String source, Function<Window, Ledger> meter) {
        return new StepwiseTopUp(window, store, source, meter.andThen(Ledger::data)).run();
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

    /** As {@link #read(Window, Path...)}, from any stores. */
    public static Ledger read(Window window, Store store, Store... more) {
        return read(window, false, Runtime.getRuntime().maxMemory(), saved(store, more));
    }

    /** As {@link #readAvailable(Window, Path...)}, from any stores. */
    public static Ledger readAvailable(Window window, Store store, Store... more) {
        return read(window, true, Runtime.getRuntime().maxMemory(), saved(store, more));
    }

    /** As {@link #read(Window, Store, Store...)}, and decodes on the host's executor and not on threads of its own. */
    public static Ledger read(Window window, List<Store> stores, Executor executor) {
        return read(
                window,
                false,
                Runtime.getRuntime().maxMemory(),
                new SavedDays(List.copyOf(stores), Optional.of(executor)));
    }

    /** As {@link #readAvailable(Window, Store, Store...)}, on the host's executor. */
    public static Ledger readAvailable(Window window, List<Store> stores, Executor executor) {
        return read(
                window,
                true,
                Runtime.getRuntime().maxMemory(),
                new SavedDays(List.copyOf(stores), Optional.of(executor)));
    }

    private static SavedDays saved(Store first, Store... more) {
        return new SavedDays(Lists.concat(List.of(first), List.of(more)), Optional.empty());
    }

    static Ledger read(Window window, boolean allowPartial, long heap, Path... paths) {
        return read(
                window,
                allowPartial,
                heap,
                new SavedDays(Stream.of(paths).<Store>map(FolderStore::at).toList(), Optional.empty()));
    }

    private static Ledger read(Window window, boolean allowPartial, long heap, SavedDays days) {
        LedgerData data = days.read(window, allowPartial, (long) (MAX_OF_HEAP * (double) heap));
        return Ledger.of(days.hasLeftOutRows() ? Tables.inFiles(data, days) : Tables.inMemory(data));
    }

    /** The end, in epoch milliseconds, of the last saved period of a cluster's cards. */
    @Internal
    public static OptionalLong savedUntil(Store store, String cluster) {
        return SavedDays.endOf(store, cluster);
    }
}
