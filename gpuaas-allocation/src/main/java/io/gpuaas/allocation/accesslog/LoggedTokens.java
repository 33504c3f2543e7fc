package io.gpuaas.allocation.accesslog;

import io.gpuaas.allocation.meter.AccessLog;
import io.gpuaas.allocation.store.Books;
import io.gpuaas.allocation.store.Contents;
import io.gpuaas.allocation.store.Doubts;
import io.gpuaas.allocation.store.Extent;
import io.gpuaas.allocation.store.Note;
import io.gpuaas.allocation.store.Span;
import io.gpuaas.allocation.store.TokenCount;
import io.gpuaas.allocation.store.TokenKey;
import io.gpuaas.allocation.store.TokenWriter;
import io.gpuaas.model.time.Window;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Books the tokens of logged requests, by model and tenant. */
public final class LoggedTokens {
    private final TokenWriter tokens = new TokenWriter();

    /** By the tenant's number: the first model that it used, and its key's id there plus one. Most use only that one. */
    private int[] firstKeys = new int[16];

    private final Map<Long, Integer> otherKeys = new HashMap<>();

    private LoggedTokens() {}

    public static Contents read(AccessLog log, Window window) {
        LoggedTokens logged = new LoggedTokens();
        List<Note> notes = LogReader.read(log, window, logged::add);
        Books books = new Books();
        books.addTokens(logged.tokens.finish());
        return Contents.of(books, window, Extent.Kind.LOG, new Doubts(Span.of(window)), notes);
    }

    private void add(Request request) {
        if (request.hasUsage) {
            int key = keyOf(request);
            tokens.add(key, request.time, TokenCount.INPUT, request.input);
            tokens.add(key, request.time, TokenCount.CACHED, request.cached);
            tokens.add(key, request.time, TokenCount.OUTPUT, request.output);
        }
    }

    private int keyOf(Request request) {
        int at = 2 * request.tenantNumber;
        if (at >= firstKeys.length) {
            firstKeys = Arrays.copyOf(firstKeys, 2 * at);
        }
        if (firstKeys[at + 1] == 0) {
            firstKeys[at] = request.modelNumber;
            firstKeys[at + 1] = newKey(request) + 1;
        }
        return firstKeys[at] == request.modelNumber
                ? firstKeys[at + 1] - 1
                // The multiplier is odd, so no two pairs meet, and it keeps their hash codes apart.
                : otherKeys.computeIfAbsent(
                        ((long) request.modelNumber << 32 | request.tenantNumber) * 0x9e3779b97f4a7c15L,
                        pair -> newKey(request));
    }

    private int newKey(Request request) {
        return tokens.idOf(new TokenKey(TokenKey.Source.LOG, "", request.model(), request.tenant(), ""));
    }
}
