package io.gpuaas.cost.token;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.meter.Meter;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.metrics.series.RecordedSamples;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.time.Window;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.function.DoubleUnaryOperator;

/** Writes a serving cluster's samples in a few words, a minute apart. Each card costs 2.50 an hour. */
final class Serving {
    static final Instant START = Instant.parse("2026-09-01T00:00:00Z");
    static final Window HOUR = minutes(0, 60);
    static final RateCard RATES = RateCard.flat("USD 2.50");
    static final String OUTPUT = "vllm:generation_tokens_total";
    static final String INPUT = "vllm:prompt_tokens_total";
    static final String PICKED = "llm_d_epp_request_output_tokens_sum";

    final RecordedSamples samples = new RecordedSamples(Clock.fixed(START.plus(Duration.ofDays(99)), ZoneOffset.UTC));
    private int cards;

    static Window minutes(long from, long to) {
        return Window.of(START.plusSeconds(60 * from), START.plusSeconds(60 * to));
    }

    /** Takes labels such as {@code pod=a}, in the namespace {@code ns} and of the model {@code m} unless they say otherwise. */
    Serving add(String metric, String labels, double from, double to, DoubleUnaryOperator valueAtMinute) {
        Labels series = Labels.of(("namespace=ns model_name=m " + labels).split("[ =]", -1));
        for (double minute = from; minute <= to; minute++) {
            samples.add(
                    metric, series, START.plusMillis(Math.round(minute * 60_000)), valueAtMinute.applyAsDouble(minute));
        }
        return this;
    }

    /** A counter that grows by so much in the hour, and not outside it. */
    Serving counts(String metric, String labels, double total) {
        return add(metric, labels, -5, 70, minute -> 7000 + Math.floor(total * Math.max(0, Math.min(60, minute)) / 60));
    }

    Serving holds(String pod, int count) {
        for (int i = 0; i < count; i++) {
            add("DCGM_FI_PROF_SM_ACTIVE", "UUID=GPU-" + cards++ + " modelName=H100 pod=" + pod, -10, 70, minute -> 0.5);
        }
        return this;
    }

    Ledger ledger() {
        return Meter.standard().read(samples, HOUR);
    }

    TokenStatement bill() {
        return TokenStatement.of(ledger(), RATES);
    }

    static Optional<Money> usd(String amount) {
        return Optional.of(Money.parse("USD " + amount));
    }

    static List<Finding.Code> codes(TokenStatement bill) {
        return bill.findings().stream().map(Finding::code).toList();
    }
}
