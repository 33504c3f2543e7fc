package io.gpuaas.cost.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.store.Store;
import io.gpuaas.model.text.Texts;
import java.util.Collection;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The digest and id of each file that books have held, a line each. Only this can show that the last one is gone. */
public final class IssuedList {
    private static final Pattern LINE = Pattern.compile("(\\p{XDigit}{64}) +(\\S+)");

    private final Store store;
    private final String name;
    private final SortedMap<String, String> digests = new TreeMap<>();

    /** It is empty in a new folder, and in one of a release that kept no list. */
    public IssuedList(Store store, Store.Reader reader, String name) {
        this.store = store;
        this.name = name;
        String text = reader.read(name).map(bytes -> new String(bytes, UTF_8)).orElse("");
        text.lines().map(String::strip).filter(line -> !line.isEmpty()).forEach(line -> {
            Matcher fields = LINE.matcher(line);
            if (!fields.matches()) {
                throw new BadInputException(store.locate(name) + ": '" + Texts.excerpt(line)
                        + "' is no digest and id of a statement. Restore the file from a copy.");
            }
            digests.put(fields.group(2), fields.group(1));
        });
    }

    public void requireAllAmong(Collection<String> ids) {
        List<String> missing = digests.keySet().stream()
                .filter(id -> !ids.contains(id))
                .map(id -> Texts.excerpt(id) + ".json")
                .toList();
        if (!missing.isEmpty()) {
            throw new BadInputException(store + " lacks " + Texts.some(missing)
                    + ", which it has issued, so that would be billed again. Restore each. If one was never sent to anyone, remove its line from "
                    + store.locate(name) + ".");
        }
    }

    public boolean contradicts(String id, String sha256) {
        return !digests.getOrDefault(id, sha256).equals(sha256);
    }

    /** Adds the files that are not listed yet. */
    public void add(Store.Writer writer, Collection<String> ids, UnaryOperator<String> digestOf) {
        if (digests.keySet().containsAll(ids)) {
            return;
        }
        ids.forEach(id -> digests.computeIfAbsent(id, digestOf));
        StringBuilder text = new StringBuilder();
        digests.forEach((id, digest) -> text.append(digest + " " + id + "\n"));
        writer.write(name, text.toString().getBytes(UTF_8));
    }
}
