package io.gpuaas.allocation.accesslog;

import io.gpuaas.allocation.meter.AccessLog;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.internal.Texts;
import java.util.Arrays;

/** One record of a log. The reader fills it again for the next. */
public final class Request {
    public static final long NO_TIME = Long.MIN_VALUE;

    /** Far above any context, and low enough that no sum of them overflows. */
    private static final long MOST_TOKENS = 1_000_000_000;

    public long time;

    public long input;
    public long cached;
    public long output;
    public boolean hasUsage;

    /** In milliseconds, and NaN where the record has none. */
    public double timeToFirstToken;

    public double duration;

    boolean hasId;
    final Fingerprint id = new Fingerprint();
    int modelNumber;
    int tenantNumber;

    private final Names models = new Names();
    private final Names tenants = new Names();

    private final int[] ranks = new int[AccessLog.Field.values().length];

    public String model() {
        return models.get(modelNumber);
    }

    public String tenant() {
        return tenants.get(tenantNumber);
    }

    void clear() {
        time = NO_TIME;
        modelNumber = 0;
        tenantNumber = 0;
        input = 0;
        cached = 0;
        output = 0;
        hasUsage = false;
        hasId = false;
        timeToFirstToken = Double.NaN;
        duration = Double.NaN;
        Arrays.fill(ranks, Integer.MAX_VALUE);
    }

    /** Whether a value under this name is to be taken, as none under a better one was. */
    @SuppressWarnings("EnumOrdinal") // an EnumMap would be slower, and this runs for each field of each record
    boolean takes(LogFields.Place place) {
        boolean isBetter = place.rank() < ranks[place.field().ordinal()];
        ranks[place.field().ordinal()] =
                Math.min(place.rank(), ranks[place.field().ordinal()]);
        return isBetter;
    }

    void setTokens(AccessLog.Field field, long count) {
        if (count < 0 || count > MOST_TOKENS) {
            throw new BadInputException(count + " is no count of tokens");
        }
        hasUsage = true;
        switch (field) {
            case INPUT -> input = count;
            case CACHED -> cached = count;
            default -> output = count;
        }
    }

    /** Takes any field but the time, as it was written. */
    void set(AccessLog.Field field, String text) {
        try {
            switch (field) {
                case MODEL, TENANT, ID -> setText(field, text.toCharArray(), 0, text.length());
                case TTFT, DURATION -> setMillis(field, Double.parseDouble(text.replace(',', '.')));
                default ->
                    setTokens(field, Long.parseLong(text.endsWith(".0") ? text.substring(0, text.length() - 2) : text));
            }
        } catch (NumberFormatException e) {
            throw new BadInputException("'" + Texts.excerpt(text) + "' is no plain number", e);
        }
    }

    void setMillis(AccessLog.Field field, double millis) {
        if (!(millis >= 0 && millis < Double.POSITIVE_INFINITY)) {
            throw new BadInputException(millis + " is no time in milliseconds");
        }
        if (field == AccessLog.Field.TTFT) {
            timeToFirstToken = millis;
        } else {
            duration = millis;
        }
    }

    void setText(AccessLog.Field field, char[] text, int from, int length) {
        if (field == AccessLog.Field.MODEL) {
            modelNumber = models.numberOf(text, from, length);
        } else if (field == AccessLog.Field.TENANT) {
            tenantNumber = tenants.numberOf(text, from, length);
        } else {
            id.take(text, from, length);
            hasId = true;
        }
    }

    void requireWhole() {
        if (time == NO_TIME) {
            throw new BadInputException("it has no time");
        }
        if (cached > input) {
            throw new BadInputException("it has more cached tokens than input tokens, of which they are a part");
        }
    }

    /** Envoy writes a dash for a value that is not set. */
    static boolean isUnset(String text) {
        return text.isBlank() || text.equals("-");
    }
}
