package io.gpuaas.cost.contract;

import io.gpuaas.cost.amount.Require;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import io.gpuaas.model.value.Internal;
import java.math.BigDecimal;
import java.util.Currency;
import org.immutables.value.Value;

/** A number of GPUs of one model that is paid for at every hour, used or not. */
@Value.Immutable
public abstract class Commitment {
    private static final double MAX_GPUS = 1e7;

    Commitment() {}

    /** Takes the price of each GPU-hour, such as {@code USD 2.00}. The GPUs may be a fraction. */
    public static Commitment of(String model, double gpus, String perHour) {
        return of(model, gpus, Money.parse(perHour));
    }

    /** As {@link #of(String, double, String)}. */
    public static Commitment of(String model, double gpus, Money perHour) {
        return of(CardModel.of(model), gpus, Amount.of(perHour));
    }

    static Commitment of(CardModel model, double gpus, Amount perHour) {
        return ImmutableCommitment.builder()
                .model(model)
                .gpus(Sums.plain(Require.within("A commitment's GPUs", gpus, 0.001, MAX_GPUS)))
                .price(perHour)
                .dates(Dates.ALWAYS)
                .build();
    }

    /** Returns it for the time from one date until another, which is left out. An empty text leaves that end open. */
    public Commitment withDates(String from, String to) {
        return withDates(Dates.of(from, to));
    }

    Commitment withDates(Dates dates) {
        return ImmutableCommitment.builder().from(this).dates(dates).build();
    }

    /** The model whose cards and MIG instances it covers. */
    public abstract CardModel model();

    /** How many cards it covers at each moment. */
    public abstract BigDecimal gpus();

    abstract Amount price();

    abstract Dates dates();

    /** The price of a GPU-hour. It refuses another currency than the contract's. */
    @Internal
    public Money perHour(Currency currency) {
        return price().in(currency);
    }

    /** The part of a window in which it holds, which may be empty. */
    @Internal
    public Span timeIn(Window window) {
        return dates().in(window.zone()).within(Span.of(window));
    }

    @Override
    public String toString() {
        return gpus().toPlainString() + " x " + SafeText.printable(model().name());
    }
}
