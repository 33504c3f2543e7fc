package io.gpuaas.allocation.meter;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.sheet.NumberColumn;
import io.gpuaas.allocation.sheet.Row;
import io.gpuaas.allocation.sheet.Sheet;
import io.gpuaas.allocation.sheet.TimeColumns;
import io.gpuaas.allocation.store.Books;
import io.gpuaas.allocation.store.Contents;
import io.gpuaas.allocation.store.Doubts;
import io.gpuaas.allocation.store.Extent;
import io.gpuaas.allocation.store.Ledgers;
import io.gpuaas.allocation.store.Note;
import io.gpuaas.allocation.store.Origin;
import io.gpuaas.allocation.store.Seat;
import io.gpuaas.allocation.store.Span;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.internal.Texts;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.quantity.Share;
import io.gpuaas.model.time.Window;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads a CSV file of holdings, for GPUs that no exporter or scheduler reports. Its columns are {@code start},
 * {@code end}, {@code model} and {@code gpus}, which may be a fraction; any other is a label.
 *
 * <pre>{@code
 * Ledger ledger = UsageFile.read(Path.of("usage.csv"), Window.month("2026-09"));
 * }</pre>
 */
public final class UsageFile {
    private static final List<String> FIXED = List.of("start", "end", "model", "gpus", "node", "cluster");
    private static final Sheet.Form FORM = Sheet.Form.withColumns(
            true, "A usage file is CSV with the columns start, end, model and gpus.", "start", "end", "model", "gpus");
    private static final BigDecimal CARD = BigDecimal.valueOf(Share.PARTS_PER_CARD);

    private final Window window;
    private final TimeColumns times;
    private final NumberColumn gpus;
    private final Books books = new Books();
    private final Set<String> clusters = new HashSet<>();
    private @Nullable Span all;

    private UsageFile(Sheet sheet, Window window) {
        this.window = window;
        this.times = new TimeColumns(sheet, "start", "end");
        this.gpus = new NumberColumn(sheet, "gpus");
    }

    /**
     * Books what lies in the window, whose zone applies to times with no offset. The ledger knows no capacity.
     *
     * @throws BadInputException if any row is wrong or could mean two things; the message names its line
     */
    public static Ledger read(Path file, Window window) {
        Meter.requireShort(window);
        Sheet sheet = Sheet.read(file, FORM);
        UsageFile usage = new UsageFile(sheet, window);
        sheet.forEachRow(usage::add);
        return usage.ledger(sheet.name());
    }

    private void add(Row row) {
        row.requireAligned();
        Span span = new Span(millis(row, "start"), millis(row, "end"));
        if (span.end() < span.start()) {
            throw new BadInputException("its end, " + row.get("end") + ", is before its start, " + row.get("start"));
        }
        long parts = row.get("gpus", this::parts);
        Card card = Card.builder()
                .model(optional(row, "model").map(CardModel::of))
                .node(optional(row, "node"))
                .cluster(optional(row, "cluster"))
                .build();
        clusters.add(row.get("cluster"));
        all = all == null ? span : all.hull(span);
        Span held = span.within(Span.of(window));
        if (!held.isEmpty()) {
            Labels labels = Labels.of(row.others(FIXED));
            Seat.ofParts(card, Seat.State.HELD, parts, Origin.USAGE)
                    .forEach(seat -> books.add(seat, labels, held.start(), held.end()));
        }
    }

    private long millis(Row row, String column) {
        return row.get(column, text -> times.parse(text).in(window.zone())).toEpochMilli();
    }

    private long parts(String text) {
        BigDecimal count = gpus.parse(text);
        if (count.signum() < 0 || count.compareTo(BigDecimal.valueOf(Seat.MOST_COUNT)) > 0) {
            throw new BadInputException(
                    "it must be from 0 to " + Texts.grouped(BigDecimal.valueOf(Seat.MOST_COUNT)) + ", not " + text);
        }
        return count.multiply(CARD).setScale(0, RoundingMode.HALF_EVEN).longValueExact();
    }

    private static Optional<String> optional(Row row, String column) {
        return Optional.of(row.get(column)).filter(text -> !text.isEmpty());
    }

    private Ledger ledger(String name) {
        Span span = Span.of(window);
        List<Note> notes = books.rows() > 0 ? List.of() : List.of(Note.nothingHeld(name, span, all));
        return Ledgers.of(new Contents(
                books,
                window,
                Contents.extentsOf(books, clusters, Extent.Kind.USAGE, List.of(span)),
                new Doubts(span),
                notes));
    }
}
