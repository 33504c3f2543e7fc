package io.gpuaas.allocation.accesslog;

import io.gpuaas.allocation.meter.AccessLog;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.internal.Texts;
import java.util.Arrays;

/** One record of a log. The reader fills it again for a later one. */
public final class Request {
    private static final long NO_TIME = Long.MIN_VALUE;

    /** Far above any context, and low enough that no sum of them overflows. */
    private static final long MOST_TOKENS = 1_000_000_000;

    private static final int NO_STATUS = -1;

    public long time;
    public long input;
    public long cached;
    public long output;
    public boolean hasUsage;
    public boolean hasOutput;

    /** In milliseconds, and NaN where the record has none that makes sense. */
    public double timeToFirstToken;

    public double duration;

    long line;
    boolean hasId;
    final Fingerprint id = new Fingerprint();
    final Names.Name model = new Names.Name();
    final Names.Name tenant = new Names.Name();

    private long status;
    private final int[] ranks = new int[AccessLog.Field.values().length];

    public String model() {
        return model.text();
    }

    public String tenant() {
        return tenant.text();
    }

    /** The client's fault, or its limit: nothing was served. */
    public boolean wasRefused() {
        return status >= 400 && status < 500 && !hasFailed();
    }

    /** Envoy logs 0, and nginx 499, for a client that gave up waiting. */
    public boolean hasFailed() {
        return status >= 499 || status == 0 || status == 408;
    }

    void clear() {
        time = NO_TIME;
        model.clear();
        tenant.clear();
        input = 0;
        cached = 0;
        output = 0;
        status = NO_STATUS;
        hasUsage = false;
        hasOutput = false;
        hasId = false;
        timeToFirstToken = Double.NaN;
        duration = Double.NaN;
        Arrays.fill(ranks, Integer.MAX_VALUE);
    }

    /** Whether a value under this name is to be taken, as none under a better one was. */
    @SuppressWarnings("EnumOrdinal") // an EnumMap would be slower, and this runs for each field of each record
    boolean takes(LogFields.Place place) {
        int field = place.field().ordinal();
        boolean isBetter = place.rank() < ranks[field];
        ranks[field] = Math.min(place.rank(), ranks[field]);
        return isBetter;
    }

    /** Takes any field but the time, as it was written. Only a count of tokens can spoil a record. */
    void set(AccessLog.Field field, String text) {
        try {
            switch (field) {
                case MODEL, TENANT, ID -> setText(field, text.toCharArray(), 0, text.length());
                case TTFT, DURATION -> setMillis(field, Double.parseDouble(text.replace(',', '.')));
                default ->
                    setNumber(field, Long.parseLong(text.endsWith(".0") ? text.substring(0, text.length() - 2) : text));
            }
        } catch (NumberFormatException e) {
            if (LogFields.isBilled(field)) {
                throw new BadInputException("'" + Texts.excerpt(text) + "' is no plain number", e);
            }
        }
    }

    void setNumber(AccessLog.Field field, long number) {
        switch (field) {
            case TTFT, DURATION -> setMillis(field, (double) number);
            case STATUS -> status = number;
            case INPUT -> input = tokens(number);
            case CACHED -> cached = tokens(number);
            default -> {
                output = tokens(number);
                hasOutput = true;
            }
        }
    }

    private long tokens(long count) {
        if (count < 0 || count > MOST_TOKENS) {
            throw new BadInputException(count + " is no count of tokens");
        }
        hasUsage = true;
        return count;
    }

    private void setMillis(AccessLog.Field field, double millis) {
        double known = millis >= 0 && millis < Double.POSITIVE_INFINITY ? millis : Double.NaN;
        if (field == AccessLog.Field.TTFT) {
            timeToFirstToken = known;
        } else {
            duration = known;
        }
    }

    void setText(AccessLog.Field field, char[] text, int from, int length) {
        if (field == AccessLog.Field.ID) {
            id.take(text, from, length);
            hasId = true;
        } else {
            (field == AccessLog.Field.MODEL ? model : tenant).take(text, from, length);
        }
    }

    void requireWhole() {
        if (time == NO_TIME) {
            throw new BadInputException("it has no time");
        }
        if (cached > input) {
            throw new BadInputException("it has more cached tokens than input tokens, of which they are a part");
        }
        // Tenants may choose the same ids, and a try that failed must not hide the retry that has usage.
        id.high ^= tenant.print.high + (hasUsage ? 0 : time);
    }

    /** Envoy writes a dash for a value that is not set. */
    static boolean isUnset(String text) {
        return text.isBlank() || text.equals("-");
    }
}
