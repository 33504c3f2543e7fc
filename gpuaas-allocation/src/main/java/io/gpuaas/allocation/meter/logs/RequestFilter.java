package io.gpuaas.allocation.meter.logs;

import io.gpuaas.metrics.dialect.UsageFormat.Field;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.time.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Passes on each logged request in the window once, and reports the other records to {@link LogFindings}. It works in
 * batches, because looking up many ids and tenants together lets their cache misses overlap.
 */
final class RequestFilter {
    private static final int BATCH = 128;

    final LogFindings findings;
    final ExportPages pages = new ExportPages();

    /** The token counts of the window's requests so far. */
    final UnterminatedCell.Counts inputs = new UnterminatedCell.Counts();

    final UnterminatedCell.Counts outputs = new UnterminatedCell.Counts();

    private final LogFields fields;
    private final Span window;
    private final Span idsKept;
    private final Consumer<List<LoggedRequest>> out;
    private final LoggedRequest[] batch =
            Stream.generate(LoggedRequest::new).limit(BATCH).toArray(LoggedRequest[]::new);
    private final List<LoggedRequest> taken = new ArrayList<>();
    private final RequestIds ids = new RequestIds();
    private final NameTable models = new NameTable();
    private final NameTable tenants = new NameTable();
    private int size;

    /** Keeps the JIT from removing the prefetching reads. */
    long prefetched;

    RequestFilter(LogFields fields, Span window, Consumer<List<LoggedRequest>> out) {
        this.fields = fields;
        this.findings = new LogFindings(window);
        this.window = window;
        this.idsKept = window.widened(Span.DAY, Span.DAY);
        this.out = out;
    }

    /** Takes any JSON object or CSV row, and returns whether it is a usage record. */
    boolean accept(RecordValues values, RequestParser parser, long line, long element) {
        LogFields.Layout layout = fields.layoutOf(values.keys);
        boolean hasTime = layout.has(Field.TIME);
        if (!layout.hasCounts && !(hasTime && namesARequest(layout))) {
            if (hasTime) {
                findings.readable();
            } else {
                findings.skipped(line, "it has no time");
            }
            return false;
        }
        LoggedRequest request = batch[size];
        try {
            if (parser.parse(values, layout, request)) {
                request.line = line;
                request.element = element;
                size++;
            }
            findings.readable();
        } catch (BadInputException e) {
            if (request.time != LoggedRequest.NO_TIME && !window.contains(request.time)) {
                findings.readable();
            } else if (layout.hasCounts || layout.has(Field.TENANT) || layout.has(Field.JSON_TEXT)) {
                findings.damaged(line, element, String.valueOf(e.getMessage()));
            } else {
                findings.skipped(line, String.valueOf(e.getMessage()));
            }
        }
        if (size == BATCH) {
            flush();
        }
        return true;
    }

    boolean isInWindow(LoggedRequest request) {
        return window.contains(request.time);
    }

    private static boolean namesARequest(LogFields.Layout layout) {
        return layout.has(Field.MODEL)
                || layout.has(Field.MODEL_GROUP)
                || layout.has(Field.TTFT)
                || (layout.has(Field.TENANT) && layout.has(Field.JSON_TEXT));
    }

    /** Takes the object that wraps a page's records. */
    void acceptPage(RecordValues values) {
        findings.readable();
        pages.add(findings.file(), values, fields.layoutOf(values.keys));
    }

    void flush() {
        long sum = 0;
        for (int i = 0; i < size; i++) {
            sum += ids.prefetch(batch[i].id) + tenants.prefetch(batch[i].tenant);
        }
        prefetched += sum;
        taken.clear();
        for (int i = 0; i < size; i++) {
            take(batch[i]);
        }
        size = 0;
        out.accept(taken);
    }

    private void take(LoggedRequest request) {
        findings.dated(request.time);
        if (request.hasId && idsKept.contains(request.time)) {
            ids.add(request);
        }
        if (!window.contains(request.time)) {
            return;
        }
        if (request.isRepeat) {
            findings.repeated(request);
        }
        if (request.addsNothing()) {
            return;
        }
        inputs.add(request.input);
        outputs.add(request.output);
        models.number(request.model);
        tenants.number(request.tenant);
        findings.taken(request);
        taken.add(request);
    }
}
