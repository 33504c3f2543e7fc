package io.gpuaas.model.store;

import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.SourceException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Copies one store's files into another. */
record StoreCopy(Store source, Store target) {
    List<String> run() {
        // Books go first, since a store may refuse a damaged statement.
        List<Store.Kind> kinds = Stream.of(Store.Kind.BOOKS, Store.Kind.LEDGERS)
                .filter(this::check)
                .toList();
        if (kinds.isEmpty()) {
            throw new BadInputException("There are no ledgers or closed statements in " + source + ".");
        }
        List<String> added = new ArrayList<>();
        for (Store.Kind kind : kinds) {
            try (Store.Writer to = target.writer(kind);
                    Store.Reader from = source.reader(kind)) {
                for (String name : missing(kind, from, to)) {
                    to.write(
                            name,
                            from.read(name)
                                    .orElseThrow(() -> new SourceException(
                                            source.locate(name) + ": it was removed during the copy. Copy again.")));
                    added.add(name);
                }
                to.commit();
            }
        }
        return List.copyOf(added);
    }

    /** Refuses before any kind is written. Returns whether there are files of this kind. */
    private boolean check(Store.Kind kind) {
        try (Store.Reader from = source.reader(kind);
                Store.Reader to = target.reader(kind)) {
            if (from.names().isEmpty()) {
                return false;
            }
            missing(kind, from, to);
            return true;
        }
    }

    private List<String> missing(Store.Kind kind, Store.Reader from, Store.Reader to) {
        Set<String> wanted = from.names();
        Set<String> there = to.names();
        for (String name : there) {
            if (wanted.contains(name)
                    && !Arrays.equals(
                            from.read(name).orElse(null), to.read(name).orElse(null))) {
                throw new BadInputException(target.locate(name) + " differs from " + source.locate(name)
                        + ". Nothing was copied. Copy into an empty folder or schema.");
            }
            // Two sets of books could bill one period twice.
            if (kind == Store.Kind.BOOKS && !wanted.contains(name) && !name.startsWith(".")) {
                throw new BadInputException(target.locate(name)
                        + " belongs to other books. Nothing was copied. Copy into an empty folder or schema.");
            }
        }
        // Markers of unfinished time go first and hidden lists last, so that a copy that is cut short hides no missing
        // day.
        return wanted.stream()
                .filter(name -> !there.contains(name))
                .sorted(Comparator.comparingInt(
                        name -> name.endsWith(".unfinished") ? 0 : name.startsWith(".") ? 2 : 1))
                .toList();
    }
}
