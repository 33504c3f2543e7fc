package io.gpuaas.cost.pipeline.traces;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.io.SmallFiles;
import io.gpuaas.model.text.Texts;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.IORunnable;

/** Streams files of OTLP JSON: one document, or one on each line. Prompts and other attributes are skipped unread. */
public final class OtlpReader {
    private static final long MAX_BYTES = 2L << 30;
    private static final int MAX_SPANS = 1_000_000;
    private static final int MAX_DEPTH = 64;
    private static final int MAX_TEXT_CHARS = 4096;
    private static final String TOO_MUCH = ", which is the limit. Take a shorter time, or a sample of the traces";
    private static final Pattern WHOLE_NUMBER = Pattern.compile("-?\\d+");

    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(MAX_DEPTH)
                    .maxStringLength(MAX_TEXT_CHARS)
                    .maxDocumentLength(MAX_BYTES)
                    .build())
            .build();

    /** A span's fields while it is parsed. Protobuf's JSON omits those that are zero or empty. */
    private static final class ParsedSpan {
        String trace = "";
        long id;
        long parent;
        long start;
        long end;
        String name = "";
        double queued = Double.NaN;
        boolean failed;
    }

    private final JsonParser json;
    private final Traces traces;
    private int spans;

    private OtlpReader(JsonParser json, Traces traces, int spansBefore) {
        this.json = json;
        this.traces = traces;
        this.spans = spansBefore;
    }

    public static Traces read(List<StageSpans> stages, List<Path> files) {
        Traces traces = new Traces(stages);
        long bytes = 0;
        int spans = 0;
        for (Path file : files) {
            try {
                requireRoom(file, bytes + Files.size(file));
                try (InputStream in = Files.newInputStream(file);
                        JsonParser json = JSON.createParser(
                                file.toString().toLowerCase(Locale.ROOT).endsWith(".gz")
                                        ? new GZIPInputStream(in)
                                        : in)) {
                    spans = new OtlpReader(json, traces, spans).readFile(file);
                    bytes += Math.max(
                            json.currentLocation().getByteOffset(),
                            json.currentLocation().getCharOffset());
                }
                requireRoom(file, bytes);
            } catch (IOException e) {
                throw SmallFiles.unreadable(file, e);
            }
        }
        return traces;
    }

    private static void requireRoom(Path file, long bytes) {
        if (bytes > MAX_BYTES) {
            throw new BadInputException(file + ": the traces come to over 2 GiB" + TOO_MUCH);
        }
    }

    private int readFile(Path file) throws IOException {
        try {
            while (json.nextToken() != null) {
                readDocument();
            }
            return spans;
        } catch (StreamConstraintsException e) {
            throw refusal(
                    file,
                    "it is beyond a limit: 2 GiB unpacked, " + MAX_DEPTH + " levels of nesting, or " + MAX_TEXT_CHARS
                            + " characters in a name",
                    e);
        } catch (JsonEOFException e) {
            throw refusal(
                    file, "it ends within a document. If the collector is still writing, leave the last line out", e);
        } catch (JsonProcessingException e) {
            throw refusal(file, "it is no JSON: " + Texts.excerpt(String.valueOf(e.getOriginalMessage())), e);
        } catch (BadInputException e) {
            throw refusal(file, String.valueOf(e.getMessage()), e);
        }
    }

    private BadInputException refusal(Path file, String problem, Exception cause) {
        return new BadInputException(file + ", line " + json.currentLocation().getLineNr() + ": " + problem, cause);
    }

    private void readDocument() throws IOException {
        Set<Boolean> areSpans = new HashSet<>();
        fields("a document", name -> {
            areSpans.add(name.equals("resourceSpans"));
            if (name.equals("resourceSpans")) {
                items(name, this::readResource);
            }
        });
        if (areSpans.equals(Set.of(false))) {
            throw new BadInputException(
                    "it has no resourceSpans. Export traces as OTLP JSON, as the collector's file exporter does");
        }
    }

    /** The resource may come after its spans, so they are buffered until the end. */
    private void readResource() throws IOException {
        List<ParsedSpan> parsed = new ArrayList<>();
        IORunnable readSpans = () -> items("spans", () -> parsed.add(readSpan()));
        StringBuilder service = new StringBuilder();
        fields("an item of resourceSpans", name -> {
            switch (name) {
                case "resource" ->
                    field(name, "attributes", () -> attribute("service.name").ifPresent(service::append));
                case "scopeSpans" -> items(name, () -> field("an item of scopeSpans", "spans", readSpans));
                default -> refuseMisspelt(name, "scopeSpans");
            }
        });
        for (ParsedSpan it : parsed) {
            TraceSpan span = new TraceSpan(
                    it.id, it.parent, it.start, it.end, TraceSpan.NO_STAGE, it.name, it.queued, it.failed);
            traces.add(it.trace, service.toString(), span);
        }
    }

    private ParsedSpan readSpan() throws IOException {
        if (++spans > MAX_SPANS) {
            throw new BadInputException("there are over a million spans" + TOO_MUCH);
        }
        ParsedSpan span = new ParsedSpan();
        fields("a span", name -> {
            switch (name) {
                case "traceId" -> span.trace = hex(name, 32).toLowerCase(Locale.ROOT);
                case "spanId" -> span.id = HexFormat.fromHexDigitsToLong(hex(name, 16));
                case "parentSpanId" -> span.parent = HexFormat.fromHexDigitsToLong(hex(name, 16));
                case "name" -> span.name = text(name);
                case "startTimeUnixNano" -> span.start = nanos(name);
                case "endTimeUnixNano" -> span.end = nanos(name);
                case "attributes" ->
                    span.queued = attribute(SpanNames.TIME_IN_QUEUE)
                            .map(OtlpReader::queueNanos)
                            .orElse(Double.NaN);
                case "status" ->
                    field(
                            name,
                            "code",
                            () -> span.failed = Set.of("2", "STATUS_CODE_ERROR").contains(text("code")));
                default -> refuseMisspelt(name, "parentSpanId", "startTimeUnixNano", "endTimeUnixNano");
            }
        });
        if (span.id == 0 || span.trace.chars().allMatch(it -> it == '0')) {
            throw new BadInputException("a span lacks its traceId or spanId");
        }
        return span;
    }

    /** OTLP tells readers to ignore unknown fields, but ignoring these misspellings would lose spans or their links. */
    private static void refuseMisspelt(String name, String... proper) {
        for (String it : proper) {
            if (it.equalsIgnoreCase(name.replace("_", ""))) {
                throw new BadInputException("OTLP JSON spells " + Texts.excerpt(name) + " as " + it);
            }
        }
    }

    /** Reads a list of attributes for the value of one. */
    private Optional<String> attribute(String wanted) throws IOException {
        List<String> found = new ArrayList<>(1);
        items("attributes", () -> {
            Map<String, String> pair = new HashMap<>(4);
            fields("an attribute", name -> {
                if (name.equals("key")) {
                    pair.put(name, text(name));
                } else if (name.equals("value")
                        && pair.getOrDefault("key", wanted).equals(wanted)) {
                    // A value that precedes its key could be a huge prompt. The wanted span attribute is a number, so
                    // strings are skipped.
                    boolean mayBeLong = !pair.containsKey("key") && wanted.equals(SpanNames.TIME_IN_QUEUE);
                    fields(name, type -> {
                        if (json.currentToken().isScalarValue()
                                && !(mayBeLong && type.matches("(string|bytes)Value"))) {
                            pair.put(name, json.getText());
                        }
                    });
                }
            });
            if (wanted.equals(pair.get("key")) && pair.containsKey("value")) {
                found.add(pair.get("value"));
            }
        });
        return found.stream().findFirst();
    }

    private static double queueNanos(String seconds) {
        // Protobuf's JSON spells these doubles as words. Infinity exceeds any span, so the request is left out as
        // impossible.
        if (Set.of("NaN", "Infinity", "-Infinity").contains(seconds)) {
            return Double.POSITIVE_INFINITY;
        }
        try {
            double nanos = new BigDecimal(seconds).doubleValue() * 1e9;
            if (Math.abs(nanos) > (double) Long.MAX_VALUE) {
                throw new NumberFormatException("longer than any span");
            }
            return nanos;
        } catch (NumberFormatException e) {
            throw new BadInputException(
                    SpanNames.TIME_IN_QUEUE + " is '" + Texts.excerpt(seconds) + "', which is no number of seconds", e);
        }
    }

    private String hex(String name, int digits) throws IOException {
        String text = text(name);
        if (!text.isEmpty() && (text.length() != digits || !text.chars().allMatch(HexFormat::isHexDigit))) {
            throw new BadInputException(name + " is '" + Texts.excerpt(text) + "', and OTLP JSON has " + digits
                    + " hex digits there, not base64");
        }
        return text;
    }

    /** Returns 0, as if missing, for a time that overflows a long. {@link Traces} checks the others. */
    private long nanos(String name) throws IOException {
        String text = text(name);
        if (!WHOLE_NUMBER.matcher(text).matches()) {
            throw new BadInputException(
                    name + " is '" + Texts.excerpt(text) + "', which is no whole number of nanoseconds since 1970");
        }
        try {
            return Long.parseLong(text);
        } catch (NumberFormatException e) {
            return 0;
        }
    }

    private String text(String name) throws IOException {
        if (!json.currentToken().isScalarValue()) {
            throw new BadInputException(name + " must be a single value");
        }
        return json.getText();
    }

    private void field(String what, String wanted, IORunnable reader) throws IOException {
        fields(what, name -> {
            if (name.equals(wanted)) {
                reader.run();
            }
        });
    }

    /** Passes each non-null field to the reader, and skips whatever the reader does not consume. */
    private void fields(String what, IOConsumer<String> reader) throws IOException {
        if (!json.isExpectedStartObjectToken()) {
            throw new BadInputException(what + " must be an object in OTLP JSON");
        }
        for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
            if (json.nextToken() != JsonToken.VALUE_NULL) {
                reader.accept(name);
                json.skipChildren();
            }
        }
    }

    private void items(String what, IORunnable reader) throws IOException {
        if (!json.isExpectedStartArrayToken()) {
            throw new BadInputException(what + " must be a list in OTLP JSON");
        }
        while (json.nextToken() != JsonToken.END_ARRAY) {
            reader.run();
        }
    }
}
