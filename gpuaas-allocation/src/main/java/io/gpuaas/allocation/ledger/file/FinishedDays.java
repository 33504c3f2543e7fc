package io.gpuaas.allocation.ledger.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuaas.model.store.Store;
import io.gpuaas.model.time.Span;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A log of the days that one source has written to a store as final. The ledger files cannot show this, because
 * another source may have written the same day's file. An entry is valid only while its files are unchanged. A lost or
 * truncated entry only causes its day to be metered again.
 */
final class FinishedDays {
    private static final Pattern LINE =
            Pattern.compile("\\p{XDigit}{32} -?\\d{1,18} -?\\d{1,18}( [\\w%.-]+\\.ledger)+");

    /** A span within one day, and the names of the files that cover it. */
    record FinishedDay(Span span, List<String> names) {}

    /** A digest of the source's name, which may contain a credential. */
    final String source;

    private final String file;

    FinishedDays(String source) {
        this.source = hex(sha256(source));
        this.file = ".metered-" + this.source;
    }

    boolean exist(Store.Reader reader) {
        return reader.read(file).isPresent();
    }

    /** The entries in the window whose files are unchanged, in order. */
    List<FinishedDay> within(Store.Reader reader, Span window) {
        Map<Long, FinishedDay> days = new TreeMap<>();
        for (Map.Entry<String, FinishedDay> line : lines(reader).entrySet()) {
            FinishedDay finishedDay = line.getValue();
            if (finishedDay.span().overlaps(window)
                    && lineOf(finishedDay, reader).equals(line.getKey())) {
                days.put(finishedDay.span().firstDay(), finishedDay);
            }
        }
        return List.copyOf(days.values());
    }

    /** All entries whose files still exist, even if another source has added to them since. */
    List<FinishedDay> all(Store.Reader reader) {
        return List.copyOf(lines(reader).values());
    }

    private Map<String, FinishedDay> lines(Store.Reader reader) {
        Map<String, FinishedDay> lines = new LinkedHashMap<>();
        Set<String> names = reader.names();
        for (String line : text(reader).lines().toList()) {
            List<String> words = List.of(line.split(" ", -1));
            if (LINE.matcher(line).matches() && words.stream().skip(3).allMatch(names::contains)) {
                Span span = new Span(Long.parseLong(words.get(1)), Long.parseLong(words.get(2)));
                lines.put(line, new FinishedDay(span, words.subList(3, words.size())));
            }
        }
        return lines;
    }

    private String text(Store.Reader reader) {
        return reader.read(file).map(bytes -> new String(bytes, ISO_8859_1)).orElse("");
    }

    void add(Store.Writer writer, List<FinishedDay> days) {
        if (!days.isEmpty()) {
            // Two replicas may finish the same day.
            Set<String> lines = text(writer).lines().collect(Collectors.toCollection(LinkedHashSet::new));
            days.stream().map(day -> lineOf(day, writer)).forEach(line -> {
                lines.remove(line);
                lines.add(line);
            });
            writer.write(file, String.join("\n", lines).getBytes(ISO_8859_1));
        }
    }

    void clear(Store.Writer writer) {
        writer.delete(file);
    }

    private String lineOf(FinishedDay finishedDay, Store.Reader reader) {
        String text = finishedDay.span().start() + " " + finishedDay.span().end() + " "
                + String.join(" ", finishedDay.names());
        MessageDigest digest = sha256(text);
        for (String name : finishedDay.names()) {
            reader.read(name).ifPresent(digest::update);
        }
        return hex(digest) + " " + text;
    }

    private static MessageDigest sha256(String text) {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            digest.update(text.getBytes(UTF_8));
            return digest;
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every Java has SHA-256", e);
        }
    }

    private static String hex(MessageDigest digest) {
        return HexFormat.of().formatHex(digest.digest(), 0, 16);
    }
}
