package io.gpuaas.allocation.meter;

import io.gpuaas.allocation.accesslog.LogReader;
import io.gpuaas.allocation.store.Books;
import io.gpuaas.allocation.store.Contents;
import io.gpuaas.allocation.store.Doubts;
import io.gpuaas.allocation.store.Extent;
import io.gpuaas.allocation.store.Note;
import io.gpuaas.allocation.store.Span;
import io.gpuaas.allocation.store.TokenCount;
import io.gpuaas.allocation.store.TokenKey;
import io.gpuaas.allocation.store.TokenWriter;
import io.gpuaas.model.internal.Texts;
import io.gpuaas.model.time.Window;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A gateway's access logs: JSON lines, or CSV if a file is named {@code .csv} or {@code .tsv}, and gzip if it ends in
 * {@code .gz}. They are streamed each time that they are read. Immutable.
 *
 * <pre>{@code
 * Ledger requests = meter.read(AccessLog.of(Path.of("gateway.jsonl.gz")).withField(Field.TENANT, "consumer"), window);
 * }</pre>
 */
public final class AccessLog {
    /** What a record may say. Only the time is needed. */
    public enum Field {
        TIME,
        ID,
        MODEL,
        TENANT,
        /** The whole prompt, cached tokens included. */
        INPUT,
        CACHED,
        OUTPUT,
        /** In milliseconds, as is the duration. */
        TTFT,
        DURATION
    }

    private final List<Path> files;
    private final Map<Field, String> names;

    private AccessLog(List<Path> files, Map<Field, String> names) {
        this.files = files;
        this.names = names;
    }

    /** A request whose id is in several files counts once. */
    public static AccessLog of(Path... files) {
        return new AccessLog(List.of(files), Map.of());
    }

    /** Names a field's key or column, in place of the usual names. Dots may also stand for nested objects. */
    public AccessLog withField(Field field, String name) {
        Map<Field, String> more = new HashMap<>(names);
        more.put(field, name);
        return new AccessLog(files, more);
    }

    public List<Path> files() {
        return files;
    }

    /** The fields that were given a name. */
    public Map<Field, String> fieldNames() {
        return Map.copyOf(names);
    }

    Contents tokens(Window window) {
        TokenWriter tokens = new TokenWriter();
        // Two look-ups by text cost less than making a key for each record.
        Map<String, Map<String, TokenWriter.Tally>> tallies = new HashMap<>();
        List<Note> notes = LogReader.read(this, window, request -> {
            if (request.hasUsage) {
                Map<String, TokenWriter.Tally> ofModel =
                        tallies.computeIfAbsent(request.model, model -> new HashMap<>());
                TokenWriter.Tally tally = ofModel.get(request.tenant);
                if (tally == null) {
                    tally = tokens.tally(
                            new TokenKey(TokenKey.Source.LOG, "", request.model.intern(), request.tenant, ""));
                    ofModel.put(request.tenant, tally);
                }
                tally.add(request.time, TokenCount.INPUT, request.input);
                tally.add(request.time, TokenCount.CACHED, request.cached);
                tally.add(request.time, TokenCount.OUTPUT, request.output);
            }
        });
        Books books = new Books();
        books.addTokens(tokens.finish());
        return Contents.of(books, window, Extent.Kind.LOG, new Doubts(Span.of(window)), notes);
    }

    @Override
    public String toString() {
        return "AccessLog: " + Texts.some(files.stream().map(Path::toString).toList());
    }
}
