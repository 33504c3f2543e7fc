package io.gpuaas.allocation.ledger.file;

import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.ledger.table.LedgerData;
import io.gpuaas.allocation.ledger.table.MeteredPeriod;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.store.FolderStore;
import io.gpuaas.model.store.Store;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import java.nio.file.Files;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.function.Supplier;

/** Reads a window from the ledgers of some stores. It opens only the window's days and their neighbours. */
public final class SavedDays {
    private final List<Store> stores;
    private final ReadAhead readAhead;
    private final DayIndex index = new DayIndex();
    private final Map<StoredFile, Integer> firstChecksums = new ConcurrentHashMap<>();
    private boolean hasLeftOutRows;

    public SavedDays(List<Store> stores, Optional<Executor> executor) {
        this.stores = stores;
        this.readAhead = new ReadAhead(executor);
    }

    /** The end of the last metered period of a cluster's cards. */
    public static OptionalLong endOf(Store store, String cluster) {
        try (Store.Reader reader = store.reader(Store.Kind.LEDGERS)) {
            DayIndex index = new DayIndex();
            index.add(store, reader);
            for (long day :
                    index.daysOfClusters.getOrDefault(cluster, new TreeSet<>()).descendingSet()) {
                OptionalLong end = index.fetch(day, file -> DayIndex.bytesOf(file, reader)).get().parts().stream()
                        .map(LedgerPart::period)
                        .filter(period -> period.cluster().equals(cluster) && period.kind() == MeteredPeriod.Kind.CARDS)
                        .mapToLong(period -> period.span().end())
                        .max();
                if (end.isPresent()) {
                    return end;
                }
            }
            return OptionalLong.empty();
        }
    }

    /** Call it once. If the rows would take more than {@code maxBytes} of memory, the table is only their outline. */
    public LedgerData read(Window window, boolean allowPartial, long maxBytes) {
        try (OpenStores open = new OpenStores()) {
            list(open);
            Span span = Span.of(window);
            LongFunction<Supplier<DayParts>> fetch =
                    day -> index.fetch(day, file -> DayIndex.bytesOf(file, open.of(file.store())));
            SharedClusters shared = new SharedClusters(span, index.files.navigableKeySet(), readAhead, fetch);
            PartMerger merger = merge(open, span, maxBytes, shared);
            if (merger.periods().isEmpty()) {
                throw new SourceException("The ledgers have nothing for " + window + ". Their days, in UTC, are from "
                        + LocalDate.ofEpochDay(index.files.firstKey()) + " to "
                        + LocalDate.ofEpochDay(index.files.lastKey()) + ".");
            }
            AdjacentDays adjacent = new AdjacentDays(
                    span, merger.periods(), day -> fetch.apply(day).get().parts());
            List<MeteredPeriod> beyond = new ArrayList<>();
            index.daysOfClusters.forEach((cluster, days) -> beyond.addAll(adjacent.of(cluster, days)));
            MissingPeriods missing = new MissingPeriods(merger.periods(), beyond, index.unfinished, span);
            shared.addGapsTo(missing, index.emptyPeriods);
            if (!allowPartial) {
                missing.requireNone();
            }
            return merger.finish(window, missing.notes());
        }
    }

    /** A mistyped path or schema among several would give a short bill. */
    private void list(OpenStores open) {
        for (Store store : stores) {
            if (store instanceof FolderStore folder && !Files.exists(folder.path())) {
                throw new BadInputException(store + ": there is no such folder or file");
            }
            if (!index.add(store, open.of(store)) && !(store instanceof FolderStore)) {
                throw nothingIn(List.of(store));
            }
        }
        if (index.files.isEmpty()) {
            throw nothingIn(stores);
        }
    }

    private static BadInputException nothingIn(List<Store> stores) {
        return new BadInputException(
                "There is no .ledger file in " + Texts.some(stores) + ". Meter into it first (LedgerFiles.topUp).");
    }

    private PartMerger merge(OpenStores open, Span span, long maxBytes, SharedClusters shared) {
        PartMerger merger = new PartMerger(span);
        LongSummaryStatistics bytesADay = new LongSummaryStatistics();
        int daysInMemory = daysOf(span).size() + ReadAhead.MAX_DAYS_AHEAD;
        forEachDay(open, span, parts -> {
            bytesADay.accept(parts.stream().mapToLong(it -> it.table().bytes()).sum());
            if (!hasLeftOutRows && bytesADay.getAverage() * daysInMemory > (double) maxBytes) {
                hasLeftOutRows = true;
                merger.leaveOutRows();
            }
            merger.add(parts);
            shared.add(parts);
        });
        return merger;
    }

    /** Whether {@link #read} returned only an outline. */
    public boolean hasLeftOutRows() {
        return hasLeftOutRows;
    }

    /** Reads again the rows of a window, on the days that a part of it touches. A holding has a row for each day. */
    public void forEachTable(Span window, Span part, Consumer<HoldingTable> action) {
        try (OpenStores open = new OpenStores()) {
            forEachDay(
                    open,
                    part.within(window),
                    day -> PartMerger.tablesOf(day, window).forEach(action));
        }
    }

    /** Reads again the rows of a window, into one table. */
    public HoldingTable table(Span window) {
        try (OpenStores open = new OpenStores()) {
            PartMerger merger = new PartMerger(window);
            forEachDay(open, window, merger::add);
            return merger.finishRows();
        }
    }

    private Set<Long> daysOf(Span span) {
        return index.files.subMap(span.firstDay(), true, span.lastDay(), true).keySet();
    }

    private void forEachDay(OpenStores open, Span span, Consumer<List<LedgerPart>> action) {
        readAhead.forEach(
                daysOf(span),
                day -> index.fetch(day, file -> readUnchanged(file, open.of(file.store()))),
                day -> action.accept(day.parts()));
    }

    /** Figures from two versions of a file would not add up. */
    private byte[] readUnchanged(StoredFile file, Store.Reader reader) {
        byte[] bytes = firstChecksums.containsKey(file)
                ? reader.read(file.name()).orElseThrow(() -> changed(file))
                : DayIndex.bytesOf(file, reader);
        int checksum = DayFile.statedChecksum(bytes);
        if (firstChecksums.computeIfAbsent(file, it -> checksum) != checksum) {
            throw changed(file);
        }
        return bytes;
    }

    private static SourceException changed(StoredFile file) {
        return new SourceException(
                file
                        + ": it changed while its ledger, which is too large to keep in memory, was in use. Read the ledgers again.");
    }
}
