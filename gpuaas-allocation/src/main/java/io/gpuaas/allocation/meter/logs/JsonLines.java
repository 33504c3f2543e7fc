package io.gpuaas.allocation.meter.logs;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.async.ByteArrayFeeder;
import io.gpuaas.metrics.dialect.UsageFormat.Field;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Reads one JSON value per line. One parser handles many lines, and a new one starts after each invalid line. */
final class JsonLines {
    private static final String NOT_JSON = "it is not valid JSON";

    /** The start of an object or an array of objects, the end of one, or the NUL bytes that a crash leaves in a file. */
    private static final Pattern PART_OF_JSON =
            Pattern.compile("^(\\[\\s*)?\\{\\s*(\"|$)|^[^{]*\":[^{]*[}\\]]\\s*$|\\x00");

    private final JsonRecords records;
    private final LogFindings findings;

    /** Finds a token count in a line, even if it is quoted inside another program's message. */
    private final Pattern countKey;

    /** Small enough to stay in the processor's cache, unless a line is longer. */
    private byte[] block = new byte[1 << 16];

    private long linesBefore;

    JsonLines(LogFields fields, JsonRecords records, LogFindings findings) {
        this.records = records;
        this.findings = findings;
        this.countKey = Pattern.compile(
                fields.namesWhere(Field::isCount).stream()
                        .map(name -> Pattern.quote(name.substring(name.lastIndexOf('.') + 1)))
                        .distinct()
                        .collect(Collectors.joining("|", "\\b(", ")[\\\\\"' ]{0,4}[:=]")),
                Pattern.CASE_INSENSITIVE);
    }

    void read(InputStream in) throws IOException {
        int size = in.readNBytes(block, 0, block.length);
        while (size > 0) {
            int end = size;
            while (size == block.length && end > 0 && block[end - 1] != '\n') {
                end--;
            }
            if (end == 0 && block.length == JsonRecords.MAX_LINE_BYTES) {
                throw new IOException("line " + (linesBefore + 1) + " is over the limit of 4 MiB");
            }
            block = end == 0 ? Arrays.copyOf(block, 2 * block.length) : block;
            for (int from = 0; from < end; ) {
                from = readLines(from, end);
            }
            System.arraycopy(block, end, block, 0, size - end);
            size = size - end + in.readNBytes(block, size - end, block.length - (size - end));
        }
    }

    /** Returns where to continue: the end, or the line after an invalid one. */
    private int readLines(int from, int end) throws IOException {
        int valueStart = from;
        boolean isInValue = false;
        try (JsonParser parser = JsonRecords.FACTORY.createParser(block, from, end - from)) {
            while (parser.nextToken() != null) {
                isInValue = true;
                records.readValue(parser, linesBefore);
                isInValue = false;
                valueStart = from + (int) parser.currentLocation().getByteOffset();
            }
            linesBefore += parser.currentLocation().getLineNr() - 1;
            return end;
        } catch (JsonProcessingException e) {
            while (valueStart < end && block[valueStart] > 0 && block[valueStart] <= ' ') {
                valueStart++;
            }
            int next = from;
            for (; next < end && (next <= valueStart || block[next - 1] != '\n'); next++) {
                linesBefore += block[next] == '\n' && next < valueStart ? 1 : 0;
            }
            linesBefore++;
            reportInvalid(new String(block, valueStart, next - valueStart, UTF_8), isInValue && records.gaveRecords());
            return next;
        }
    }

    private void reportInvalid(String line, boolean isExport) throws IOException {
        if (isExport) {
            findings.damaged(linesBefore, 0, NOT_JSON);
        } else if (!line.endsWith("\n") && isUnfinished(line)) {
            findings.unfinished(linesBefore);
        } else if (PART_OF_JSON.matcher(line).find() || countKey.matcher(line).find()) {
            findings.damaged(linesBefore, 0, NOT_JSON);
        } else {
            findings.skipped(linesBefore, NOT_JSON);
        }
    }

    /** Whether the line is the valid beginning of an object. */
    private static boolean isUnfinished(String line) throws IOException {
        try (JsonParser parser = JsonRecords.FACTORY.createNonBlockingByteArrayParser()) {
            byte[] bytes = line.getBytes(UTF_8);
            ((ByteArrayFeeder) parser.getNonBlockingInputFeeder()).feedInput(bytes, 0, bytes.length);
            JsonToken token = parser.nextToken();
            boolean isObject = token == JsonToken.START_OBJECT;
            while (token != null && token != JsonToken.NOT_AVAILABLE) {
                token = parser.nextToken();
            }
            return isObject;
        } catch (JsonProcessingException e) {
            return false;
        }
    }
}
