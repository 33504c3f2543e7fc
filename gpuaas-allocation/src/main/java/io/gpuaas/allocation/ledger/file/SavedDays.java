package io.gpuaas.allocation.ledger.file;

import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.ledger.table.LedgerData;
import io.gpuaas.allocation.ledger.table.MeteredPeriod;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** An index of the ledger files under some paths, by day. It opens only the requested days and their neighbours. */
public final class SavedDays {
    private static final int MAX_DEPTH = 8;

    /** Listing is retried, because another run may delete its drafts and markers meanwhile. */
    private static final int MAX_LISTINGS = 100;

    private final NavigableMap<Long, Set<Path>> files = new TreeMap<>();
    private final Map<String, NavigableSet<Long>> daysOfClusters = new TreeMap<>();
    private final List<UnfinishedMarker> unfinished = new ArrayList<>();
    private final Set<Path> emptyPeriodFiles = new TreeSet<>();
    private final Map<Path, Integer> firstChecksums = new ConcurrentHashMap<>();
    private boolean hasLeftOutRows;

    public SavedDays(List<Path> paths) {
        for (Path file : paths.stream().flatMap(SavedDays::filesUnder).toList()) {
            if (EmptyPeriods.isKeptIn(file)) {
                emptyPeriodFiles.add(file.toAbsolutePath().normalize());
                continue;
            }
            Optional<UnfinishedMarker> marker = UnfinishedMarker.of(file);
            if (marker.isPresent()) {
                unfinished.add(marker.get());
                continue;
            }
            List<DayFileName> names = DayFileName.of(file)
                    .map(List::of)
                    .orElseGet(() ->
                            DayFile.read(file).stream().map(DayFileName::of).toList());
            for (DayFileName name : names) {
                files.computeIfAbsent(name.day(), day -> new TreeSet<>()).add(file);
                daysOfClusters
                        .computeIfAbsent(name.cluster(), cluster -> new TreeSet<>())
                        .add(name.day());
            }
        }
    }

    private static Stream<Path> filesUnder(Path path) {
        if (!Files.isDirectory(path)) {
            if (!Files.exists(path)) {
                throw new BadInputException(path + ": there is no such folder or file");
            }
            return Stream.of(path);
        }
        for (int listings = 1; ; listings++) {
            try (Stream<Path> all = Files.walk(path, MAX_DEPTH, FileVisitOption.FOLLOW_LINKS)) {
                return all.filter(SavedDays::isRead).toList().stream();
            } catch (IOException | UncheckedIOException e) {
                if (!(e.getCause() instanceof NoSuchFileException) || listings == MAX_LISTINGS) {
                    throw new BadInputException(path + ": it cannot be listed: " + e.getMessage(), e);
                }
            }
        }
    }

    /** Other hidden files are drafts, or belong to the file system. */
    private static boolean isRead(Path file) {
        return UnfinishedMarker.of(file).isPresent()
                || EmptyPeriods.isKeptIn(file)
                || (String.valueOf(file.getFileName()).matches("(?i)[^.].*\\.ledger") && !Files.isDirectory(file));
    }

    DayParts day(long epochDay) {
        return day(epochDay, DayFile::read);
    }

    private DayParts day(long epochDay, Function<Path, List<LedgerPart>> reader) {
        List<Map.Entry<Path, LedgerPart>> parts = new ArrayList<>();
        for (Path file : files.getOrDefault(epochDay, Set.of())) {
            for (LedgerPart part : reader.apply(file)) {
                if (part.span().firstDay() != epochDay) {
                    throw new BadInputException(file + ": it holds "
                            + LocalDate.ofEpochDay(part.span().firstDay())
                            + ", which is not the day in its name. Give it its name back.");
                }
                parts.add(Map.entry(file, part));
            }
        }

        DayParts day = new DayParts();
        String all = Texts.some(filesOf(epochDay));
        parts.forEach(part -> day.add(part.getValue(), "Two ledgers among " + all, "Move the wrong one away."));
        return day;
    }

    List<String> filesOf(long day) {
        return files.getOrDefault(day, Set.of()).stream().map(Path::toString).toList();
    }

    public boolean isEmpty() {
        return files.isEmpty();
    }

    /** The end of the last metered period of a cluster's cards. */
    public OptionalLong endOf(String cluster) {
        for (long day : daysOfClusters.getOrDefault(cluster, new TreeSet<>()).descendingSet()) {
            OptionalLong end = day(day).parts().stream()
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

    /** If the rows would take more than {@code maxBytes} of memory, the table is only their outline. */
    public LedgerData read(Window window, boolean allowPartial, long maxBytes) {
        Span span = Span.of(window);
        PartMerger merger = new PartMerger(span);
        SharedClusters shared = new SharedClusters(span, files.navigableKeySet(), day -> day(day).parts());
        LongSummaryStatistics bytesADay = new LongSummaryStatistics();
        int daysInMemory = daysOf(span).size() + ReadAhead.MAX_DAYS_AHEAD;
        forEachDay(span, parts -> {
            bytesADay.accept(parts.stream().mapToLong(it -> it.table().bytes()).sum());
            if (!hasLeftOutRows && bytesADay.getAverage() * daysInMemory > (double) maxBytes) {
                hasLeftOutRows = true;
                merger.leaveOutRows();
            }
            merger.add(parts);
            shared.add(parts);
        });
        if (merger.periods().isEmpty()) {
            throw new SourceException("The ledgers have nothing for " + window + ". Their days, in UTC, are from "
                    + LocalDate.ofEpochDay(files.firstKey()) + " to " + LocalDate.ofEpochDay(files.lastKey()) + ".");
        }
        AdjacentDays adjacent = new AdjacentDays(span, merger.periods(), day -> day(day).parts());
        List<MeteredPeriod> beyond = new ArrayList<>();
        daysOfClusters.forEach((cluster, days) -> beyond.addAll(adjacent.of(cluster, days)));
        MissingPeriods missing = new MissingPeriods(merger.periods(), beyond, unfinished, span);
        shared.addGapsTo(
                missing, emptyPeriodFiles.stream().map(EmptyPeriods::new).toList());
        if (!allowPartial) {
            missing.requireNone();
        }
        return merger.finish(window, missing.notes());
    }

    /** Whether {@link #read} returned only an outline. */
    public boolean hasLeftOutRows() {
        return hasLeftOutRows;
    }

    /** Reads again the rows of a window, on the days that a part of it touches. A holding has a row for each day. */
    public void forEachTable(Span window, Span part, Consumer<HoldingTable> action) {
        forEachDay(part.within(window), day -> PartMerger.tablesOf(day, window).forEach(action));
    }

    /** Reads again the rows of a window, into one table. */
    public HoldingTable table(Span window) {
        PartMerger merger = new PartMerger(window);
        forEachDay(window, merger::add);
        return merger.finishRows();
    }

    private Set<Long> daysOf(Span span) {
        return files.subMap(span.firstDay(), true, span.lastDay(), true).keySet();
    }

    private void forEachDay(Span span, Consumer<List<LedgerPart>> action) {
        ReadAhead.forEach(daysOf(span), day -> day(day, this::readUnchanged).parts(), action);
    }

    /** Figures from two versions of a file would not add up. */
    private List<LedgerPart> readUnchanged(Path file) {
        if (firstChecksums.containsKey(file) && !Files.exists(file)) {
            throw changed(file);
        }
        return DayFile.read(file, checksum -> {
            if (firstChecksums.computeIfAbsent(file, it -> checksum) != checksum) {
                throw changed(file);
            }
        });
    }

    private static SourceException changed(Path file) {
        return new SourceException(
                file
                        + ": it changed while its ledger, which is too large to keep in memory, was in use. Read the ledgers again.");
    }
}
