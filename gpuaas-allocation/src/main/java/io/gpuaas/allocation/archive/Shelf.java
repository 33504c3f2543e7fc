package io.gpuaas.allocation.archive;

import io.gpuaas.allocation.store.Contents;
import io.gpuaas.allocation.store.Extent;
import io.gpuaas.allocation.store.Span;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.internal.Texts;
import io.gpuaas.model.time.Window;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The saved days under some paths, by day. Only the files of the days that are asked for are opened. */
public final class Shelf {
    private static final int DEEPEST = 8;

    /** A cluster whose ledgers have stopped is missed for this long, and then taken to have been retired. */
    private static final int DAYS_MISSED = 31;

    private final NavigableMap<Long, Set<Path>> files = new TreeMap<>();
    private final Map<String, NavigableSet<Long>> daysOfClusters = new TreeMap<>();
    private final List<Unfinished> unfinished = new ArrayList<>();

    public Shelf(List<Path> paths) {
        for (Path file : paths.stream().flatMap(Shelf::filesUnder).toList()) {
            Optional<Unfinished> mark = Unfinished.of(file);
            if (mark.isPresent()) {
                unfinished.add(mark.get());
                continue;
            }
            List<FileName> names = FileName.of(file)
                    .map(List::of)
                    .orElseGet(() -> DayFile.read(file).stream()
                            .map(part -> new FileName(
                                    part.span().firstDay(), part.extent().cluster()))
                            .toList());
            for (FileName name : names) {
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
        try (Stream<Path> all = Files.walk(path, DEEPEST, FileVisitOption.FOLLOW_LINKS)) {
            // Hidden files are drafts, or a file system's own.
            return all
                    .filter(file -> Unfinished.of(file).isPresent()
                            || (String.valueOf(file.getFileName()).matches("(?i)[^.].*\\.ledger")
                                    && !Files.isDirectory(file)))
                    .toList()
                    .stream();
        } catch (IOException | UncheckedIOException e) {
            throw new BadInputException(path + ": it cannot be listed: " + e.getMessage(), e);
        }
    }

    Day day(long number) {
        List<Map.Entry<Path, Part>> parts = new ArrayList<>();
        for (Path file : files.getOrDefault(number, Set.of())) {
            for (Part part : DayFile.read(file)) {
                if (part.span().firstDay() != number) {
                    throw new BadInputException(file + ": it holds "
                            + LocalDate.ofEpochDay(part.span().firstDay())
                            + ", which is not the day in its name. Give it its name back.");
                }
                parts.add(Map.entry(file, part));
            }
        }

        Day day = new Day();
        String all = Texts.some(filesOf(number));
        parts.forEach(part -> day.add(part.getValue(), "Two ledgers among " + all, "Move the wrong one away."));
        return day;
    }

    List<String> filesOf(long day) {
        return files.getOrDefault(day, Set.of()).stream().map(Path::toString).toList();
    }

    public boolean isEmpty() {
        return files.isEmpty();
    }

    /** When the last record of a cluster's cards ends. */
    public OptionalLong endOf(String cluster) {
        for (long day : daysOfClusters.getOrDefault(cluster, new TreeSet<>()).descendingSet()) {
            OptionalLong end = day(day).parts().stream()
                    .map(Part::extent)
                    .filter(extent -> extent.cluster().equals(cluster) && extent.kind() == Extent.Kind.CARDS)
                    .mapToLong(extent -> extent.span().end())
                    .max();
            if (end.isPresent()) {
                return end;
            }
        }
        return OptionalLong.empty();
    }

    public Contents read(Window window, boolean allowPartial) {
        Span span = Span.of(window);
        Assembly assembly = new Assembly(span);
        ReadAhead.forEach(
                files.subMap(span.firstDay(), true, span.lastDay(), true).keySet(),
                day -> day(day).parts(),
                assembly::add);
        if (assembly.extents().isEmpty()) {
            throw new SourceException("The ledgers have nothing for " + window + ". Their days, in UTC, are from "
                    + LocalDate.ofEpochDay(files.firstKey()) + " to " + LocalDate.ofEpochDay(files.lastKey()) + ".");
        }
        Holes holes = new Holes(assembly.extents(), beyond(span, assembly.extents()), unfinished, span);
        if (!allowPartial) {
            holes.requireNone();
        }
        return assembly.finish(window, holes.notes());
    }

    /** What tells a cluster that began or ended in the window from one that lacks some of it. */
    private List<Extent> beyond(Span window, List<Extent> inside) {
        List<Extent> beyond = new ArrayList<>();
        daysOfClusters.forEach((cluster, days) -> {
            Map<Extent.Kind, Span> kinds = new EnumMap<>(Extent.Kind.class);
            inside.stream()
                    .filter(it -> it.cluster().equals(cluster))
                    .forEach(it -> kinds.merge(it.kind(), it.span(), Span::hull));
            if (kinds.isEmpty() && days.first() < window.firstDay() && days.last() >= window.firstDay() - DAYS_MISSED) {
                Stream.of(days.first(), days.last())
                        .forEach(day -> beyond.add(new Extent(cluster, Extent.Kind.CARDS, Span.ofDay(day))));
            }
            kinds.remove(Extent.Kind.LOG);
            kinds.forEach((kind, span) -> {
                if (span.start() > window.start()) {
                    nearest(days.headSet(window.firstDay(), true).descendingSet(), cluster, kind)
                            .filter(it -> it.span().start() < window.start())
                            .findFirst()
                            .ifPresent(beyond::add);
                }
                if (span.end() < window.end()) {
                    nearest(days.tailSet(window.lastDay(), true), cluster, kind)
                            .filter(it -> it.span().end() > window.end())
                            .findFirst()
                            .ifPresent(beyond::add);
                }
            });
        });
        return beyond;
    }

    /** A day is opened only when the stream gets to it. */
    private Stream<Extent> nearest(Set<Long> days, String cluster, Extent.Kind kind) {
        return days.stream()
                .limit(DAYS_MISSED)
                .flatMap(day -> day(day).parts().stream())
                .map(Part::extent)
                .filter(it -> it.cluster().equals(cluster) && it.kind() == kind);
    }
}
