package io.gpuaas.benchmarks;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.table.ActivityCells;
import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.allocation.ledger.table.FindingCollector;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.ledger.table.LedgerData;
import io.gpuaas.allocation.ledger.table.MeteredPeriod;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.quantity.Share;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * The ledger of a cluster that runs the pods of {@link GeneratedFleet}, written without metering. Each card runs pods
 * of 170 minutes, with ten free minutes after each. Times are minutes into the month.
 */
record PlannedCluster(int number, int cards) {
    static final Window MONTH = GeneratedFleet.MONTH;
    static final RateCard RATES = RateCard.flat("USD 3");
    static final int MINUTES = 30 * 24 * 60;
    static final int TEAMS = 40;
    static final int CYCLE = 180;
    static final int HELD = 170;

    private static final CardModel H100 = CardModel.of("NVIDIA H100 80GB HBM3");

    static Instant at(int minute) {
        return MONTH.start().plusSeconds(60L * minute);
    }

    static Money costOf(long minutes) {
        return Money.parse("USD 0.05").times(BigDecimal.valueOf(minutes));
    }

    long holdings() {
        return (long) cards * MINUTES / CYCLE;
    }

    String name() {
        return "cluster-" + number;
    }

    String uuid(int card) {
        return "GPU-7f3a9c2e-51b4-8d06-a1f7-" + Long.toHexString(0x100_000_000_000L + 1_000_000L * number + card);
    }

    String node(int card) {
        return "node-" + number + "-" + card / 8;
    }

    /** Numbers a card's cycles. The month may begin within cycle -1. */
    static int run(int card, int minute) {
        return Math.floorDiv(minute - start(card, 0), CYCLE);
    }

    static int start(int card, int run) {
        return card * 7 % CYCLE + run * CYCLE;
    }

    /** The minutes of a cycle's pod that lie in the month. */
    static Span heldMinutes(int card, int run) {
        return new Span(start(card, run), start(card, run) + HELD).within(new Span(0, MINUTES));
    }

    static String team(int card, int run) {
        return "team-" + Math.floorMod(card + run, TEAMS);
    }

    String pod(int card, int run) {
        return "job-" + number + "-" + card + "-" + (run + 1000);
    }

    Ledger ledger(Window window) {
        Span span = Span.of(window);
        SplittableRandom noise = new SplittableRandom(span.start() + number);
        int first = (int) Duration.between(MONTH.start(), window.start()).toMinutes();
        HoldingTable table = new HoldingTable();
        for (int card = 0; card < cards; card++) {
            CardShare held = share(card, CardShare.State.HELD);
            CardShare free = share(card, CardShare.State.FREE);
            for (int run = run(card, first); at(start(card, run)).isBefore(window.end()); run++) {
                int start = start(card, run);
                String team = team(card, run);
                Labels owner = Labels.of("namespace", team, "pod", pod(card, run), "team", team);
                add(table, held, owner, between(start, start + HELD).within(span), noise);
                add(table, free, null, between(start + HELD, start + CYCLE).within(span), noise);
            }
        }
        return Ledger.of(LedgerData.of(table, window, MeteredPeriod.Kind.CARDS, new FindingCollector(span), List.of()));
    }

    private static Span between(int from, int to) {
        return new Span(at(from).toEpochMilli(), at(to).toEpochMilli());
    }

    private CardShare share(int card, CardShare.State state) {
        Card named = Card.builder()
                .id(Optional.of(uuid(card)))
                .model(Optional.of(H100))
                .node(Optional.of(node(card)))
                .cluster(Optional.of(name()))
                .build();
        return new CardShare(named, state, null, Share.WHOLE, Share.WHOLE, "SM_ACTIVE");
    }

    /** Each quarter hour has an activity of its own, to nine decimals, so the files hardly compress. */
    private static void add(
            HoldingTable table, CardShare share, @Nullable Labels owner, Span span, SplittableRandom noise) {
        if (span.isEmpty()) {
            return;
        }
        ActivityCells activity = new ActivityCells(span.start());
        while (activity.end() < span.end()) {
            activity.extend(
                    Math.min(span.end(), ActivityCells.cellStart(activity.end()) + ActivityCells.CELL_MILLIS),
                    owner == null ? 0 : noise.nextInt(300_000_000, 700_000_000));
        }
        table.add(share, owner, activity);
    }
}
