package io.gpuaas.allocation.accesslog;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import io.gpuaas.allocation.meter.AccessLog;
import io.gpuaas.model.finding.BadInputException;
import java.io.IOException;
import java.io.InputStream;
import java.time.ZoneId;
import java.util.Arrays;

/** Reads a record a line. One parser takes many lines, and after a malformed one a new parser takes the rest. */
final class JsonLines {
    private static final int LONGEST_LINE = 4 << 20;

    private static final JsonFactory FACTORY = JsonFactory.builder()
            .disable(JsonFactory.Feature.CHARSET_DETECTION)
            .streamReadConstraints(
                    StreamReadConstraints.builder().maxNestingDepth(32).build())
            .build();

    private final JsonKey root;
    private final Intake out;
    private final LogTimes times;

    /** Small enough to stay in the processor's cache, unless a line is longer. */
    private byte[] block = new byte[1 << 16];

    private long linesBefore;

    JsonLines(LogFields fields, ZoneId zone, Intake out) {
        this.root = new JsonKey(fields);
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
            if (end == 0 && block.length == LONGEST_LINE) {
                throw new IOException("line " + (linesBefore + 1) + " is over the limit of 4 MiB");
            }
            block = end == 0 ? Arrays.copyOf(block, 2 * block.length) : block;
            while (from < end) {
                from = readLines(from, end);
            }
            System.arraycopy(block, end, block, 0, size - end);
            size = size - end + in.readNBytes(block, size - end, block.length - (size - end));
            from = end == 0 ? from : 0;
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
                readFields(parser, root, out.blank());
                JsonLocation after = parser.currentLocation();
                out.accept(linesBefore + after.getLineNr());
                recordStart = from + (int) after.getByteOffset();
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

    private void readFields(JsonParser parser, JsonKey object, Request request) throws IOException {
        JsonKey previous = null;
        while (true) {
            JsonKey key = previous == null ? object.lastFirstInner : previous.lastNext;
            if (key == null || !parser.nextFieldName(key.name)) {
                if ((key == null ? parser.nextToken() : parser.currentToken()) != JsonToken.FIELD_NAME) {
                    return;
                }
                key = object.inner(parser.currentName());
                if (previous == null) {
                    object.lastFirstInner = key;
                } else {
                    previous.lastNext = key;
                }
            }
            previous = key;
            JsonToken token = parser.nextToken();
            if (token == JsonToken.START_OBJECT && key.hasInner) {
                readFields(parser, key, request);
            } else if (key.place == null
                    || token == JsonToken.VALUE_NULL
                    || (token.isStructStart() && !LogFields.isBilled(key.place.field()))) {
                parser.skipChildren();
            } else {
                readValue(parser, token, key.place, key.path, request);
            }
        }
    }

    private void readValue(JsonParser parser, JsonToken token, LogFields.Place place, String name, Request request)
            throws IOException {
        AccessLog.Field field = place.field();
        try {
            if ((!token.isScalarValue() || token.isBoolean()) && LogFields.isBilled(field)) {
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
            } else {
                request.setNumber(field, parser.getLongValue());
            }
        } catch (BadInputException e) {
            throw new BadInputException(name + ": " + e.getMessage(), e);
        }
    }
}
