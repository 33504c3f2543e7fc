package io.gpuaas.cli.demo;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.meter.Meter;
import io.gpuaas.cost.contract.Commitment;
import io.gpuaas.cost.contract.Contracts;
import io.gpuaas.cost.contract.Grant;
import io.gpuaas.cost.contract.PriceRule;
import io.gpuaas.cost.contract.Terms;
import io.gpuaas.cost.rate.Rate;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.cost.review.Review;
import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.metrics.series.SampleSource;
import io.gpuaas.model.time.Window;
import java.time.DayOfWeek;
import java.util.stream.Stream;

/**
 * The {@code SM_ACTIVE} samples of 64 H100s, scraped every 30 seconds, as four teams use them, and the serving team's tokens. The month repeats, so
 * any window has samples.
 */
public final class ReferenceMonth implements SampleSource {
    public static final Window WINDOW = Schedule.MONTH;
    public static final RateCard RATES = RateCard.of(Rate.of(ScheduledCard.MODEL, "USD 2.50"));

    /** A commitment for serving, cheaper nights and weekends for training, and a free tier and a grant for development. */
    public static final Contracts CONTRACTS = Contracts.of(Terms.none().withMarkup(0.15))
            .with("serving", Terms.none().with(Commitment.of(ScheduledCard.MODEL, 16, "USD 2.00")))
            .with("training-a", Terms.none().with(PriceRule.of("Nights", 0.8).withHours("22:00-06:00")))
            .with(
                    "training-b",
                    Terms.none().with(PriceRule.of("Weekends", 0.8).withDays(DayOfWeek.SATURDAY, DayOfWeek.SUNDAY)))
            .with(
                    "dev",
                    Terms.none()
                            .withTier(0, 0)
                            .withTier(500, 1)
                            .with(Grant.of("USD 10000").withDates("2026-09-01", "2027-01-01")));

    static final String GAUGE = "DCGM_FI_PROF_SM_ACTIVE";

    private static final long INTERVAL = 30_000;

    /** Meters the month, and reviews it with its signals, queues and history. */
    public static Review review() {
        return review(Meter.builder().tokens(true).build().read(new ReferenceMonth(), WINDOW), RATES);
    }

    /** Takes a ledger of this month. */
    public static Review review(Ledger ledger, RateCard rates) {
        return Review.builder(ledger, rates)
                .signals(signals())
                .queues(ReferenceQueues.queues())
                .history(ReferenceQueues.history())
                .build();
    }

    /** The other gauges of the held cards, and the metrics of training jobs, cAdvisor, Kueue and nodes. */
    public static SampleSource signals() {
        return new ReferenceSignals();
    }

    @Override
    public SampleReader open() {
        return new SimulatedReader(
                (metric, window) -> metric.equals(GAUGE) ? activity(window) : ReferenceTokens.traces(metric, window));
    }

    private static Stream<SimulatedSeries> activity(Window window) {
        return ScheduledCard.ALL.stream()
                .flatMap(slot -> slot.schedule()
                        .stintsIn(window)
                        .filter(stint -> stint.end() > window.start().toEpochMilli())
                        .map(stint -> SimulatedSeries.of(
                                GAUGE,
                                slot.cardLabels(stint),
                                stint,
                                INTERVAL,
                                time -> slot.schedule().activityAt(stint, time))));
    }

    @Override
    public String toString() {
        return "the reference month";
    }
}
