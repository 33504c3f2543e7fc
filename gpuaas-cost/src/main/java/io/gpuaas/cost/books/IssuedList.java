package io.gpuaas.cost.books;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.store.Store;
import io.gpuaas.model.text.Texts;
import java.util.Collection;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The digest and id of each statement that a folder has held, a line each. A correction names the file before it, so
 * only this can show that the last one is gone.
 */
final class IssuedList {
    private static final String NAME = ".issued";
    private static final Pattern LINE = Pattern.compile("(\\p{XDigit}{64}) +(statement-\\S+)");

    private final Store store;
    private final String file;
    private final SortedMap<String, String> digests = new TreeMap<>();

    /** It is empty in a new folder, and in one of a release that kept no list. */
    IssuedList(Store store, Store.Reader reader) {
        this.store = store;
        this.file = store.locate(NAME);
        String text = reader.read(NAME).map(bytes -> new String(bytes, UTF_8)).orElse("");
        text.lines().map(String::strip).filter(line -> !line.isEmpty()).forEach(line -> {
            Matcher fields = LINE.matcher(line);
            if (!fields.matches()) {
                throw new BadInputException(file + ": '" + Texts.excerpt(line)
                        + "' is no digest and id of a statement. Restore the file from a copy.");
            }
            digests.put(fields.group(2), fields.group(1));
        });
    }

    void requireAllAmong(Collection<String> ids) {
        List<String> missing = digests.keySet().stream()
                .filter(id -> !ids.contains(id))
                .map(id -> Texts.excerpt(id) + ".json")
                .toList();
        if (!missing.isEmpty()) {
            throw new BadInputException(store + " lacks " + Texts.some(missing)
                    + ", which it has issued, so that would be billed again. Restore each. If one was never sent to anyone, remove its line from "
                    + file + ".");
        }
    }

    boolean contradicts(ClosedStatement statement) {
        return !digests.getOrDefault(statement.id(), statement.sha256()).equals(statement.sha256());
    }

    /** Adds the statements that are not listed yet. */
    void add(Store.Writer writer, Collection<String> ids, Function<String, ClosedStatement> reader) {
        if (digests.keySet().containsAll(ids)) {
            return;
        }
        ids.forEach(id -> digests.computeIfAbsent(id, it -> reader.apply(it).sha256()));
        StringBuilder text = new StringBuilder();
        digests.forEach((id, digest) -> text.append(digest + " " + id + "\n"));
        writer.write(NAME, text.toString().getBytes(UTF_8));
    }
}
