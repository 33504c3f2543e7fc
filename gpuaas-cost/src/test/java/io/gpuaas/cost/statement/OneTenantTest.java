package io.gpuaas.cost.statement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.meter.Meter;
import io.gpuaas.cost.books.Chargeback;
import io.gpuaas.cost.books.ClosedStatement;
import io.gpuaas.cost.policy.CostPolicy;
import io.gpuaas.cost.rate.NodePool;
import io.gpuaas.cost.rate.PurchaseOption;
import io.gpuaas.cost.rate.Rate;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.cost.review.Report;
import io.gpuaas.cost.review.Review;
import io.gpuaas.cost.token.TenantLine;
import io.gpuaas.cost.token.TokenStatement;
import io.gpuaas.metrics.series.RecordedSamples;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.quantity.Tokens;
import io.gpuaas.model.time.Window;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** What one tenant may see of a fleet whose findings name another. */
class OneTenantTest {
    private static final Window HOURS = Window.parse("2020-01-01T00:00:00Z", "2020-01-01T02:00:00Z");
    private static final RateCard RATES = RateCard.of(
            List.of(NodePool.of("rival-pool", PurchaseOption.SPOT, "none")), List.of(Rate.ofAnyModel("USD 2")));

    private static Ledger ledger() {
        RecordedSamples samples =
                new RecordedSamples(Clock.fixed(Instant.parse("2021-01-01T00:00:00Z"), ZoneOffset.UTC));
        for (int minute = -10; minute < 130; minute++) {
            for (String team : minute > 30 && minute < 50 ? List.of("ours") : List.of("ours", "rival")) {
                samples.add(
                        "DCGM_FI_DEV_GPU_UTIL",
                        Labels.of(
                                "UUID",
                                "GPU-" + team,
                                "Hostname",
                                team,
                                "modelName",
                                "H100",
                                "namespace",
                                team,
                                "pod",
                                team + "-pod",
                                "team",
                                team,
                                team + "_label",
                                "x",
                                "served_model",
                                team + "-model"),
                        HOURS.start().plusSeconds(60L * minute),
                        50);
            }
        }
        return Meter.standard()
                .read(samples, HOURS)
                .merge(Ledger.builder(HOURS)
                        .tokens("ours-model", "ours", HOURS, Tokens.of(1, 8))
                        .tokens("rival-model", "rival", HOURS, Tokens.of(1, 8))
                        .build());
    }

    @Test
    void noResultFindingOrErrorNamesTheOther() {
        Ledger ledger = ledger();
        Chargeback chargeback = Chargeback.of(ledger, RATES, CostPolicy.standard());
        Review review = Review.of(ledger, RATES);
        TokenStatement tokens = TokenStatement.of(ledger, RATES);
        Statement narrowed = Statement.of(ledger.where("team", "ours"), RATES, "team", "project");
        assertThat(chargeback.findings().toString()).contains("GPU-rival", "rival-pool");

        assertThat(List.of(
                        narrowed.toJson(),
                        narrowed.toTable(),
                        Statement.of(ledger.where("team", "new"), RATES, "team").toJson(),
                        chargeback.forPayer("ours").toJson(),
                        ClosedStatement.of(chargeback).forPayer("ours").toJson(),
                        tokens.forTenant("ours").toJson(),
                        review.explanation().where("team", "ours").toJson("pod"),
                        Report.of(review).where("team", "ours").findings().toString(),
                        catchThrowable(() -> chargeback.line("new")).toString(),
                        catchThrowable(() -> chargeback.statement().line("new")).toString(),
                        catchThrowable(() -> tokens.tenant("new", "ours-model")).toString(),
                        catchThrowable(() -> review.explanation().where("team", "new"))
                                .toString()))
                .noneMatch(text -> text.contains("rival"));
        assertThat(narrowed.findings()).map(Finding::code).contains(Finding.Code.SCRAPE_GAP);
        assertThat(chargeback.forPayer("ours").total()).isEqualTo(Money.parse("USD 4"));
        assertThat(tokens.forTenant("ours").tenants())
                .singleElement()
                .returns(Optional.of(Money.parse("USD 4")), TenantLine::cost);
    }

    @Test
    void aTeamWithNoUseHasNoLineAndOwesNothing() {
        Chargeback chargeback = Chargeback.of(ledger(), RATES, CostPolicy.standard());
        assertThat(chargeback.statement().findLine("new")).isEmpty();
        assertThat(chargeback.findLine("ours")).isPresent();
        assertThat(chargeback.forPayer("new").total()).isEqualTo(Money.parse("USD 0"));
        assertThatThrownBy(() -> chargeback.findLine("ours", "x")).hasMessageContaining("one value for each");
    }
}
