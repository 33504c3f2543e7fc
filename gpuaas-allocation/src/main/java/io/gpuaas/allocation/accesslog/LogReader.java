package io.gpuaas.allocation.accesslog;

import io.gpuaas.allocation.meter.AccessLog;
import io.gpuaas.allocation.sheet.Sheet;
import io.gpuaas.allocation.sheet.TimeColumns;
import io.gpuaas.allocation.store.Note;
import io.gpuaas.allocation.store.Span;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.time.Window;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.zip.GZIPInputStream;

/** Reads a gateway's log files, as JSON lines or CSV. */
public final class LogReader {
    private final LogFields fields;
    private final ZoneId zone;
    private final Intake intake;

    private LogReader(LogFields fields, ZoneId zone, Intake intake) {
        this.fields = fields;
        this.zone = zone;
        this.intake = intake;
    }

    /** Hands over each request that began in the window, once, some at a time. They are reused after the call. */
    public static List<Note> read(AccessLog log, Window window, Consumer<List<Request>> out) {
        LogFields fields = new LogFields(log.fieldNames());
        Intake intake = new Intake(Span.of(window), out);
        LogReader reader = new LogReader(fields, window.zone(), intake);
        log.files().stream().distinct().forEach(path -> intake.read(path.toString(), () -> reader.read(path)));
        if (!intake.isEmpty()) {
            fields.requireGivenOnesSeen();
        }
        return intake.notes(fields);
    }

    private void read(Path path) {
        String name = path.toString().toLowerCase(Locale.ROOT);
        Sheet.Opener opener = () -> name.endsWith(".gz")
                ? new GZIPInputStream(Files.newInputStream(path), 1 << 16)
                : Files.newInputStream(path);
        try {
            if (name.matches("(?s).*\\.[ct]sv(\\.gz)?")) {
                readSheet(path.toString(), opener);
            } else {
                try (InputStream in = opener.open()) {
                    new JsonLines(fields, zone, intake).read(in);
                }
            }
        } catch (IOException e) {
            throw new BadInputException(
                    path + ": it cannot be read: "
                            + (e instanceof NoSuchFileException ? "there is no such file" : e.getMessage()),
                    e);
        }
    }

    private void readSheet(String file, Sheet.Opener opener) {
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
        places.values().forEach(fields::saw);
        TimeColumns times = new TimeColumns(
                sheet,
                places.keySet().stream()
                        .filter(it -> Objects.requireNonNull(places.get(it)).field() == AccessLog.Field.TIME)
                        .toArray(String[]::new));
        sheet.forEachRow(row -> {
            try {
                row.requireAligned();
                Request request = intake.blank();
                places.forEach((column, place) -> {
                    if (!Request.isUnset(row.get(column)) && request.takes(place)) {
                        row.get(column, text -> take(request, place.field(), text, times));
                    }
                });
                intake.accept(row.line());
            } catch (BadInputException e) {
                intake.malformed(row.line(), String.valueOf(e.getMessage()));
            }
        });
    }

    private Request take(Request request, AccessLog.Field field, String text, TimeColumns times) {
        if (field == AccessLog.Field.TIME) {
            request.time = times.parse(text).in(zone).toEpochMilli();
        } else {
            request.set(field, text);
        }
        return request;
    }
}
