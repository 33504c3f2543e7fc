package io.gpuaas.allocation.ledger;

import io.gpuaas.allocation.ledger.file.SavedDays;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.ledger.table.LedgerData;
import io.gpuaas.model.time.Span;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a ledger and of all its views: one table in memory, or, if that would not fit, a table for each cluster
 * and saved day, read whenever it is needed. Sums are the same either way.
 */
final class Tables {
    /** The ledger's contents. Its table has every card share and label name, but may lack the rows. */
    final LedgerData outline;

    private final Function<Span, Stream<HoldingTable>> readDays;
    private final Supplier<HoldingTable> readWhole;
    private final Map<String, Dimension> dimensions = new ConcurrentHashMap<>();
    private volatile @Nullable HoldingTable whole;

    private Tables(
            LedgerData outline, Function<Span, Stream<HoldingTable>> readDays, Supplier<HoldingTable> readWhole) {
        this.outline = outline;
        this.readDays = readDays;
        this.readWhole = readWhole;
    }

    static Tables inMemory(LedgerData data) {
        Tables tables = new Tables(data, span -> Stream.of(data.table()), data::table);
        tables.whole = data.table();
        return tables;
    }

    static Tables inFiles(LedgerData outline, SavedDays days) {
        Span window = Span.of(outline.window());
        return new Tables(
                outline,
                span -> Stream.of(span).mapMulti((part, out) -> days.forEachTable(window, part, out)),
                () -> days.table(window));
    }

    /** Changes each row, by a function that does not look at other rows, and narrows the window. */
    Tables map(UnaryOperator<HoldingTable> change, Span window) {
        LedgerData narrowed = outline.during(window);
        if (whole != null) {
            return inMemory(narrowed.with(change.apply(whole)));
        }
        HoldingTable changed = new HoldingTable();
        all().map(change).forEach(changed::addOutlineOf);
        return new Tables(
                narrowed.with(changed),
                span -> during(span).map(change),
                () -> narrowed.with(change.apply(readWhole.get())).table());
    }

    /** Tables that have at least the rows of this time. Only an iterator of the stream holds them all at once. */
    Stream<HoldingTable> during(Span span) {
        HoldingTable table = whole;
        return table == null ? readDays.apply(span) : Stream.of(table);
    }

    boolean isInMemory() {
        return whole != null;
    }

    /** Every row, including any outside the window. */
    Stream<HoldingTable> all() {
        return during(new Span(Long.MIN_VALUE, Long.MAX_VALUE));
    }

    /** One table, in which a holding is one row. From then on it stays in memory. */
    synchronized HoldingTable whole() {
        if (whole == null) {
            whole = readWhole.get();
        }
        return whole;
    }

    Dimension dimension(String name) {
        return dimensions.computeIfAbsent(name, it -> Dimension.named(it, this));
    }

    List<Dimension> dimensions(List<String> names) {
        return names.stream().map(this::dimension).toList();
    }

    /** The values that owners have for a label, with repeats. */
    Stream<String> valuesOf(Dimension.OfOwner label) {
        return all().flatMap(table -> IntStream.range(0, table.owners().size())
                .mapToObj(owner -> label.valueOf(owner, table))
                .filter(Objects::nonNull));
    }
}
