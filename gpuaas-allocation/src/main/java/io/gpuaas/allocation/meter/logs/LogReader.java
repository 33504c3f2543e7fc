package io.gpuaas.allocation.meter.logs;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.gpuaas.allocation.io.TimeColumns;
import io.gpuaas.allocation.ledger.table.DatedFinding;
import io.gpuaas.metrics.dialect.UsageFormat;
import io.gpuaas.metrics.dialect.UsageFormat.Field;
import io.gpuaas.model.io.SmallFiles;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.function.IOSupplier;

/** Reads a gateway's JSON or CSV logs, and passes on each request that began in the window once, in batches. */
public final class LogReader {
    private static final int HEAD_BYTES = 4096;
    private static final String BYTE_ORDER_MARK = "\u00ef\u00bb\u00bf";

    /** The start of an array of records, of an object that is spread over lines, or of a page. */
    private static final Pattern DOCUMENT = Pattern.compile(UsageFormat.ALL.stream()
            .flatMap(format -> format.keysOf(Field.PAGE_RECORDS).stream())
            .collect(Collectors.joining(
                    "|",
                    "\\s*(\\[\\s*(\\[\\s*)?\\{\\s*\"|\\{\\h*\\R\\s*\"|\\{[^\\[{\\n]*\"(",
                    ")\"\\s*:\\s*\\[\\s*(\\]|\\{(?![^\\[{]*\"embedding\")))")));

    private final LogFields fields;
    private final ZoneId zone;
    private final boolean needsLatencies;
    private final RequestFilter filter;

    private LogReader(LogFiles log, Window window, boolean needsLatencies, Consumer<List<LoggedRequest>> out) {
        this.fields = new LogFields(log.fieldNames());
        this.zone = window.zone();
        this.needsLatencies = needsLatencies;
        this.filter = new RequestFilter(fields, Span.of(window), out);
    }

    /** Refuses a damaged usage record that may be in the window. The request objects are reused after each batch. */
    static List<DatedFinding> readTokens(LogFiles log, Window window, Consumer<List<LoggedRequest>> out) {
        LogReader reader = new LogReader(log, window, false, out);
        reader.read(log.files());
        reader.filter.findings.requireNoDamage();
        return reader.filter.findings.notes(reader.fields);
    }

    /** Leaves out a damaged record, with a finding. The request objects are reused after each batch. */
    public static List<DatedFinding> readLatencies(LogFiles log, Window window, Consumer<List<LoggedRequest>> out) {
        LogReader reader = new LogReader(log, window, true, out);
        reader.read(log.files());
        return reader.filter.findings.notes(reader.fields);
    }

    private void read(List<Path> files) {
        for (Path path : new LinkedHashSet<>(files)) {
            filter.findings.beginFile(path.toString());
            read(path);
            filter.flush();
            filter.findings.endFile();
        }
        if (filter.findings.hasRecords()) {
            fields.requireGivenOnesSeen();
        }
        filter.pages.requireAll();
    }

    private void read(Path path) {
        String name = path.toString().toLowerCase(Locale.ROOT);
        IOSupplier<InputStream> opener = () -> name.endsWith(".gz")
                ? new GZIPInputStream(Files.newInputStream(path), 1 << 16)
                : Files.newInputStream(path);
        try {
            if (name.matches("(?s).*\\.[ct]sv(\\.gz)?")) {
                new SheetRecords(opener, fields, zone, needsLatencies, filter).read();
            } else {
                try (PushbackInputStream in = new PushbackInputStream(opener.get(), HEAD_BYTES)) {
                    readJson(in);
                }
            }
        } catch (IOException e) {
            throw SmallFiles.unreadable(path, e);
        }
    }

    private void readJson(PushbackInputStream in) throws IOException {
        byte[] bytes = in.readNBytes(HEAD_BYTES);
        String head = new String(bytes, ISO_8859_1);
        int start = head.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length() : 0;
        in.unread(bytes, start, bytes.length - start);
        JsonRecords records = new JsonRecords(
                fields,
                new RequestParser(fields, zone, text -> TimeColumns.parse(text, Optional::empty), needsLatencies),
                filter);
        if (DOCUMENT.matcher(head.substring(start)).lookingAt()) {
            records.readDocument(in);
        } else {
            new JsonLines(fields, records, filter.findings).read(in);
        }
    }
}
