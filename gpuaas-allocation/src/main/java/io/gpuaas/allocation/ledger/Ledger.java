package io.gpuaas.allocation.ledger;

import io.gpuaas.allocation.ledger.Dimension.Condition;
import io.gpuaas.allocation.store.Books;
import io.gpuaas.allocation.store.Seat;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.internal.Texts;
import io.gpuaas.model.time.Window;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Who held which card and when, and how hard it worked. Every bill and ratio is a view of a ledger, so no two can
 * disagree. Narrowing one copies nothing.
 *
 * <p>The dimensions are {@code card}, {@code node}, {@code cluster}, {@code model}, {@code profile}, {@code hour},
 * {@code day}, {@code month}, and any label of the owner: {@code namespace}, {@code pod}, {@code queue}, {@code team}
 * and so on. {@code label:model} reaches a label that has the name of a built-in dimension.
 *
 * <p>GPU time is exact at any cut. Activity is kept in 15-minute cells, and a cut inside one shares it in proportion.
 */
public final class Ledger {
    private final Books books;
    private final Window window;
    private final List<Finding> findings;
    private final List<Condition> conditions;

    private Ledger(Books books, Window window, List<Finding> findings, List<Condition> conditions) {
        this.books = books;
        this.window = window;
        this.findings = findings;
        this.conditions = conditions;
    }

    /** For gpuaas's own sources, and not API. Get a ledger from a meter or a fixture. */
    public static Ledger of(Books books, Window window, List<Finding> findings) {
        return new Ledger(books, window, List.copyOf(findings), List.of());
    }

    public Window window() {
        return window;
    }

    /** The doubts about all that was metered, which narrowing does not narrow, and any filter that matched nothing. */
    public List<Finding> findings() {
        List<Finding> all = new ArrayList<>(findings);
        for (Condition condition : conditions) {
            Set<String> known = new Scan(books, window, conditions, List.of(), List.of()).values(condition.dimension());
            condition.values().stream()
                    .filter(value -> value != null && !known.contains(value))
                    .sorted()
                    .forEach(value -> all.add(Finding.of(
                            Finding.Code.NO_MATCH,
                            "Nothing in " + window + " has " + condition.name() + "=" + value + ".",
                            known.isEmpty()
                                    ? "The names are: " + String.join(", ", dimensions()) + "."
                                    : "The values are: " + Texts.some(known) + ".")));
        }
        return List.copyOf(all);
    }

    /** Whether a gap was still open when this was metered, so that metering again may give other figures. */
    public boolean isProvisional() {
        return findings.stream().anyMatch(finding -> finding.code() == Finding.Code.PROVISIONAL);
    }

    /** Whether this ledger was narrowed to some holders, so that it no longer accounts for all of its cards' time. */
    public boolean isOfSomeHolders() {
        return conditions.stream().anyMatch(condition -> condition.dimension().picksHolders());
    }

    /** The built-in dimensions, and every label that an owner has. */
    public SortedSet<String> dimensions() {
        SortedSet<String> names = new TreeSet<>(Dimension.BUILT_IN);
        for (String label : books.owners().labelNames()) {
            names.add(Dimension.BUILT_IN.contains(label) ? Dimension.LABEL_PREFIX + label : label);
        }
        return Collections.unmodifiableSortedSet(names);
    }

    /** Keeps what has one of these values for the dimension. The empty string keeps what has none. */
    public Ledger where(String dimension, String... values) {
        Dimension resolved = Dimension.named(dimension, books);
        Set<@Nullable String> kept = new HashSet<>();
        for (String value : values) {
            if (value.isEmpty()) {
                kept.add(null);
            } else {
                kept.add(
                        resolved instanceof Dimension.OfSeat ofSeat
                                ? ofSeat.spelling().apply(value)
                                : value);
            }
        }
        List<Condition> narrower = new ArrayList<>(conditions);
        narrower.add(new Condition(dimension, resolved, kept));
        return new Ledger(books, window, findings, List.copyOf(narrower));
    }

    /** Keeps a part of the window, and this ledger's zone. It refuses a time that was not metered. */
    public Ledger during(Window part) {
        if (part.start().isBefore(window.start()) || part.end().isAfter(window.end())) {
            throw new BadInputException("This ledger covers " + window + ", which does not hold all of " + part);
        }
        return new Ledger(books, part.withZone(window.zone()), findings, conditions);
    }

    /** The totals of everything in this ledger. */
    public Usage usage() {
        SortedMap<Key, Usage> all = by();
        return all.isEmpty()
                ? new Usage(new Tally(), new Pool(), false)
                : all.values().iterator().next();
    }

    /** Groups by the dimensions. Where one of them describes holders, as a label does, only held time forms groups. */
    public SortedMap<Key, Usage> by(String... dimensions) {
        List<String> names = List.of(dimensions);
        List<Dimension> resolved =
                names.stream().map(name -> Dimension.named(name, books)).toList();
        boolean ofHoldersOnly = isOfSomeHolders() || resolved.stream().anyMatch(Dimension::picksHolders);
        Scan scan = new Scan(books, window, conditions, resolved, List.of());
        return Collections.unmodifiableSortedMap(new Grouping(scan, resolved).sum(names, ofHoldersOnly));
    }

    /** The totals for each step from the window's start, in order. Steps in which nothing was held are there too. */
    public Map<Window, Usage> overTime(Duration step) {
        if (step.toMillis() <= 0) {
            throw new BadInputException("A step must be a millisecond or more, not " + step);
        }
        Periods steps = Periods.of(window, List.of(step), List.of());
        List<Tally> tallies = Stream.generate(Tally::new).limit(steps.count()).toList();
        List<Pool> pools = Stream.generate(Pool::new).limit(steps.count()).toList();
        Scan scan = new Scan(books, window, conditions, List.of(), List.of(step));
        scan.visitAll((row, period, from, to, counted) -> {
            Seat seat = scan.seats.get(books.seat(row));
            int index = steps.indexOf(from);
            pools.get(index).add(books, row, seat, from, to);
            if (counted) {
                tallies.get(index).add(books, row, seat, from, to);
            }
        });
        Map<Window, Usage> series = new LinkedHashMap<>();
        for (int i = 0; i < steps.count(); i++) {
            series.put(
                    steps.window(steps.start(i), steps.end(i)),
                    new Usage(tallies.get(i), pools.get(i), isOfSomeHolders()));
        }
        return Collections.unmodifiableMap(series);
    }

    /** The holdings, cut to this ledger's window, in no set order. They are made as the stream is read. */
    public Stream<Holding> holdings() {
        return new Scan(books, window, conditions, List.of(), List.of()).holdings();
    }

    @Override
    public String toString() {
        return "Ledger " + window + ": " + usage();
    }
}
