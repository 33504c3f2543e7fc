package io.gpuaas.cost.statement;

import io.gpuaas.allocation.ledger.Usage;
import io.gpuaas.cost.rate.Rate;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.internal.Texts;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Money;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** The part of a line that is on one model and profile, at one rate. */
public final class Charge {
    private final Optional<CardModel> model;
    private final Optional<MigProfile> profile;
    private final Rate rate;
    private final List<Usage> usages;

    /** Takes the usage in each of the periods for which the rate held. */
    Charge(Optional<CardModel> model, Optional<MigProfile> profile, Rate rate, List<Usage> usages) {
        this.model = model;
        this.profile = profile;
        this.rate = rate;
        this.usages = List.copyOf(usages);
    }

    /** Empty where the source does not name it. */
    public Optional<CardModel> model() {
        return model;
    }

    /** Present for time on MIG instances. */
    public Optional<MigProfile> profile() {
        return profile;
    }

    public Rate rate() {
        return rate;
    }

    /** The time held, in shares of a card. */
    public GpuTime gpuTime() {
        return sum(Usage::allocated);
    }

    /** The hours that the rate multiplies: instance-hours if it is a profile's, and otherwise GPU-hours. */
    public BigDecimal hours() {
        return quantity().hours();
    }

    /** The hours times the rate, to nine decimals. Only lines are rounded to the cent. */
    public Money cost() {
        return exact().shown(rate.perHour().currency());
    }

    Exact exact() {
        return Exact.of(rate, quantity());
    }

    GpuTime sum(Function<Usage, GpuTime> part) {
        return usages.stream().map(part).reduce(GpuTime.ZERO, GpuTime::plus);
    }

    private GpuTime quantity() {
        return rate.profile().isPresent() ? sum(Usage::deviceTime) : gpuTime();
    }

    /** Returns the working, such as {@code 20 GPU-hours x USD 2.50 = USD 50.00 (NVIDIA L4 at USD 2.50)}. */
    @Override
    public String toString() {
        String held = profile.map(it -> it + " on ").orElse("")
                + model.map(CardModel::name).orElse("unnamed cards");
        return Texts.printable(Texts.grouped(hours()) + (rate.profile().isPresent() ? " instance-hours" : " GPU-hours")
                + " of " + held + " x " + rate.perHour() + " = " + cost() + " (rate: " + rate + ")");
    }
}
