package io.gpuaas.allocation.ledger.file;

import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.store.FolderStore;
import io.gpuaas.model.store.Store;
import io.gpuaas.model.text.Texts;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;

/** The ledger files of some stores, by day and cluster. Only files that were renamed are opened to make it. */
final class DayIndex {
    final NavigableMap<Long, Set<StoredFile>> files = new TreeMap<>();
    final Map<String, NavigableSet<Long>> daysOfClusters = new TreeMap<>();
    final List<UnfinishedMarker> unfinished = new ArrayList<>();
    final List<EmptyPeriods> emptyPeriods = new ArrayList<>();

    /** A folder may be given twice, or with one above it. */
    private final Set<String> places = new HashSet<>();

    /** Returns whether the store has any day. */
    boolean add(Store store, Store.Reader reader) {
        boolean hasDays = false;
        for (String name : reader.names()) {
            StoredFile file = new StoredFile(store, name);
            Optional<UnfinishedMarker> marker = UnfinishedMarker.of(file);
            if (marker.isPresent()) {
                unfinished.add(marker.get());
            } else if (EmptyPeriods.isKeptIn(file)) {
                if (!(store instanceof FolderStore)
                        || places.add(Path.of(file.toString())
                                .toAbsolutePath()
                                .normalize()
                                .toString())) {
                    emptyPeriods.add(new EmptyPeriods(file, reader));
                }
            } else if (!Store.Kind.LEDGERS.hasName(name) || name.matches("(?is).*\\.ledger")) {
                addDays(file, reader);
                hasDays = true;
            }
        }
        return hasDays;
    }

    private void addDays(StoredFile file, Store.Reader reader) {
        List<DayFileName> names = DayFileName.of(file.baseName())
                .map(List::of)
                .orElseGet(() -> DayFile.decode(file.toString(), bytesOf(file, reader)).stream()
                        .map(DayFileName::of)
                        .toList());
        for (DayFileName name : names) {
            files.computeIfAbsent(name.day(), day -> new LinkedHashSet<>()).add(file);
            daysOfClusters
                    .computeIfAbsent(name.cluster(), cluster -> new TreeSet<>())
                    .add(name.day());
        }
    }

    static byte[] bytesOf(StoredFile file, Store.Reader reader) {
        return reader.read(file.name()).orElseThrow(() -> new BadInputException(file + ": there is no such file"));
    }

    /** Fetches a day's files now. The result decodes them, on any thread. */
    Supplier<DayParts> fetch(long epochDay, Function<StoredFile, byte[]> bytesOf) {
        Map<String, List<byte[]>> fetched = new TreeMap<>();
        files.getOrDefault(epochDay, Set.of())
                .forEach(file -> fetched.computeIfAbsent(file.toString(), it -> new ArrayList<>())
                        .add(bytesOf.apply(file)));
        return () -> {
            DayParts day = new DayParts();
            String subject = "Two ledgers among " + Texts.some(fetched.keySet());
            fetched.forEach((file, all) -> all.forEach(bytes ->
                    decode(file, bytes, epochDay).forEach(part -> day.add(part, subject, "Move the wrong one away."))));
            return day;
        };
    }

    private static List<LedgerPart> decode(String file, byte[] bytes, long epochDay) {
        List<LedgerPart> parts = DayFile.decode(file, bytes);
        for (LedgerPart part : parts) {
            if (part.span().firstDay() != epochDay) {
                throw new BadInputException(
                        file + ": it holds " + LocalDate.ofEpochDay(part.span().firstDay())
                                + ", which is not the day in its name. Give it its name back.");
            }
        }
        return parts;
    }

    List<String> filesOf(long day) {
        return files.getOrDefault(day, Set.of()).stream()
                .map(StoredFile::toString)
                .toList();
    }
}
