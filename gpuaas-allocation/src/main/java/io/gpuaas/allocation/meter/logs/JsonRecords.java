package io.gpuaas.allocation.meter.logs;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import io.gpuaas.model.finding.BadInputException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;

/** Finds the records in a JSON value: an object, an array of them, or a page that holds such an array. */
final class JsonRecords {
    static final int MAX_LINE_BYTES = 4 << 20;

    static final JsonFactory FACTORY = JsonFactory.builder()
            .disable(JsonFactory.Feature.CHARSET_DETECTION)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(32)
                    .maxStringLength(MAX_LINE_BYTES)
                    .build())
            .build();

    private final LogFields fields;
    private final JsonKey root;
    private final RequestParser requests;
    private final RequestFilter out;

    /** Indexed by the number of open arrays. */
    private final List<RecordValues> valuesByDepth = new ArrayList<>();

    private int depth;
    private long linesBefore;
    private long arrays;
    private long records;
    private long recordsBefore;

    JsonRecords(LogFields fields, RequestParser requests, RequestFilter out) {
        this.fields = fields;
        this.root = new JsonKey(fields);
        this.requests = requests;
        this.out = out;
    }

    /** Streams a file whose values may be of any length and span lines. It cannot recover from a syntax error. */
    void readDocument(InputStream in) throws IOException {
        try (JsonParser parser = FACTORY.createParser(in)) {
            try {
                while (parser.nextToken() != null) {
                    readValue(parser, 0);
                }
            } catch (JsonProcessingException e) {
                JsonLocation place = parser.currentLocation();
                String problem = e instanceof StreamConstraintsException
                        ? "it is over the limit of 32 levels, or of 4 MiB a value."
                        : "it is not valid JSON at column " + place.getColumnNr()
                                + ", so the records from there on are lost. Export it again.";
                throw new BadInputException(out.findings.file() + ":" + place.getLineNr() + ": " + problem, e);
            }
        }
    }

    /** Reads the value at the parser's position. {@code lines} is how many lines of the file precede the parser's input. */
    void readValue(JsonParser parser, long lines) throws IOException {
        linesBefore = lines;
        recordsBefore = records;
        depth = 0;
        if (parser.currentToken() == JsonToken.START_ARRAY) {
            readArray(parser);
        } else if (parser.currentToken() == JsonToken.START_OBJECT) {
            readObject(parser, 0);
        } else {
            throw new JsonParseException(parser, "it is no object");
        }
    }

    /** Whether the last value contained usage records. If it then broke off, it is a truncated export. */
    boolean gaveRecords() {
        return records > recordsBefore;
    }

    private void readArray(JsonParser parser) throws IOException {
        arrays++;
        depth++;
        for (long number = 1; parser.nextToken() != JsonToken.END_ARRAY; number++) {
            if (parser.currentToken() == JsonToken.START_OBJECT) {
                readObject(parser, number);
            } else if (parser.currentToken() == JsonToken.START_ARRAY) {
                readArray(parser);
            }
        }
        depth--;
    }

    private void readObject(JsonParser parser, long element) throws IOException {
        long line = linesBefore + parser.currentTokenLocation().getLineNr();
        long recordsOutside = records;
        long arraysOutside = arrays;
        while (valuesByDepth.size() <= depth) {
            valuesByDepth.add(new RecordValues(fields.size()));
        }
        RecordValues values = valuesByDepth.get(depth);
        values.clear();
        readFields(parser, root, values);
        // An embeddings response has a data array just as a page does, but is itself the record.
        if (records == recordsOutside && out.accept(values, requests, line, element)) {
            records++;
        } else if (arrays > arraysOutside) {
            out.acceptPage(values);
        }
    }

    private void readFields(JsonParser parser, JsonKey object, RecordValues values) throws IOException {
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
                readFields(parser, key, values);
            } else if (key.number == LogFields.ABSENT || token == JsonToken.VALUE_NULL) {
                parser.skipChildren();
            } else {
                readField(parser, token, key, values);
            }
        }
    }

    private void readField(JsonParser parser, JsonToken token, JsonKey key, RecordValues values) throws IOException {
        if (key.mayHoldRecords && token == JsonToken.START_ARRAY) {
            readArray(parser);
        } else if (key.mayBeJsonText || key.mayHoldRecords) {
            if (key.mayBeJsonText && token == JsonToken.VALUE_STRING) {
                readJsonText(parser.getText(), key, values);
            }
            parser.skipChildren();
        } else if (token == JsonToken.VALUE_NUMBER_INT && parser.getNumberType() != JsonParser.NumberType.BIG_INTEGER) {
            values.setInteger(key.number, parser.getLongValue());
        } else if (token.isScalarValue()) {
            values.setText(
                    key.number,
                    token.isBoolean() ? RecordValues.Type.BOOLEAN : RecordValues.Type.TEXT,
                    parser.getTextCharacters(),
                    parser.getTextOffset(),
                    parser.getTextLength());
        } else {
            values.setUnreadable(key.number);
            parser.skipChildren();
        }
    }

    /** Reads an object that was encoded as a string, perhaps repeatedly, as in a database export. */
    void readJsonText(String text, JsonKey key, RecordValues values) {
        String json = text.strip();
        if (json.startsWith("{") || json.startsWith("\"{")) {
            try (JsonParser parser = FACTORY.createParser(json)) {
                if (parser.nextToken() == JsonToken.START_OBJECT) {
                    readFields(parser, key, values);
                } else {
                    readJsonText(parser.getText(), key, values);
                }
            } catch (IOException e) {
                values.setUnreadable(key.number);
            }
        } else {
            values.setText(key.number, RecordValues.Type.TEXT, json.toCharArray(), 0, json.length());
        }
    }
}
