package io.gpuaas.allocation.meter.logs;

import io.gpuaas.allocation.ledger.table.DatedFinding;
import io.gpuaas.metrics.dialect.UsageFormat.Field;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Span;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Collects findings about log lines that are not exactly one complete request. */
final class LogFindings {
    private static final String NAME_FIELDS = "name the fields (AccessLog.withField).";
    private static final String PERHAPS_CUT = "ended a file with no newline, perhaps inside a value";
    private static final String END_THE_LINE = "If the line is whole, add a newline. Otherwise copy the file again.";

    private final Span window;
    private final RecordLocations damaged = new RecordLocations();
    private final RecordLocations unfinished = new RecordLocations();
    private final RecordLocations perhapsCut = new RecordLocations();
    private final RecordLocations perhapsCutHarmlessly = new RecordLocations();
    private final RecordLocations repeats = new RecordLocations();
    private final RecordLocations withoutOutput = new RecordLocations();
    private final RecordLocations withoutInput = new RecordLocations();
    private final RecordLocations withoutModel = new RecordLocations();
    private String file = "";
    private String firstUnreadable = "";
    private long readable;
    private long readableBeforeFile;
    private long inWindow;
    private long withUsage;
    private long withInput;
    private long earliest = Long.MAX_VALUE;
    private long latest = Long.MIN_VALUE;

    LogFindings(Span window) {
        this.window = window;
    }

    void beginFile(String name) {
        file = name;
        firstUnreadable = "";
        readableBeforeFile = readable;
    }

    /** A file with no readable record is more likely in an unknown format than free of requests. */
    void endFile() {
        if (readable == readableBeforeFile && !firstUnreadable.isEmpty()) {
            throw new BadInputException(file + ": none of its records can be read, as with " + firstUnreadable
                    + ". A log is JSON, or CSV if it is named .csv; " + NAME_FIELDS);
        }
    }

    String file() {
        return file;
    }

    boolean hasRecords() {
        return readable > 0;
    }

    void readable() {
        readable++;
    }

    /** Notes a line that is not a usage record. */
    void skipped(long line, String cause) {
        if (firstUnreadable.isEmpty()) {
            firstUnreadable = RecordLocations.place(file, line, 0, cause);
        }
    }

    void damaged(long line, long element, String cause) {
        skipped(line, cause);
        damaged.add(file, line, element, cause);
    }

    /** Notes a last line that is still being written. */
    void unfinished(long line) {
        unfinished.add(file, line, 0, "");
    }

    /** Notes a last line that may be complete, or may be truncated inside its last value. */
    void perhapsCut(long line, String column, boolean matters) {
        (matters ? perhapsCut : perhapsCutHarmlessly).add(file, line, 0, column);
    }

    void dated(long time) {
        earliest = Math.min(earliest, time);
        latest = Math.max(latest, time);
    }

    void repeated(LoggedRequest request) {
        repeats.add(file, request);
    }

    void taken(LoggedRequest request) {
        inWindow++;
        withUsage += request.hasUsage() ? 1 : 0;
        withInput += request.hasInput ? 1 : 0;
        if (request.isBilled() && request.model.isEmpty()) {
            withoutModel.add(file, request);
        }
        if (!(request.hasInput && request.hasOutput) && request.needsCounts()) {
            (request.hasOutput ? withoutInput : withoutOutput).add(file, request);
        }
        if (request.suppliesOutput) {
            withoutOutput.withdraw(request);
        } else if (request.suppliesInput) {
            withoutInput.withdraw(request);
        }
    }

    /** A damaged record's tokens are unknown, so a bill without it would be wrong by an unknown amount. */
    void requireNoDamage() {
        if (damaged.count() > 0) {
            throw new BadInputException(damaged.describe("could not be read, and the bill would be wrong")
                    + " Mend those lines, or remove them if their requests are to go unbilled.");
        }
        if (perhapsCut.count() > 0) {
            throw new BadInputException(
                    perhapsCut.describe(PERHAPS_CUT + ", and the bill may be wrong") + " " + END_THE_LINE);
        }
    }

    List<DatedFinding> notes(LogFields fields) {
        return Stream.of(
                        damaged.finding(
                                Finding.Code.MALFORMED_RECORDS,
                                "could not be read, and are left out",
                                "Mend or remove those lines."),
                        unfinished.finding(
                                Finding.Code.MALFORMED_RECORDS,
                                "ended in the middle of a file's last line, and did not count",
                                "That is right for a log that is still being written. Otherwise copy the file again."),
                        perhapsCutHarmlessly.finding(
                                Finding.Code.MALFORMED_RECORDS, PERHAPS_CUT + ", and counted as written", END_THE_LINE),
                        repeats.finding(
                                Finding.Code.REPEATED_REQUESTS,
                                "had the id, tenant and input of an earlier one, and did not count again",
                                "That is right for logs that were shipped twice, and for a stream's running totals, of which the highest counts."),
                        withUsage == 0
                                ? Optional.of(noTokens(fields))
                                : withoutOutput.finding(
                                        Finding.Code.INCOMPLETE_RECORDS,
                                        "had no count of output tokens, and no status of a failure",
                                        "Have streams report usage, log the total for embeddings, or " + NAME_FIELDS),
                        withoutInput
                                .finding(
                                        Finding.Code.INCOMPLETE_RECORDS,
                                        "had no count of input tokens",
                                        "Mend those lines, or " + NAME_FIELDS)
                                .filter(it -> withInput > 0),
                        withoutModel
                                .finding(
                                        Finding.Code.INCOMPLETE_RECORDS,
                                        "had tokens and no model, and are under the model ''",
                                        "Give the empty name an alias (TokenPolicy.withAlias), or " + NAME_FIELDS)
                                .filter(it -> withoutModel.count() < withUsage))
                .flatMap(Optional::stream)
                .map(finding -> new DatedFinding(window, finding))
                .toList();
    }

    private Finding noTokens(LogFields fields) {
        return Finding.of(
                Finding.Code.NO_TOKENS,
                inWindow > 0
                        ? "No record of the logs has any of " + Texts.some(fields.namesOf(Field.OUTPUT)) + "."
                        : "The logs have no usage record from " + window
                                + (earliest > latest ? "." : ". Theirs are from " + new Span(earliest, latest) + "."),
                "Check the dates, and " + NAME_FIELDS);
    }
}
