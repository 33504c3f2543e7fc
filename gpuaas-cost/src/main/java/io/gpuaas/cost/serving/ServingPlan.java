package io.gpuaas.cost.serving;

import io.gpuaas.cost.amount.Require;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.rate.Rate;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.util.OptionalDouble;

/**
 * What a million output tokens would cost: rate x cards / (tokens a second at full load x load x 3600) x 10^6. Each
 * what-if returns a new plan. Its effect on throughput is yours to measure or assume.
 */
public final class ServingPlan implements JsonResult {
    private static final BigDecimal MILLIONS_AN_HOUR = new BigDecimal("0.0036");

    private final Money perCardHour;
    private final BigDecimal cards;
    private final BigDecimal tokensPerSecond;
    private final BigDecimal load;

    private ServingPlan(Money perCardHour, BigDecimal cards, BigDecimal tokensPerSecond, BigDecimal load) {
        this.perCardHour = perCardHour;
        this.cards = cards;
        this.tokensPerSecond = tokensPerSecond;
        this.load = load;
    }

    /** One replica at full load, at a price such as {@code USD 2.50} a card-hour. */
    public static ServingPlan of(String perCardHour, double cards, double outputTokensPerSecond) {
        return of(Money.parse(perCardHour), cards, outputTokensPerSecond);
    }

    /** One replica at full load. Its cards may be a fraction, and they and its throughput must be above zero. */
    public static ServingPlan of(Money perCardHour, double cards, double outputTokensPerSecond) {
        return new ServingPlan(
                Rate.ofAnyModel(perCardHour).perHour(),
                Require.positive("Cards", cards),
                Require.positive("A throughput", outputTokensPerSecond),
                BigDecimal.ONE);
    }

    /** Sets the fraction of the full throughput that is used. This is not the card's activity. */
    public ServingPlan withLoad(double part) {
        if (part > 1) {
            throw new BadInputException("A load is at most 1, so 40% is 0.40; it cannot be " + part);
        }
        return new ServingPlan(perCardHour, cards, tokensPerSecond, Require.positive("A load", part));
    }

    /**
     * Multiplies the throughput, as quantisation does by 1.3 to 2. The load stays as it is, so demand is taken to grow or
     * replicas to shrink.
     */
    public ServingPlan withSpeedUp(double speedUp) {
        return new ServingPlan(
                perCardHour, cards, tokensPerSecond.multiply(Require.positive("A speed-up", speedUp)), load);
    }

    /** Sets the throughput from a batch: each step makes one token per request, and lasts the time per output token. */
    public ServingPlan withBatch(int size, Duration step) {
        BigDecimal seconds = Require.positive("A step", (double) step.toNanos() / 1e9);
        return new ServingPlan(
                perCardHour, cards, Require.positive("A batch", size).divide(seconds, MathContext.DECIMAL128), load);
    }

    /** Adds cards that only prefill. The existing cards then only decode, faster by the given factor. */
    public ServingPlan withPrefillPool(double prefillCards, double decodeSpeedUp) {
        return new ServingPlan(
                perCardHour,
                cards.add(Require.positive("Cards", prefillCards)),
                withSpeedUp(decodeSpeedUp).tokensPerSecond,
                load);
    }

    /** The cost of a million output tokens, to six decimals. */
    public Money costPerMillionOutput() {
        return Sums.divided(
                perCardHour.times(cards), tokensPerSecond.multiply(load).multiply(MILLIONS_AN_HOUR), 6);
    }

    /** The load at which a million output tokens cost what an API asks. Over 1, the API is always cheaper. */
    public double breakEvenLoad(String apiPerMillionOutput) {
        return breakEvenLoad(Money.parse(apiPerMillionOutput));
    }

    /** As {@link #breakEvenLoad(String)}. The price must be above zero, and in the plan's currency. */
    public double breakEvenLoad(Money apiPerMillionOutput) {
        Money api = Money.zero(perCardHour.currency()).plus(apiPerMillionOutput);
        Require.positive("An API's price", api.amount().doubleValue());
        return perCardHour
                .times(cards)
                .amount()
                .divide(tokensPerSecond.multiply(MILLIONS_AN_HOUR).multiply(api.amount()), MathContext.DECIMAL64)
                .doubleValue();
    }

    @Override
    public String toString() {
        return costPerMillionOutput() + " a million output tokens, at "
                + Texts.percent(OptionalDouble.of(load.doubleValue())) + " load";
    }
}
