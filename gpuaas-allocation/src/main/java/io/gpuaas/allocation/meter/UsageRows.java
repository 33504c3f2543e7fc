package io.gpuaas.allocation.meter;

import io.gpuaas.allocation.sheet.NumberColumn;
import io.gpuaas.allocation.sheet.Row;
import io.gpuaas.allocation.sheet.Sheet;
import io.gpuaas.allocation.sheet.TimeColumns;
import io.gpuaas.allocation.store.Books;
import io.gpuaas.allocation.store.Contents;
import io.gpuaas.allocation.store.Doubts;
import io.gpuaas.allocation.store.Extent;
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
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Books the rows of a usage file. */
final class UsageRows {
    private static final List<String> FIXED = List.of("start", "end", "model", "gpus", "node", "cluster");
    static final Sheet.Form FORM = Sheet.Form.withColumns(
            true, "A usage file is CSV with the columns start, end, model and gpus.", "start", "end", "model", "gpus");
    private static final BigDecimal CARD = BigDecimal.valueOf(Share.PARTS_PER_CARD);

    private final Window window;
    private final TimeColumns times;
    private final NumberColumn gpus;
    private final Books books = new Books();
    private final Set<String> clusters = new HashSet<>();
    private @Nullable Span all;

    private UsageRows(Sheet sheet, Window window) {
        this.window = window;
        this.times = new TimeColumns(sheet, "start", "end");
        this.gpus = new NumberColumn(sheet, "gpus");
    }

    static Contents read(Sheet sheet, Window window) {
        UsageRows usage = new UsageRows(sheet, window);
        sheet.forEachRow(usage::add);
        return usage.contents(sheet.name());
    }

    private void add(Row row) {
        row.requireAligned();
        Span span = new Span(millis(row, "start"), millis(row, "end"));
        if (span.end() < span.start()) {
            throw new BadInputException("its end, " + row.get("end") + ", is before its start, " + row.get("start"));
        }
        long parts = row.get("gpus", this::parts);
        int next = row.sheet().columns().indexOf("gpus") + 1;
        if (parts == 0
                && row.sheet().separator() == ','
                && next < row.cells().size()
                && row.cells().get(next).matches("\\d+")) {
            throw new BadInputException("gpus: 0," + row.cells().get(next)
                    + " may be a number with a decimal comma; put it in quotes, or remove a row of no GPUs");
        }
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

    private Contents contents(String name) {
        Span span = Span.of(window);
        List<Note> notes = books.rows() > 0 ? List.of() : List.of(Note.nothingHeld(name, span, all));
        return new Contents(
                books,
                window,
                Contents.extentsOf(books, clusters, Extent.Kind.USAGE, List.of(span)),
                new Doubts(span),
                notes);
    }
}
