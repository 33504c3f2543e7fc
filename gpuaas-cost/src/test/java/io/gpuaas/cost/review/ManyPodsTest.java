package io.gpuaas.cost.review;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.table.ActivityCells;
import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.allocation.ledger.table.FindingCollector;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.ledger.table.LedgerData;
import io.gpuaas.allocation.ledger.table.MeteredPeriod;
import io.gpuaas.cost.rate.Rate;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.cost.statement.Statement;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.quantity.Share;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import java.math.BigDecimal;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each pod here has one cause, which is also its label, so a statement by that label must give the same lines. */
class ManyPodsTest {
    private static final Window DAYS = Window.parse("2026-09-01", "2026-09-04");
    private static final long HOUR = 3_600_000;
    private static final RateCard RATES = RateCard.of(
            Rate.of("NVIDIA L4", "USD 0.713"),
            Rate.of("NVIDIA L4", "USD 0.59").withStart("2026-09-02"),
            Rate.ofAnyModel("USD 2.4999"));

    /** Few lengths, so that many lines tie in rounding. */
    private static Ledger ledgerOf(int pods, long seed) {
        Random random = new Random(seed);
        HoldingTable table = new HoldingTable();
        for (int pod = 0; pod < pods; pod++) {
            boolean isParked = random.nextBoolean();
            Card card = Card.builder()
                    .id("GPU-" + pod)
                    .node("n" + random.nextInt(3))
                    .model(CardModel.of(random.nextBoolean() ? "NVIDIA L4" : "Tesla T4"))
                    .build();
            Share share = Share.ofParts(Share.PARTS_PER_CARD / (1 + random.nextInt(3)));
            ActivityCells cells = new ActivityCells(Span.of(DAYS).start() + random.nextInt(3) * 12L * HOUR);
            cells.extend(cells.start() + (13 + random.nextInt(3)) * HOUR, 0);
            table.add(
                    new CardShare(card, CardShare.State.HELD, null, share, share, isParked ? "SM_ACTIVE" : null),
                    Labels.of("kind", isParked ? "PARKED" : "UNEXPLAINED", "pod", "p" + pod)
                            .with("team", List.of("", "ads", "search").get(random.nextInt(3))),
                    cells);
        }
        return Ledger.of(
                LedgerData.of(table, DAYS, MeteredPeriod.Kind.USAGE, new FindingCollector(Span.of(DAYS)), List.of()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"pod", "team,pod", "node,team", "Team,model,card", "POD"})
    void causesAreRoundedAsAStatementIs(String by) {
        for (long seed = 0; seed < 5; seed++) {
            Ledger ledger = ledgerOf(60, seed);
            Explanation all = Review.of(ledger, RATES).explanation();
            assertAgree(all, ledger, by);
            assertAgree(
                    all.where("team", "ads", "").where("model", "NVIDIA L4"),
                    ledger.where("team", "ads", "").where("model", "NVIDIA L4"),
                    by);
        }
    }

    private static void assertAgree(Explanation explanation, Ledger ledger, String by) {
        assertThat(explanation.by(by.split(",")))
                .map(it -> it.cause() + " " + it.key().values() + " " + it.gpuTime() + " " + it.cost())
                .containsExactlyInAnyOrderElementsOf(
                        Statement.of(ledger, RATES, ("kind," + by).split(",")).lines().stream()
                                .map(it -> it.key().values().get(0) + " "
                                        + it.key()
                                                .values()
                                                .subList(1, it.key().values().size()) + " " + it.gpuTime() + " "
                                        + it.cost())
                                .toList());
    }

    @Test
    void thousandsOfLinesAreEachPrintedOnce() {
        Ledger ledger = ledgerOf(2_001, 0);
        Statement bill = Statement.of(ledger, RATES, "pod");
        List<String> pods = bill.lines().stream()
                .map(it -> it.key().get("pod").orElseThrow())
                .toList();
        Explanation explanation = Review.of(ledger, RATES).explanation();

        JsonNode lines = Json.readOwnJson(explanation.toJson("pod")).path("lines");
        assertThat(Json.each(lines).map(it -> it.at("/key/pod").asText())).isEqualTo(pods);
        assertThat(Json.each(lines).map(it -> it.get("cost").decimalValue()).reduce(BigDecimal.ZERO, BigDecimal::add))
                .isEqualByComparingTo(bill.billedCost().amount());
        assertThat(explanation.toCsv("pod").lines().skip(1).map(it -> it.substring(0, it.indexOf(','))))
                .isEqualTo(pods);
    }
}
