package io.gpuaas.metrics.wire;

import static io.gpuaas.metrics.wire.QueryAnswer.expect;
import static io.gpuaas.metrics.wire.QueryAnswer.nextField;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.NumberInput;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.text.Texts;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Reads the series in a query response. An unknown field in a series is an error, because it may hold samples. */
final class QueryResult {
    private static final int MAX_LABELS = 1024;
    /** Reads the fields of one series. */
    interface SeriesReader {
        void read(JsonParser json, SampleBuffer samples) throws IOException;
    }

    private interface PointSink {
        void add(long time, long valueBits);
    }

    private QueryResult() {}

    static void read(JsonParser json, SeriesReader series, SampleBuffer samples) throws IOException {
        expect(json.currentToken(), JsonToken.START_OBJECT);
        boolean hasResult = false;
        for (String field = nextField(json); !field.isEmpty(); field = nextField(json)) {
            if (field.equals("result")) {
                expect(json.currentToken(), JsonToken.START_ARRAY);
                while (json.nextToken() != JsonToken.END_ARRAY) {
                    expect(json.currentToken(), JsonToken.START_OBJECT);
                    series.read(json, samples);
                    samples.flush();
                }
                hasResult = true;
            } else {
                json.skipChildren();
            }
        }
        if (!hasResult) {
            throw new IOException("the answer holds no result");
        }
    }

    /** Samples are streamed, so the labels must come first. Every server sends them in that order. */
    static void readRange(JsonParser json, SampleBuffer samples) throws IOException {
        boolean begun = false;
        for (String field = nextField(json); !field.isEmpty(); field = nextField(json)) {
            if (field.equals("metric")) {
                samples.begin(readLabels(json));
                begun = true;
            } else if (field.equals("values") && begun) {
                expect(json.currentToken(), JsonToken.START_ARRAY);
                PointSink points = samples::add;
                while (json.nextToken() != JsonToken.END_ARRAY) {
                    readPoint(json, points);
                }
            } else {
                throw misplaced(field, "its labels, then raw samples,");
            }
        }
    }

    /** Accepts the fields in any order, because a tool may have rewritten a saved response. */
    static void readInstant(JsonParser json, SampleBuffer samples) throws IOException {
        Labels labels = null;
        List<Long> point = new ArrayList<>();
        for (String field = nextField(json); !field.isEmpty(); field = nextField(json)) {
            switch (field) {
                case "metric" -> labels = readLabels(json);
                case "value" -> readPoint(json, (time, valueBits) -> point.addAll(List.of(time, valueBits)));
                default -> throw misplaced(field, "its labels and one value");
            }
        }
        if (labels == null || point.size() != 2) {
            throw new IOException("a series lacks its labels, or has not exactly one value");
        }
        samples.begin(labels);
        samples.add(point.get(0), point.get(1));
    }

    private static IOException misplaced(String field, String expected) {
        return new IOException("a series has '" + Texts.excerpt(field) + "' where " + expected + " should be");
    }

    private static Labels readLabels(JsonParser json) throws IOException {
        expect(json.currentToken(), JsonToken.START_OBJECT);
        List<String> namesAndValues = new ArrayList<>();
        for (String name = nextField(json); !name.isEmpty(); name = nextField(json)) {
            expect(json.currentToken(), JsonToken.VALUE_STRING);
            requireRoomForALabel(namesAndValues.size() / 2);
            namesAndValues.add(name);
            namesAndValues.add(json.getText());
        }
        return Labels.of(namesAndValues.toArray(new String[0]));
    }

    static void requireRoomForALabel(int labels) throws IOException {
        if (labels == MAX_LABELS) {
            throw new IOException("a series is over the limit of " + MAX_LABELS + " labels");
        }
    }

    private static void readPoint(JsonParser json, PointSink points) throws IOException {
        expect(json.currentToken(), JsonToken.START_ARRAY);
        json.nextToken();
        // A double holds epoch seconds to well under a millisecond, so rounding gives the exact time.
        long time = Math.round(json.getDoubleValue() * 1000);
        expect(json.nextToken(), JsonToken.VALUE_STRING);
        points.add(time, Double.doubleToLongBits(value(json.getText())));
        expect(json.nextToken(), JsonToken.END_ARRAY);
    }

    private static double value(String text) throws IOException {
        try {
            return NumberInput.parseDouble(text.endsWith("Inf") ? text + "inity" : text, true);
        } catch (NumberFormatException e) {
            throw new IOException("a sample's value, '" + Texts.excerpt(text) + "', is no number", e);
        }
    }
}
