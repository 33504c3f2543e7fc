package io.gpuaas.allocation.accesslog;

import io.gpuaas.allocation.meter.AccessLog;
import io.gpuaas.allocation.sheet.Sheet;
import io.gpuaas.allocation.sheet.TimeColumns;
import io.gpuaas.allocation.store.Note;
import io.gpuaas.allocation.store.Span;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.internal.Texts;
import io.gpuaas.model.time.Window;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.zip.GZIPInputStream;

/** Hands over each request of some logs that began in a window, once, and accounts for every other record. */
public final class LogReader {
    private static final int MOST_LOCATED = 20;

    private final LogFields fields;
    private final Window window;
    private final Span span;
    private final Consumer<Request> out;
    private final Request request = new Request();
    private final RequestIds ids = new RequestIds();
    private final List<String> located = new ArrayList<>();
    private String file = "";
    private long good;
    private long malformed;
    private long repeats;
    private long inWindow;
    private long withUsage;
    private long earliest = Long.MAX_VALUE;
    private long latest = Long.MIN_VALUE;

    private LogReader(LogFields fields, Window window, Consumer<Request> out) {
        this.fields = fields;
        this.window = window;
        this.span = Span.of(window);
        this.out = out;
    }

    public static List<Note> read(AccessLog log, Window window, Consumer<Request> out) {
        LogReader reader = new LogReader(new LogFields(log.fieldNames()), window, out);
        log.files().stream().distinct().forEach(reader::read);
        return reader.notes();
    }

    private void read(Path path) {
        file = path.toString();
        String name = file.toLowerCase(Locale.ROOT);
        Sheet.Opener opener = () -> name.endsWith(".gz")
                ? new GZIPInputStream(Files.newInputStream(path), 1 << 16)
                : Files.newInputStream(path);
        long goodBefore = good;
        long malformedBefore = malformed;
        try {
            if (name.matches("(?s).*\\.[ct]sv(\\.gz)?")) {
                readSheet(opener);
            } else {
                try (InputStream in = opener.open()) {
                    new JsonLines(fields, window.zone(), request, this).read(in);
                }
            }
        } catch (IOException e) {
            throw new BadInputException(
                    file + ": it cannot be read: "
                            + (e instanceof NoSuchFileException ? "there is no such file" : e.getMessage()),
                    e);
        }
        if (good == goodBefore && malformed > malformedBefore) {
            throw new BadInputException(
                    file + ": none of its records can be read, as with "
                            + located.get(Math.min(located.size() - 1, (int) malformedBefore))
                            + ". A log is JSON lines, or CSV if it is named .csv; name its fields with --log-field (AccessLog.withField).");
        }
    }

    private void readSheet(Sheet.Opener opener) {
        Map<String, LogFields.Place> places = fields.places();
        Sheet sheet = Sheet.open(
                file,
                opener,
                new Sheet.Form(
                        header -> Optional.of(String.join(" or ", fields.of(AccessLog.Field.TIME)))
                                .filter(it -> header.stream()
                                        .map(places::get)
                                        .noneMatch(place -> place != null && place.field() == AccessLog.Field.TIME)),
                        true,
                        "Name its fields with --log-field (AccessLog.withField)."));
        places.keySet().retainAll(sheet.columns());
        TimeColumns times = new TimeColumns(
                sheet,
                places.keySet().stream()
                        .filter(it -> Objects.requireNonNull(places.get(it)).field() == AccessLog.Field.TIME)
                        .toArray(String[]::new));

        sheet.forEachRow(row -> {
            try {
                row.requireAligned();
                request.clear();
                places.forEach((column, place) -> {
                    if (!Request.isUnset(row.get(column)) && request.takes(place)) {
                        row.get(column, text -> take(request, place.field(), text, times));
                    }
                });
                request.requireWhole();
            } catch (BadInputException e) {
                malformed(row.line(), String.valueOf(e.getMessage()));
                return;
            }
            accept(request);
        });
    }

    private Request take(Request request, AccessLog.Field field, String text, TimeColumns times) {
        if (field == AccessLog.Field.TIME) {
            request.time = times.parse(text).in(window.zone()).toEpochMilli();
        } else {
            request.set(field, text);
        }
        return request;
    }

    void accept(Request request) {
        good++;
        earliest = Math.min(earliest, request.time);
        latest = Math.max(latest, request.time);
        // A try that failed has no usage, and must not hide the retry that has.
        boolean isRepeat =
                request.hasId && request.hasUsage && !ids.add(request.id.high, (int) (request.id.low >>> 32));
        if (span.contains(request.time)) {
            inWindow++;
            repeats += isRepeat ? 1 : 0;
            withUsage += request.hasUsage ? 1 : 0;
            if (!isRepeat) {
                out.accept(request);
            }
        }
    }

    void malformed(long line, String cause) {
        malformed++;
        if (located.size() < MOST_LOCATED) {
            located.add(file + ":" + line + " (" + Texts.excerpt(cause) + ")");
        }
    }

    private List<Note> notes() {
        List<Note> notes = new ArrayList<>();
        if (malformed > 0) {
            notes.add(Note.of(
                    span,
                    Finding.Code.MALFORMED_RECORDS,
                    Texts.count(malformed, "record") + " of " + Texts.grouped(BigDecimal.valueOf(good + malformed))
                            + " could not be read, and count for no tenant: " + String.join("; ", located)
                            + (malformed > located.size() ? "; and more." : "."),
                    "Mend or remove those lines. Their tokens stay unattributed, if an engine counted them."));
        }
        if (repeats > 0) {
            notes.add(
                    Note.of(
                            span,
                            Finding.Code.REPEATED_REQUESTS,
                            Texts.count(repeats, "record") + " had the id of an earlier one, and did not count again.",
                            "That is right for logs that were shipped twice. If clients can choose their ids, have the gateway overwrite them."));
        }
        if (withUsage == 0) {
            notes.add(Note.of(
                    span,
                    Finding.Code.NO_TOKENS,
                    inWindow > 0
                            ? "No record of the logs has any of " + String.join(", ", fields.of(AccessLog.Field.OUTPUT))
                                    + "."
                            : "The logs have no record in " + window
                                    + (good == 0 ? "." : ". Theirs are from " + new Span(earliest, latest) + "."),
                    "Check the dates, and name the fields with --log-field (AccessLog.withField)."));
        }
        return notes;
    }
}
