package io.gpuaas.allocation.ledger;

import io.gpuaas.allocation.ledger.table.ActivityCells;
import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.allocation.ledger.table.DatedFinding;
import io.gpuaas.allocation.ledger.table.FindingCollector;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.ledger.table.LedgerData;
import io.gpuaas.allocation.ledger.table.MeteredPeriod;
import io.gpuaas.allocation.ledger.table.RowOrigin;
import io.gpuaas.allocation.ledger.table.TokenCount;
import io.gpuaas.allocation.ledger.table.TokenKey;
import io.gpuaas.allocation.ledger.table.TokenWriter;
import io.gpuaas.metrics.dialect.DcgmGauge;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.quantity.Share;
import io.gpuaas.model.quantity.Tokens;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import java.math.BigInteger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongUnaryOperator;
import java.util.stream.Collectors;

/**
 * Makes a ledger of a platform's own record. If it lists its cards, their free time is known too; if it lists none, the ledger
 * has no capacity, like that of a usage file. What lies outside the window is left out.
 *
 * <pre>{@code
 * Ledger ledger = Ledger.builder(month).card(card).holding(Holding.of(card, Owner.team("search"), week)).build();
 * }</pre>
 */
public final class LedgerBuilder {
    private static final Duration MAX_WINDOW = Duration.ofDays(3660);

    private record Counted(TokenKey key, Span span, Tokens tokens) {}

    private final Window window;
    private final Map<String, CardRecord> cards = new LinkedHashMap<>();
    private final List<Holding> holdings = new ArrayList<>();
    private final List<Counted> tokens = new ArrayList<>();
    private boolean listsCards;

    LedgerBuilder(Window window) {
        if (window.duration().compareTo(MAX_WINDOW) > 0) {
            throw new BadInputException("The window " + window + " is longer than the limit of ten years");
        }
        this.window = window;
    }

    /** Lists a card that was in the fleet for the whole window. It needs an id. */
    public LedgerBuilder card(Card card) {
        return card(card, window);
    }

    /** Lists a card for some time. Call it again for other times, as on another node. */
    public LedgerBuilder card(Card card, Window inFleet) {
        String id = card.id()
                .orElseThrow(() -> new BadInputException("A card of the fleet needs an id, and " + card + " has none"));
        cards.computeIfAbsent(id, CardRecord::new).list(card, Span.of(inFleet).within(Span.of(window)));
        listsCards = true;
        return this;
    }

    /** Adds a holding. Equal holdings of cards with no id are separate ones. */
    public LedgerBuilder holding(Holding holding) {
        if (holding.count() < 1
                || holding.count() > CardShare.MAX_COUNT
                || holding.share().equals(Share.NONE)) {
            throw new BadInputException("A holding is of a share above 0, from 1 to 10,000,000 times. This is not: "
                    + Texts.excerpt(holding.toString()));
        }
        holdings.add(holding);
        holding.window()
                .overlap(window)
                .flatMap(it -> holding.card().id())
                .ifPresent(id -> cards.computeIfAbsent(id, CardRecord::new)
                        .hold(holding, Span.of(holding.window()).within(Span.of(window))));
        return this;
    }

    /**
     * Adds a tenant's tokens on a model, spread evenly over a time, as an access log would give them. A model's cost is that of
     * the holders whose label {@code served_model} names it. An empty tenant leaves the tokens unattributed.
     */
    public LedgerBuilder tokens(String model, String tenant, Window during, Tokens counts) {
        if (model.isBlank()) {
            throw new BadInputException("Tokens need the name of their model");
        }
        tokens.add(new Counted(
                new TokenKey(TokenKey.Source.LOG, "", model.strip(), tenant.strip(), ""), Span.of(during), counts));
        return this;
    }

    /**
     * Checks the record, and returns its ledger, which can be billed, saved and {@linkplain Ledger#merge merged}.
     *
     * @throws BadInputException if more than a card is held at once, or if cards are listed and one is held while it is not
     */
    public Ledger build() {
        Span span = Span.of(window);
        HoldingTable table = new HoldingTable();
        RowOrigin origin = listsCards ? RowOrigin.FLEET : RowOrigin.USAGE;
        cards.values().forEach(card -> card.checkAndAddFreeTime(listsCards, table));
        holdings.forEach(holding -> add(holding, origin, table));
        List<MeteredPeriod> periods = new ArrayList<>();
        List<DatedFinding> notes = new ArrayList<>();
        if (listsCards || !holdings.isEmpty() || tokens.isEmpty()) {
            Set<String> clusters =
                    holdings.stream().map(it -> it.card().cluster().orElse("")).collect(Collectors.toSet());
            periods.addAll(LedgerData.periodsOf(table, clusters, origin.kind(), List.of(span)));
            if (table.rows() == 0) {
                notes.add(DatedFinding.of(
                        span,
                        Finding.Code.NO_CARDS,
                        "No card or holding that was given lies in " + window + ".",
                        "Check their dates."));
            }
        }
        if (!tokens.isEmpty()) {
            TokenWriter out = new TokenWriter();
            tokens.forEach(it -> add(it, out));
            table.addCounts(out.finish());
            periods.add(new MeteredPeriod("", MeteredPeriod.Kind.LOG, span));
        }
        return Ledger.of(new LedgerData(table, window, periods, new FindingCollector(span), notes));
    }

    private void add(Holding holding, RowOrigin origin, HoldingTable table) {
        Span held = Span.of(holding.window()).within(Span.of(window));
        if (held.isEmpty()) {
            return;
        }
        if (listsCards && holding.card().id().isEmpty()) {
            throw new BadInputException(
                    "Where the fleet's cards are listed, each holding needs its card's id. This has none: "
                            + Texts.excerpt(holding.toString()));
        }
        ActivityCells cells = new ActivityCells(held.start());
        if (holding.utilization().isPresent()) {
            cells.extend(
                    held.end(), (int) Math.round(holding.utilization().getAsDouble() * ActivityCells.FULL_ACTIVITY));
        } else {
            cells.skipTo(held.end());
        }
        table.add(
                new CardShare(
                        holding.card(),
                        holding.isEstimated() ? CardShare.State.ESTIMATED : CardShare.State.HELD,
                        holding.profile().orElse(null),
                        holding.share(),
                        deviceShareOf(holding),
                        holding.utilization().isPresent() ? DcgmGauge.SM_ACTIVE.name() : null,
                        holding.count(),
                        origin),
                holding.owner().labels(),
                cells);
    }

    private static Share deviceShareOf(Holding holding) {
        int held = holding.share().parts();
        int device = holding.profile()
                .map(it -> Holding.instanceShare(holding.card(), it)
                        .map(Share::parts)
                        .orElse(held))
                .orElse(Share.PARTS_PER_CARD);
        if (held > device) {
            throw new BadInputException(
                    "This share is larger than its MIG instance: " + Texts.excerpt(holding.toString()));
        }
        return Share.ofParts((int) ((long) held * Share.PARTS_PER_CARD / device));
    }

    private void add(Counted counted, TokenWriter out) {
        Span inside = counted.span.within(Span.of(window));
        for (long from = inside.start(), to; from < inside.end(); from = to) {
            to = Math.min(inside.end(), ActivityCells.cellStart(from) + ActivityCells.CELL_MILLIS);
            Span cell = new Span(from, to);
            long cached = partIn(cell, counted.span, counted.tokens.cached());
            long input = cached + partIn(cell, counted.span, counted.tokens.input() - counted.tokens.cached());
            out.addRow(
                    counted.key,
                    cell,
                    Arrays.copyOf(
                            new long[] {input, cached, partIn(cell, counted.span, counted.tokens.output())},
                            TokenCount.KINDS));
        }
    }

    /** The parts of adjacent cells sum exactly to the count. */
    private static long partIn(Span cell, Span whole, long count) {
        LongUnaryOperator until = time -> BigInteger.valueOf(count)
                .multiply(BigInteger.valueOf(time - whole.start()))
                .divide(BigInteger.valueOf(whole.length()))
                .longValueExact();
        return until.applyAsLong(cell.end()) - until.applyAsLong(cell.start());
    }
}
