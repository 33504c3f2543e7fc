package io.gpuaas.allocation.ledger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuaas.allocation.ledger.table.TokenCount;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.party.Owner;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Share;
import io.gpuaas.model.quantity.Tokens;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LedgerBuilderTest {
    private static final Window DAY = Window.parse("2026-09-01", "2026-09-02");
    private static final Card ONE = card("a");
    private static final Owner ADS = Owner.team("ads");

    @TempDir
    Path folder;

    private static Card card(String id) {
        return Card.builder()
                .id(id)
                .model(CardModel.of("NVIDIA A100-SXM4-80GB"))
                .node("node-" + id)
                .build();
    }

    private static Window hours(int from, int to) {
        return Window.of(DAY.start().plusSeconds(3600L * from), DAY.start().plusSeconds(3600L * to));
    }

    @Test
    void listedCardsGiveCapacityAndSurviveSavingAndMerging() {
        Ledger own = Ledger.builder(DAY)
                .card(ONE)
                .card(card("b"), hours(12, 30))
                .holding(Holding.of(ONE, ADS, hours(-5, 10))
                        .withShare(Share.of(1, 2))
                        .withUtilization(0.4))
                .holding(Holding.of(card("b"), Owner.team("dev"), hours(12, 19)).withProfile("2g.20gb"))
                .build();
        LedgerFiles.write(own.merge(Ledger.builder(DAY).card(card("c")).build()), folder);
        Ledger read = LedgerFiles.read(DAY, folder);

        assertThat(read.usage().capacity()).contains(GpuTime.ofHours(60));
        assertThat(read.usage().unallocated()).contains(GpuTime.ofHours(53));
        assertThat(read.where("team", "ads").usage().utilization()).hasValue(0.4);
        assertThat(read.where("team", "dev").usage().deviceTime()).isEqualTo(GpuTime.ofHours(7));
    }

    @Test
    void withNoListThereIsNoCapacity() {
        Usage usage = Ledger.builder(DAY)
                .holding(Holding.of(Card.builder().build(), ADS, hours(0, 2)).withCount(8))
                .build()
                .usage();
        assertThat(usage.allocated()).isEqualTo(GpuTime.ofHours(16));
        assertThat(usage.capacity()).isEmpty();
    }

    @Test
    void whatWouldBillACardTwiceIsRefused() {
        Holding holding = Holding.of(ONE, ADS, hours(0, 2));
        assertThatThrownBy(() -> Ledger.builder(DAY)
                        .holding(holding)
                        .holding(Holding.of(ONE, Owner.team("dev"), hours(1, 3)).withShare(Share.of(1, 4)))
                        .build())
                .hasMessageContainingAll("2026-09-01T01:00:00Z", "ads", "dev");
        assertThatThrownBy(() -> Ledger.builder(DAY)
                        .card(ONE, hours(1, 5))
                        .holding(holding)
                        .build())
                .hasMessageContaining("not listed");
        assertThatThrownBy(() ->
                        Ledger.builder(DAY).card(ONE).card(ONE.withCluster("x")).build())
                .hasMessageContaining("two places");
        assertThatThrownBy(() -> Ledger.builder(DAY)
                        .holding(holding)
                        .build()
                        .merge(Ledger.builder(DAY).card(ONE).build()))
                .hasMessageContaining("twice");
    }

    @Test
    void tokensAreSpreadOverTheirTimeAndSumExactly() {
        Ledger ledger = Ledger.builder(DAY)
                .tokens("llama", "acme", hours(-24, 24), Tokens.of(2000, 14).withCached(1998))
                .build();
        long[] sums = new long[TokenCount.KINDS];
        ledger.data()
                .table()
                .tokens()
                .forEach(rows -> rows.forEach(Span.of(DAY), (key, span, counts) -> TokenCount.add(sums, counts)));
        assertThat(sums).startsWith(1000, 999, 7);
    }
}
