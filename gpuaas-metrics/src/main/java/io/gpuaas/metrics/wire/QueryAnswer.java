package io.gpuaas.metrics.wire;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.io.JsonEOFException;
import io.gpuaas.metrics.series.SeriesSink;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Window;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Streams the JSON responses of Prometheus's HTTP API. It rejects one that reports failure or may be partial. */
public final class QueryAnswer {
    /** A month of the largest fleets has some millions of pods. */
    private static final int MAX_VALUES = 20_000_000;

    private static final int MAX_WARNINGS = 10_000;
    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
            .disable(StreamReadFeature.AUTO_CLOSE_SOURCE)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(32)
                    .maxStringLength(4 << 20)
                    .build())
            .build();

    private static final int MAX_ERROR_BYTES = 16 << 10;

    private static final Window ALWAYS =
            Window.of(Instant.ofEpochMilli(Long.MIN_VALUE), Instant.ofEpochMilli(Long.MAX_VALUE));

    private interface DataReader {
        void read(JsonParser json) throws IOException;
    }

    private QueryAnswer() {}

    /** Reads the response to {@code label/NAME/values}. */
    public static Set<String> labelValues(InputStream in) throws IOException {
        Set<String> values = new TreeSet<>();
        readEnvelope(in, json -> values.addAll(strings(json, MAX_VALUES)));
        return values;
    }

    /**
     * Reads the response to a range selector or an export, and sends the sink the samples in the window. In JSON a
     * stale marker looks like any other NaN, so the caller must say what NaN means in its store.
     */
    public static void rawSamples(InputStream in, Window window, boolean nanIsStale, SeriesSink sink)
            throws IOException {
        SampleBuffer samples = new SampleBuffer(
                window, nanIsStale ? Double.doubleToLongBits(Double.NaN) : SampleBuffer.STALE_MARKER, sink);
        readEnvelope(in, json -> QueryResult.read(json, QueryResult::readRange, samples));
    }

    /** Reads the response to an instant query, and returns the labels of its series. */
    public static List<Labels> instantSeries(InputStream in) throws IOException {
        List<Labels> series = new ArrayList<>();
        SampleBuffer samples = new SampleBuffer(
                ALWAYS, SampleBuffer.STALE_MARKER, (labels, times, values, count) -> series.add(labels));
        readEnvelope(in, json -> QueryResult.read(json, QueryResult::readInstant, samples));
        return series;
    }

    /** Reads a saved response to an instant query, and sends the sink one sample per series. */
    public static void instantSamples(String answer, SeriesSink sink) throws IOException {
        SampleBuffer samples = new SampleBuffer(ALWAYS, SampleBuffer.STALE_MARKER, sink);
        try (JsonParser json = JSON.createParser(answer)) {
            // The file may hold several responses, one after another.
            while (json.nextToken() != null) {
                readEnvelope(json, data -> QueryResult.read(data, QueryResult::readInstant, samples));
            }
        } catch (JsonProcessingException e) {
            throw notJson(e);
        }
    }

    /** Returns one text field of the response from a {@code status} endpoint, or "". */
    public static String field(InputStream in, String name) throws IOException {
        StringBuilder text = new StringBuilder();
        readEnvelope(in, json -> text.append(textOf(name, json)));
        return text.toString();
    }

    /** Returns the message in the body of a failed request, or the whole body if it is not Prometheus's. */
    public static String errorIn(String body) {
        try (JsonParser json = JSON.createParser(body)) {
            json.nextToken();
            String error = textOf("error", json);
            return error.isEmpty() ? body : error;
        } catch (IOException e) {
            return body;
        }
    }

    private static String textOf(String wanted, JsonParser json) throws IOException {
        expect(json.currentToken(), JsonToken.START_OBJECT);
        String text = "";
        for (String field = nextField(json); !field.isEmpty(); field = nextField(json)) {
            if (field.equals(wanted) && json.currentToken() == JsonToken.VALUE_STRING) {
                text = json.getText();
            } else if (field.equals(wanted) && json.currentToken() == JsonToken.START_OBJECT) {
                // Google's errors are objects.
                text = textOf("message", json);
            }
            json.skipChildren();
        }
        return text;
    }

    private static void readEnvelope(InputStream in, DataReader data) throws IOException {
        try (JsonParser json = JSON.createParser(in)) {
            json.nextToken();
            readEnvelope(json, data);
            requireEnd(json, in);
        } catch (JsonProcessingException e) {
            throw notJson(e);
        }
    }

    /** When VictoriaMetrics fails part-way, it closes the JSON early and appends the error as text. */
    private static void requireEnd(JsonParser json, InputStream in) throws IOException {
        ByteArrayOutputStream rest = new ByteArrayOutputStream();
        json.releaseBuffered(rest);
        rest.writeBytes(in.readNBytes(MAX_ERROR_BYTES));
        String trailer = rest.toString(StandardCharsets.UTF_8);
        if (!trailer.isBlank()) {
            throw new ReportedFailure("the answer may be partial, as an error follows it", trailer);
        }
    }

    private static IOException notJson(JsonProcessingException failure) {
        return new IOException(
                failure instanceof JsonEOFException
                        ? "the answer was cut short"
                        : "the answer is cut short or is not JSON: " + Texts.excerpt(failure.getOriginalMessage()),
                failure);
    }

    private static void readEnvelope(JsonParser json, DataReader data) throws IOException {
        String status = "";
        String error = "";
        boolean hasData = false;
        List<String> warnings = new ArrayList<>();
        expect(json.currentToken(), JsonToken.START_OBJECT);
        for (String field = nextField(json); !field.isEmpty(); field = nextField(json)) {
            switch (field) {
                case "status" -> status = json.getText();
                case "error" -> error = json.getText();
                case "warnings" -> warnings.addAll(strings(json, MAX_WARNINGS));
                case "isPartial" -> {
                    if (json.currentToken() == JsonToken.VALUE_TRUE) {
                        warnings.add("isPartial is true");
                    }
                }
                case "data" -> {
                    data.read(json);
                    hasData = true;
                }
                default -> {}
            }
            json.skipChildren();
        }
        if (!status.equals("success")) {
            throw new ReportedFailure("the answer is no success", status + " " + error);
        }
        if (!warnings.isEmpty()) {
            throw new ReportedFailure("the answer may be partial, as it warns", String.join("; ", warnings));
        }
        if (!hasData) {
            throw new IOException("the answer holds no data");
        }
    }

    private static List<String> strings(JsonParser json, int limit) throws IOException {
        List<String> strings = new ArrayList<>();
        if (json.currentToken() != JsonToken.VALUE_NULL) {
            expect(json.currentToken(), JsonToken.START_ARRAY);
            while (json.nextToken() != JsonToken.END_ARRAY) {
                expect(json.currentToken(), JsonToken.VALUE_STRING);
                if (strings.size() == limit) {
                    throw new IOException("a list is over the limit of " + limit + " texts");
                }
                strings.add(json.getText());
            }
        }
        return strings;
    }

    /** Moves to the next field's value and returns its name, or returns "" at the end of the object. */
    static String nextField(JsonParser json) throws IOException {
        String name = json.nextFieldName();
        if (name == null) {
            return "";
        }
        if (name.isEmpty()) {
            throw new IOException("the answer has a field with no name");
        }
        json.nextToken();
        return name;
    }

    static void expect(JsonToken found, JsonToken expected) throws IOException {
        if (found != expected) {
            throw new IOException(found == null ? "the answer is empty" : "the answer is not in Prometheus's format");
        }
    }
}
