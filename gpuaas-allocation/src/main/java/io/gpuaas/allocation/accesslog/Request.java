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
    public String model = "";
    public String tenant = "";
    public long input;
    public long cached;
    public long output;
    public boolean hasUsage;

    /** In milliseconds, and NaN where the record has none. */
    public double timeToFirstToken;

    public double duration;

    boolean hasId;
    long idHigh;
    int idLow;

    private final int[] ranks = new int[AccessLog.Field.values().length];

    void clear() {
        time = NO_TIME;
        model = "";
        tenant = "";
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
                case MODEL -> model = text;
                case TENANT -> tenant = text;
                case ID -> setId(text.toCharArray(), 0, text.length());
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

    /** Keeps 96 bits of hash, so that two of a billion ids meet less than once in a hundred billion logs. */
    void setId(char[] text, int from, int length) {
        long one = length;
        long other = 0x243f6a8885a308d3L;
        for (int i = from; i < from + length; i++) {
            one = Long.rotateLeft((one ^ text[i]) * 0x9e3779b97f4a7c15L, 29);
            other = Long.rotateLeft((other + text[i]) * 0xc2b2ae3d27d4eb4fL, 31);
        }
        idHigh = (one ^ (one >>> 32)) * 0xd6e8feb86659fd93L;
        idLow = (int) ((other * 0xd6e8feb86659fd93L) >>> 32);
        hasId = true;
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
