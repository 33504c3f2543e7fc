package io.gpuaas.allocation.ledger.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.gpuaas.allocation.ledger.table.MeteredPeriod;
import io.gpuaas.model.store.Store;
import io.gpuaas.model.time.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The periods in which one source was metered and had no cards in a cluster. A day's file drops an empty part if
 * another source has cards then, so without this record the time would look unmetered.
 */
final class EmptyPeriods {
    /** The source of every write that names none, so it may be several sources. */
    static final String UNNAMED = "unnamed";

    private static final String PREFIX = ".empty-";
    private static final Pattern NAME = Pattern.compile("\\" + PREFIX + "(\\p{XDigit}+|" + UNNAMED + ")");
    private static final Pattern LINE = Pattern.compile("(-?\\d{1,15}) (-?\\d{1,15}) ([\\w%.-]+)");

    private final StoredFile file;
    private final String saved;
    private final SortedMap<String, List<Span>> byCluster = new TreeMap<>();

    /** A damaged line is skipped. At worst, reading that time then fails as incomplete. */
    EmptyPeriods(StoredFile file, Store.Reader reader) {
        this.file = file;
        this.saved = reader.read(file.name())
                .map(bytes -> new String(bytes, ISO_8859_1))
                .orElse("");
        saved.lines()
                .map(LINE::matcher)
                .filter(Matcher::matches)
                .forEach(line -> DayFileName.of(line.group(3))
                        .ifPresent(name -> byCluster
                                .computeIfAbsent(name.cluster(), it -> new ArrayList<>())
                                .add(new Span(Long.parseLong(line.group(1)), Long.parseLong(line.group(2))))));
    }

    static EmptyPeriods of(Store store, Store.Reader reader, String source) {
        return new EmptyPeriods(new StoredFile(store, PREFIX + source), reader);
    }

    static boolean isKeptIn(StoredFile file) {
        return NAME.matcher(file.baseName()).matches();
    }

    boolean isUnnamed() {
        return file.baseName().equals(PREFIX + UNNAMED);
    }

    List<Span> in(String cluster) {
        return byCluster.getOrDefault(cluster, List.of());
    }

    /** Records a part that the source has just produced. */
    void add(LedgerPart part) {
        if (part.period().kind() != MeteredPeriod.Kind.CARDS) {
            return;
        }
        List<Span> spans = new ArrayList<>();
        List<Span> revised = isUnnamed() ? List.of() : List.of(part.span());
        in(part.period().cluster()).forEach(span -> spans.addAll(span.without(revised)));
        if (part.isBlank()) {
            spans.add(part.span());
        }
        byCluster.put(part.period().cluster(), Span.joined(spans, 0));
    }

    void save(Store.Writer writer) {
        StringBuilder text = new StringBuilder();
        byCluster.forEach((cluster, spans) -> spans.forEach(span ->
                text.append(span.start() + " " + span.end() + " " + new DayFileName(span.firstDay(), cluster) + "\n")));
        if (!saved.contentEquals(text)) {
            writer.write(file.name(), text.toString().getBytes(ISO_8859_1));
        }
    }
}
