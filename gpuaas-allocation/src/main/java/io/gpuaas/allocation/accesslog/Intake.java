package io.gpuaas.allocation.accesslog;

import io.gpuaas.allocation.meter.AccessLog;
import io.gpuaas.allocation.store.Note;
import io.gpuaas.allocation.store.Span;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.internal.Texts;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Takes the records of some logs, passes on each request of a window once, and accounts for every other. It works in
 * batches: looking up many ids and tenants at once lets their waits for memory overlap.
 */
final class Intake {
    private static final int BATCH = 128;
    private static final String NAME_FIELDS = "name the fields with --log-field (AccessLog.withField).";

    private final Span window;
    private final Span idsKept;
    private final Consumer<List<Request>> out;
    private final Request[] batch = Stream.generate(Request::new).limit(BATCH).toArray(Request[]::new);
    private final List<Request> taken = new ArrayList<>();
    private final RequestIds ids = new RequestIds();
    private final Names models = new Names();
    private final Names tenants = new Names();
    private final Located malformed = new Located();
    private final Located repeats = new Located();
    private final Located withoutOutput = new Located();
    private final Located withoutModel = new Located();
    private String file = "";
    private int size;
    private long good;
    private long inWindow;
    private long withUsage;
    private long earliest = Long.MAX_VALUE;
    private long latest = Long.MIN_VALUE;

    /** Keeps the compiler from dropping the early reads. */
    long touched;

    Intake(Span window, Consumer<List<Request>> out) {
        this.window = window;
        this.idsKept = window.widened(Span.DAY, Span.DAY);
        this.out = out;
    }

    /** Runs the reading of one file, which must not be all malformed. */
    void read(String name, Runnable reading) {
        file = name;
        long goodBefore = good;
        long malformedBefore = malformed.count();
        reading.run();
        flush();
        if (good == goodBefore && malformed.count() > malformedBefore) {
            throw new BadInputException(file + ": none of its records can be read, as with "
                    + malformed.place(malformedBefore) + ". A log is JSON lines, or CSV if it is named .csv; "
                    + NAME_FIELDS);
        }
    }

    boolean isEmpty() {
        return good == 0;
    }

    /** Returns a record to fill, and then to {@link #accept}. */
    Request blank() {
        batch[size].clear();
        return batch[size];
    }

    void accept(long line) {
        batch[size].requireWhole();
        batch[size].line = line;
        if (++size == BATCH) {
            flush();
        }
    }

    void malformed(long line, String cause) {
        malformed.add(file, line, cause);
    }

    private void flush() {
        long sum = 0;
        for (int i = 0; i < size; i++) {
            sum += ids.touch(batch[i].id) + tenants.touch(batch[i].tenant);
        }
        touched += sum;
        taken.clear();
        for (int i = 0; i < size; i++) {
            take(batch[i]);
        }
        good += size;
        size = 0;
        out.accept(taken);
    }

    private void take(Request request) {
        earliest = Math.min(earliest, request.time);
        latest = Math.max(latest, request.time);
        boolean isRepeat = request.hasId && idsKept.contains(request.time) && !ids.add(request.id);
        if (!window.contains(request.time)) {
            return;
        }
        inWindow++;
        if (isRepeat) {
            repeats.add(file, request.line, "");
            return;
        }
        models.number(request.model);
        tenants.number(request.tenant);
        withUsage += request.hasUsage ? 1 : 0;
        if (request.hasUsage && request.model.number == 0) {
            withoutModel.add(file, request.line, "");
        }
        // A record that names neither, as a health check's, is no request for tokens.
        if (!request.hasOutput
                && !request.hasFailed()
                && !request.wasRefused()
                && (request.hasUsage || request.model.number != 0 || request.tenant.number != 0)) {
            withoutOutput.add(file, request.line, "");
        }
        taken.add(request);
    }

    List<Note> notes(LogFields fields) {
        Optional<Note> none = Optional.of(Note.of(
                        window,
                        Finding.Code.NO_TOKENS,
                        inWindow > 0
                                ? "No record of the logs has any of "
                                        + String.join(", ", fields.of(AccessLog.Field.OUTPUT)) + "."
                                : "The logs have no record from " + window
                                        + (good == 0 ? "." : ". Theirs are from " + new Span(earliest, latest) + "."),
                        "Check the dates, and " + NAME_FIELDS))
                .filter(note -> withUsage == 0);
        return Stream.of(
                        malformed.note(
                                window,
                                Finding.Code.MALFORMED_RECORDS,
                                "of " + Texts.grouped(BigDecimal.valueOf(good + malformed.count()))
                                        + " could not be read, and count for no tenant",
                                "Mend or remove those lines. Their tokens stay unattributed, if an engine counted them."),
                        repeats.note(
                                window,
                                Finding.Code.REPEATED_REQUESTS,
                                "had the id and tenant of an earlier one, and did not count again",
                                "That is right for logs that were shipped twice. If clients can choose their ids, have the gateway overwrite them."),
                        none.or(() -> withoutOutput.note(
                                window,
                                Finding.Code.INCOMPLETE_RECORDS,
                                "had no count of output tokens, and no status of a failure",
                                "That is right for embeddings. Otherwise have streams report usage, or "
                                        + NAME_FIELDS)),
                        withoutModel
                                .note(
                                        window,
                                        Finding.Code.INCOMPLETE_RECORDS,
                                        "had tokens and no model, and are under the model ''",
                                        "Give it an alias, as with --alias =MODEL, or " + NAME_FIELDS)
                                .filter(note -> withoutModel.count() < withUsage))
                .flatMap(Optional::stream)
                .toList();
    }
}
