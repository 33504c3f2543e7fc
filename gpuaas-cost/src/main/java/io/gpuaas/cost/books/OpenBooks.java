package io.gpuaas.cost.books;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuaas.cost.output.IssuedList;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.io.SmallFiles;
import io.gpuaas.model.store.Store;
import io.gpuaas.model.time.Window;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Currency;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The statements of a store, as one reader or writer sees them. */
final class OpenBooks {
    private static final Pattern NAME = Pattern.compile("(statement-[\\d_TZ.-]+?)(?:\\.correction-(\\d{1,6}))?\\.json");

    private final Store store;
    private final Store.Reader reader;
    private final IssuedList issued;

    /** By the id of each period's first statement, how many statements the period has. */
    private final SortedMap<String, Integer> counts = new TreeMap<>();

    private final Set<String> ids = new TreeSet<>();

    /** The list is read before the names and written after a statement, so a concurrent close cannot look like a missing file. */
    OpenBooks(Store store, Store.Reader reader) {
        this.store = store;
        this.reader = reader;
        this.issued = new IssuedList(store, reader, ".issued");
        reader.names().stream().map(NAME::matcher).filter(Matcher::matches).forEach(name -> {
            ids.add(name.group().replaceFirst("\\.json$", ""));
            counts.merge(name.group(1), name.group(2) == null ? 1 : Integer.parseInt(name.group(2)) + 1, Math::max);
        });
        issued.requireAllAmong(ids);
    }

    ClosedStatement statement(String id) {
        String place = store.locate(id + ".json");
        ClosedStatement statement = ClosedFile.parse(
                place,
                reader.read(id + ".json").orElseThrow(() -> new BadInputException(place + ": there is no such file")));
        if (!statement.id().equals(id) || issued.contradicts(id, statement.sha256())) {
            throw ofOtherBooks(id);
        }
        return statement;
    }

    /** A file of invoices is named after its period's statement. */
    boolean hasInvoices(Window period) {
        String name =
                "invoices-\\d+" + Pattern.quote(ClosedFile.idOf(period, 0).substring("statement".length()) + ".json");
        return reader.names().stream().anyMatch(it -> it.matches(name));
    }

    boolean has(String id) {
        return ids.contains(id);
    }

    private BadInputException ofOtherBooks(String id) {
        return new BadInputException(
                store.locate(id + ".json") + ": it belongs to other books. Restore the file that was there.");
    }

    /** The period's issued statement, and then its corrections. */
    List<ClosedStatement> chain(Window period) {
        List<ClosedStatement> chain = new ArrayList<>();
        for (int number = 0; number < counts.getOrDefault(ClosedFile.idOf(period, 0), 0); number++) {
            ClosedStatement next = statement(ClosedFile.idOf(period, number));
            if (number > 0 && !next.follows(chain.get(number - 1))) {
                throw ofOtherBooks(next.id());
            }
            if (!next.window().zone().equals(period.zone().normalized())) {
                throw new BadInputException(next.id() + " was closed for " + next.window() + ". Give that zone.");
            }
            chain.add(next);
        }
        return List.copyOf(chain);
    }

    private Stream<ClosedStatement> firstStatements() {
        return counts.keySet().stream().map(this::statement);
    }

    List<Window> periods() {
        return firstStatements()
                .map(ClosedStatement::window)
                .sorted(Comparator.comparing(Window::start))
                .toList();
    }

    /** The latest statement or correction of the last closed period that begins before this one. */
    Optional<ClosedStatement> latestBefore(Window period) {
        return periods().stream()
                .filter(it -> it.start().isBefore(period.start()))
                .reduce((earlier, later) -> later)
                .flatMap(last -> chain(last).stream().reduce((earlier, later) -> later));
    }

    void requireOpen(Window period, Currency currency) {
        firstStatements().forEach(other -> {
            other.window().overlap(period).ifPresent(both -> {
                throw new BadInputException(
                        other.id() + " has closed " + both + " already, which would be billed twice");
            });
            // Months in two zones would leave hours between them that nobody is billed for.
            if (!other.window().zone().equals(period.zone().normalized())
                    || !other.total().currency().equals(currency)) {
                throw new BadInputException(other.id() + " was closed for " + other.window() + " in "
                        + other.total().currency()
                        + ". Give that zone and currency, or begin other books in another folder or schema.");
            }
        });
    }

    ClosedStatement add(ClosedStatement statement, Store.Writer writer) {
        byte[] bytes = statement.toJson().getBytes(UTF_8);
        SmallFiles.requireSmall(store.locate(statement.id() + ".json"), bytes.length, ClosedFile.MAX_MEBIBYTES);
        writer.write(statement.id() + ".json", bytes);
        ids.add(statement.id());
        return statement;
    }

    /** Reads each statement that is not listed yet, so that one which cannot be read stops the commit. */
    void listAndCommit(Store.Writer writer) {
        issued.add(writer, ids, id -> statement(id).sha256());
        writer.commit();
    }
}
