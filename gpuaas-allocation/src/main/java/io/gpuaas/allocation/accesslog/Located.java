package io.gpuaas.allocation.accesslog;

import io.gpuaas.allocation.store.Note;
import io.gpuaas.allocation.store.Span;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.internal.Texts;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Counts some records, and remembers where the first few are. */
final class Located {
    private static final int MOST = 20;

    private final List<String> places = new ArrayList<>();
    private long count;

    void add(String file, long line, String cause) {
        if (++count <= MOST) {
            places.add(file + ":" + line + (cause.isEmpty() ? "" : " (" + Texts.excerpt(cause) + ")"));
        }
    }

    long count() {
        return count;
    }

    /** The record of this number, from 0, or the last that is remembered. */
    String place(long number) {
        return places.get((int) Math.min(places.size() - 1, number));
    }

    /** Empty if there is no record. */
    Optional<Note> note(Span span, Finding.Code code, String what, String advice) {
        return Optional.of(Note.of(
                        span,
                        code,
                        Texts.count(count, "record") + " " + what + ": " + String.join("; ", places)
                                + (count > MOST ? "; and more." : "."),
                        advice))
                .filter(note -> count > 0);
    }
}
