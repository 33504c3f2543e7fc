package io.gpuaas.allocation.meter.logs;

import static io.gpuaas.allocation.meter.logs.LogFields.ABSENT;

import io.gpuaas.allocation.ledger.tokens.HostedServices;
import io.gpuaas.metrics.dialect.UsageFormat;
import io.gpuaas.metrics.dialect.UsageFormat.Field;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.text.TypedTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Function;

/** Builds a request from a record's values, whether they came from JSON or CSV. */
final class RequestParser {
    /** Far above any context length, and low enough that sums cannot overflow. */
    private static final long MAX_TOKENS = 1_000_000_000;

    private static final int SERVER_ERROR = 500;
    private static final int MAX_ROUTES = 1000;

    private final LogFields fields;
    private final boolean needsLatencies;
    private final LogTimes localTimes;
    private final LogTimes utcTimes;

    /** Caches the billed name by model, provider and upstream. A log has few of these, and each needs several regexes. */
    private final Map<List<String>, char[]> routes = new HashMap<>();

    /** The time parser is specific to the file, since its other rows may resolve an ambiguous date format. */
    RequestParser(LogFields fields, ZoneId zone, Function<String, TypedTime> timeParser, boolean needsLatencies) {
        this.fields = fields;
        this.needsLatencies = needsLatencies;
        this.localTimes = new LogTimes(zone, timeParser);
        this.utcTimes = new LogTimes(ZoneOffset.UTC, timeParser);
    }

    /**
     * Fills in the request, and returns whether a model was asked to serve it.
     *
     * @throws BadInputException if a value needed for billing is damaged; the request then has its time, if that is valid
     */
    boolean parse(RecordValues values, LogFields.Layout layout, LoggedRequest request) {
        request.clear();
        request.time = time(values, layout, layout.keyOf(Field.TIME));
        if (isTrue(values, layout.keyOf(Field.RESPONSE_CACHE_HIT))) {
            return false;
        }
        int text = layout.keyOf(Field.JSON_TEXT);
        if (text != ABSENT && (layout.textIsJson || values.type(text) == RecordValues.Type.UNREADABLE)) {
            throw fault(text, "it is not valid JSON");
        }
        readNames(values, layout, request);
        readCounts(values, layout, request);
        int path = layout.keyOf(Field.PATH);
        if (request.output == 0
                && path != ABSENT
                && UsageFormat.NO_INFERENCE.matcher(values.text(path)).find()) {
            return false;
        }
        request.status = status(values, layout.keyOf(Field.STATUS));
        int id = layout.keyOf(Field.ID);
        request.hasId = id != ABSENT && values.type(id) != RecordValues.Type.UNREADABLE;
        if (request.hasId) {
            request.id.take(values.chars(id), 0, values.length(id));
            // Tenants may choose the same ids.
            request.id.add(request.tenant.fingerprint.high);
            // A failed attempt must not hide its retry, nor a line without counts hide the one that has the latencies.
            if (!request.isBilled() && (needsLatencies || !request.needsCounts())) {
                request.id.add(-request.time);
            }
        }
        if (needsLatencies) {
            readLatencies(values, layout, request);
        }
        return true;
    }

    private long time(RecordValues values, LogFields.Layout layout, int key) {
        if (key == ABSENT) {
            throw new BadInputException("it has no time");
        }
        requireScalar(values, key);
        try {
            return (layout.timesAreInUtc ? utcTimes : localTimes).millis(values.chars(key), 0, values.length(key));
        } catch (BadInputException e) {
            throw fault(key, String.valueOf(e.getMessage()));
        }
    }

    private boolean isTrue(RecordValues values, int key) {
        return key != ABSENT
                && switch (values.text(key).toLowerCase(Locale.ROOT)) {
                    case "true", "t", "yes", "1" -> true;
                    case "false", "f", "no", "0", "none" -> false;
                    default -> throw fault(key, "'" + Texts.excerpt(values.text(key)) + "' is neither true nor false");
                };
    }

    private void readNames(RecordValues values, LogFields.Layout layout, LoggedRequest request) {
        int model = layout.keyOf(Field.MODEL);
        int group = layout.keyOf(Field.MODEL_GROUP);
        int provider = layout.keyOf(Field.PROVIDER);
        int upstream = layout.keyOf(Field.UPSTREAM);
        readName(values, model == ABSENT ? group : model, request.model);
        readName(values, group, request.group);
        readName(values, layout.keyOf(Field.TENANT), request.tenant);
        if ((provider != ABSENT || upstream != ABSENT) && !request.model.isEmpty()) {
            if (routes.size() == MAX_ROUTES) {
                routes.clear();
            }
            char[] name = routes.computeIfAbsent(
                    List.of(request.model(), textOf(values, provider), textOf(values, upstream)),
                    it -> HostedServices.nameOf(it.get(0), it.get(1), it.get(2)).toCharArray());
            request.model.take(name, 0, name.length);
        }
    }

    private static String textOf(RecordValues values, int key) {
        return key == ABSENT ? "" : values.text(key);
    }

    private void readName(RecordValues values, int key, NameTable.Name name) {
        if (key != ABSENT) {
            requireScalar(values, key);
            name.take(values.chars(key), 0, values.length(key));
        }
    }

    private void readCounts(RecordValues values, LogFields.Layout layout, LoggedRequest request) {
        request.hasInput = layout.has(Field.INPUT);
        request.hasOutput = layout.has(Field.OUTPUT);
        request.input = count(values, layout.keyOf(Field.INPUT));
        request.cached = count(values, layout.keyOf(Field.CACHED));
        request.output = count(values, layout.keyOf(Field.OUTPUT));
        int total = layout.keyOf(Field.TOTAL);
        if (layout.inputExcludesCache) {
            request.input += request.cached + count(values, layout.keyOf(Field.CACHE_WRITE));
        } else if (total != ABSENT && request.hasInput != request.hasOutput) {
            long rest = count(values, total) - request.input - request.output;
            if (rest < 0) {
                throw fault(total, "it is less than the tokens that it should sum");
            }
            request.input = request.hasInput ? request.input : rest;
            request.output = request.hasOutput ? request.output : rest;
            request.hasInput = true;
            request.hasOutput = true;
        }
        if (request.cached > request.input) {
            throw new BadInputException("it has more cached tokens than input tokens, of which they are a part");
        }
    }

    private long count(RecordValues values, int key) {
        if (key == ABSENT) {
            return 0;
        }
        requireScalar(values, key);
        long count = integer(values, key)
                .orElseThrow(() -> fault(key, "'" + Texts.excerpt(values.text(key)) + "' is no plain number"));
        if (count < 0 || count > MAX_TOKENS) {
            throw fault(key, count + " is no count of tokens");
        }
        return count;
    }

    /** Accepts 5.0 too, which is how a data frame writes whole numbers. */
    static OptionalLong integer(RecordValues values, int key) {
        if (values.type(key) == RecordValues.Type.INTEGER) {
            return OptionalLong.of(values.integer(key));
        }
        String text = values.text(key);
        if (text.isEmpty() || Character.isLetter(text.charAt(0))) {
            return OptionalLong.empty();
        }
        try {
            return OptionalLong.of(Long.parseLong(text.endsWith(".0") ? text.substring(0, text.length() - 2) : text));
        } catch (NumberFormatException e) {
            return OptionalLong.empty();
        }
    }

    private static long status(RecordValues values, int key) {
        if (key == ABSENT) {
            return LoggedRequest.NO_STATUS;
        }
        return integer(values, key)
                .orElseGet(() -> UsageFormat.FAILED.contains(values.text(key).toLowerCase(Locale.ROOT))
                        ? SERVER_ERROR
                        : LoggedRequest.NO_STATUS);
    }

    /** An invalid latency becomes unknown, and does not make the record damaged. */
    private void readLatencies(RecordValues values, LogFields.Layout layout, LoggedRequest request) {
        double first = millisUntil(values, layout, Field.FIRST_TOKEN_TIME, request);
        double end = millisUntil(values, layout, Field.END_TIME, request);
        // A response that was not streamed logs its end as the time of its first token.
        boolean isStreamed = first != end || request.output <= 1;
        request.timeToFirstToken = millis(values, layout.keyOf(Field.TTFT), isStreamed ? first : Double.NaN);
        request.duration = millis(values, layout.keyOf(Field.DURATION), end);
    }

    private double millisUntil(RecordValues values, LogFields.Layout layout, Field field, LoggedRequest request) {
        int key = layout.keyOf(field);
        try {
            return key == ABSENT ? Double.NaN : (double) (time(values, layout, key) - request.time);
        } catch (BadInputException e) {
            return Double.NaN;
        }
    }

    private static double millis(RecordValues values, int key, double otherwise) {
        try {
            double millis = key == ABSENT
                    ? otherwise
                    : Double.parseDouble(values.text(key).replace(',', '.'));
            return millis >= 0 && millis < Double.POSITIVE_INFINITY ? millis : Double.NaN;
        } catch (NumberFormatException e) {
            return Double.NaN;
        }
    }

    private void requireScalar(RecordValues values, int key) {
        RecordValues.Type type = values.type(key);
        if (type != RecordValues.Type.INTEGER && type != RecordValues.Type.TEXT) {
            throw fault(
                    key,
                    type == RecordValues.Type.CONFLICTING ? "it has two values" : "it is neither a text nor a number");
        }
    }

    private BadInputException fault(int key, String problem) {
        return new BadInputException(fields.name(key) + ": " + problem);
    }
}
