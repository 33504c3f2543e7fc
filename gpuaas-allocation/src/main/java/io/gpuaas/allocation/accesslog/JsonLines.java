package io.gpuaas.allocation.accesslog;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import io.gpuaas.allocation.meter.AccessLog;
import io.gpuaas.model.finding.BadInputException;
import java.io.IOException;
import java.io.InputStream;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads a record a line. One parser takes many lines, and after a malformed one a new parser takes the rest. */
final class JsonLines {
    private static final int LONGEST_LINE = 4 << 20;
    private static final int MOST_NAMES = 10_000;
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .disable(JsonFactory.Feature.CHARSET_DETECTION)
            .streamReadConstraints(
                    StreamReadConstraints.builder().maxNestingDepth(32).build())
            .build();

    /** What a key is to us: a field, an object with fields in it, or neither. */
    private record Key(
            LogFields.@Nullable Place place,
            String path,
            @Nullable Map<String, Key> inner) {}

    private final Map<String, LogFields.Place> places;
    private final Map<String, Key> keys = new HashMap<>();
    private final LogReader out;
    private final Request request;
    private final LogTimes times;
    private final byte[] block = new byte[LONGEST_LINE];
    private long linesBefore;

    JsonLines(LogFields fields, ZoneId zone, Request request, LogReader out) {
        this.request = request;
        this.places = fields.places();
        this.times = new LogTimes(zone);
        this.out = out;
    }

    void read(InputStream in) throws IOException {
        int size = in.readNBytes(block, 0, block.length);
        int from = size >= 3 && block[0] == (byte) 0xef && block[1] == (byte) 0xbb && block[2] == (byte) 0xbf ? 3 : 0;
        while (size > 0) {
            int end = size;
            while (size == block.length && end > 0 && block[end - 1] != '\n') {
                end--;
            }
            if (end == 0) {
                throw new IOException("line " + (linesBefore + 1) + " is over the limit of 4 MiB");
            }
            while (from < end) {
                from = readLines(from, end);
            }
            System.arraycopy(block, end, block, 0, size - end);
            size = size - end + in.readNBytes(block, size - end, block.length - (size - end));
            from = 0;
        }
    }

    /** Returns where to go on: the end, or the line after a malformed one. */
    private int readLines(int from, int end) throws IOException {
        int recordStart = from;
        try (JsonParser parser = FACTORY.createParser(block, from, end - from)) {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                if (token != JsonToken.START_OBJECT) {
                    throw new BadInputException("it is no JSON object");
                }
                request.clear();
                readFields(parser, keys, "");
                request.requireWhole();
                out.accept(request);
                recordStart = from + (int) parser.currentLocation().getByteOffset();
            }
            linesBefore += parser.currentLocation().getLineNr() - 1;
            return end;
        } catch (JsonProcessingException | BadInputException e) {
            while (recordStart < end && block[recordStart] >= 0 && block[recordStart] <= ' ') {
                recordStart++;
            }
            int next = from;
            for (; next < end && (next <= recordStart || block[next - 1] != '\n'); next++) {
                linesBefore += block[next] == '\n' && next < recordStart ? 1 : 0;
            }
            out.malformed(
                    ++linesBefore,
                    e instanceof BadInputException ? String.valueOf(e.getMessage()) : "it is not valid JSON");
            return next;
        }
    }

    private void readFields(JsonParser parser, Map<String, Key> known, String prefix) throws IOException {
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            Key key = known.get(name);
            key = key == null ? learn(known, prefix, name) : key;
            JsonToken token = parser.nextToken();
            if (token == JsonToken.START_OBJECT && key.inner() != null) {
                readFields(parser, key.inner(), key.path() + ".");
            } else if (key.place() == null || token == JsonToken.VALUE_NULL) {
                parser.skipChildren();
            } else {
                readValue(parser, token, key.place(), key.path());
            }
        }
    }

    /** A dotted name is a flat key, as Envoy writes it, or a path through objects. */
    private Key learn(Map<String, Key> known, String prefix, String name) {
        String path = prefix + LogFields.plain(name);
        boolean hasInner = places.keySet().stream().anyMatch(wanted -> wanted.startsWith(path + "."));
        Key key = new Key(places.get(path), path, hasInner ? new HashMap<>() : null);
        if (known.size() < MOST_NAMES) {
            known.put(name, key);
        }
        return key;
    }

    private void readValue(JsonParser parser, JsonToken token, LogFields.Place place, String name) throws IOException {
        AccessLog.Field field = place.field();
        try {
            if (!token.isScalarValue() || token.isBoolean()) {
                throw new BadInputException("it is neither a text nor a number");
            }
            boolean mayBeUnset = token == JsonToken.VALUE_STRING
                    && (parser.getTextLength() < 2 || parser.getTextCharacters()[parser.getTextOffset()] <= ' ');
            if ((mayBeUnset && Request.isUnset(parser.getText())) || !request.takes(place)) {
                return;
            }
            if (field == AccessLog.Field.ID || field == AccessLog.Field.MODEL || field == AccessLog.Field.TENANT) {
                request.setText(field, parser.getTextCharacters(), parser.getTextOffset(), parser.getTextLength());
            } else if (field == AccessLog.Field.TIME) {
                request.time = times.millis(parser.getTextCharacters(), parser.getTextOffset(), parser.getTextLength());
            } else if (token != JsonToken.VALUE_NUMBER_INT) {
                request.set(field, parser.getText());
            } else if (field == AccessLog.Field.TTFT || field == AccessLog.Field.DURATION) {
                request.setMillis(field, (double) parser.getLongValue());
            } else {
                request.setTokens(field, parser.getLongValue());
            }
        } catch (BadInputException e) {
            throw new BadInputException(name + ": " + e.getMessage(), e);
        }
    }
}
