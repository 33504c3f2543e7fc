package io.gpuaas.adapter.prometheus;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.ProtocolException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The status and header fields of an HTTP/1 answer. Names are in lower case, and repeated fields are joined. */
record AnswerHead(int status, Map<String, String> fields) {
    private static final Pattern STATUS_LINE = Pattern.compile("(?s)HTTP/1\\.\\d ([1-9]\\d\\d)( .*)?");
    private static final int LONGEST_LINE = 16 << 10;
    private static final int MOST_LINES = 256;

    /** Reads up to the body, past any interim answer such as 100 Continue. */
    static AnswerHead read(InputStream in) throws IOException {
        int status = 0;
        Map<String, String> fields = new HashMap<>();
        for (int lines = 0; lines < MOST_LINES; lines++) {
            String line = line(in);
            int colon = line.indexOf(':');
            if (status == 0) {
                Matcher first = STATUS_LINE.matcher(line);
                if (!first.matches()) {
                    throw new ProtocolException("it speaks another protocol");
                }
                status = Integer.parseInt(first.group(1));
            } else if (line.isEmpty() && status >= 200) {
                return new AnswerHead(status, fields);
            } else if (line.isEmpty()) {
                status = 0;
                fields.clear();
            } else if (colon > 0) {
                fields.merge(
                        line.substring(0, colon).toLowerCase(Locale.ROOT),
                        line.substring(colon + 1).strip(),
                        (one, other) -> one.equals(other) ? one : one + ", " + other);
            }
        }
        throw new ProtocolException("its header has over " + MOST_LINES + " lines");
    }

    static String line(InputStream in) throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next = in.read(); next != '\n'; next = in.read()) {
            if (next < 0) {
                throw new EOFException("the connection was cut");
            }
            if (line.append((char) next).length() > LONGEST_LINE) {
                throw new ProtocolException("a line of its header or framing is over " + LONGEST_LINE + " bytes");
            }
        }
        return line.toString().stripTrailing();
    }

    Optional<String> field(String name) {
        return Optional.ofNullable(fields.get(name.toLowerCase(Locale.ROOT)));
    }
}
