package io.gpuaas.cost.statement;

import io.gpuaas.allocation.ledger.Key;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.Usage;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.rate.NodePool;
import io.gpuaas.cost.rate.Rate;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import io.gpuaas.model.value.Internal;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Currency;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** GPU time of one model, profile and pool at one rate. It is part of a line, or of unallocated or unobserved time. */
public final class Charge implements JsonResult {

    /** Collects an item's usage over the periods in which its rate applied. Periods must be added in order. */
    static final class Parts {
        private final PricedItem item;
        private final List<Usage> usages = new ArrayList<>(1);
        private @Nullable Window window;

        Parts(PricedItem item) {
            this.item = item;
        }

        void add(Usage usage, Window period) {
            usages.add(usage);
            window = window == null
                    ? period
                    : Window.of(window.start(), period.end()).withZone(period.zone());
        }
    }

    private final PricedItem item;
    private final Window window;
    private final List<Usage> usages;
    private final GpuTime gpuTime;
    private final GpuTime quantity;

    Charge(Parts parts, Function<Usage, GpuTime> time) {
        this.item = parts.item;
        this.window = Objects.requireNonNull(parts.window);
        this.usages = parts.usages;
        this.gpuTime = sum(time);
        this.quantity = item.rate().profile().isPresent() ? sum(Usage::deviceTime) : gpuTime;
    }

    /** A charge that is on no line, and so has no activity. */
    Charge(PricedItem item, Window window, GpuTime gpuTime, GpuTime deviceTime) {
        this.item = item;
        this.window = window;
        this.usages = List.of();
        this.gpuTime = gpuTime;
        this.quantity = item.rate().profile().isPresent() ? deviceTime : gpuTime;
    }

    /** Takes a holding's values for some dimensions and its time in each view, and gives its time in each group. */
    @Internal
    public interface Grouper<T, G> {
        void split(Key key, Map<T, Span> times, BiConsumer<G, Span> out);
    }

    /**
     * Prices the held time of many views in one pass, where a statement for each would take a pass each.
     *
     * @param views as for {@link Ledger#visitHeld}
     */
    @Internal
    public static <T, G> Map<G, List<Charge>> ofViews(
            Ledger ledger, RateCard rates, Map<T, Ledger> views, List<String> dimensions, Grouper<T, G> groups) {
        ViewPricing<G> pricing = new ViewPricing<>(rates, ledger);
        ledger.visitHeld(views, dimensions, share -> (key, times) -> groups.split(key, times, pricing.of(share)));
        return pricing.charges();
    }

    /** The exact sum of some charges, rounded half-even to the currency's smallest unit. */
    @Internal
    public static Money total(List<Charge> charges, Currency currency) {
        return ExactAmount.ofCharges(charges).rounded(currency);
    }

    /** The cards' pool. Empty if they are in none of the rate card's pools. */
    public Optional<NodePool> pool() {
        return item.pool();
    }

    /** A window that contains all of its time. In a statement by {@code day}, it lies within one day. */
    public Window window() {
        return window;
    }

    /** The card model. Empty if the source does not name it. */
    public Optional<CardModel> model() {
        return item.model();
    }

    /** Present for time on MIG instances. */
    public Optional<MigProfile> profile() {
        return item.profile();
    }

    /** The one rate that applied to all of this time. */
    public Rate rate() {
        return item.rate();
    }

    /** The time, with a MIG instance or other share counted as a fraction of a card. */
    public GpuTime gpuTime() {
        return gpuTime;
    }

    /** The hours that the rate multiplies: instance-hours for a profile's rate, and otherwise GPU-hours. */
    public BigDecimal hours() {
        return quantity.hours();
    }

    /** The hours times the rate, to nine decimals. Only lines are rounded to the cent. */
    public Money cost() {
        return exact().shown(rate().perHour().currency());
    }

    ExactAmount exact() {
        return ExactAmount.of(rate(), quantity);
    }

    GpuTime sum(Function<Usage, GpuTime> part) {
        return Sums.time(usages, part);
    }

    /** Returns the calculation, such as {@code 20 GPU-hours x USD 2.50 = USD 50.00 (NVIDIA L4 at USD 2.50)}. */
    @Override
    public String toString() {
        String held = profile().map(it -> it + " on ").orElse("")
                + model().map(CardModel::name).orElse("unnamed cards");
        return SafeText.printable(
                Texts.grouped(hours()) + (rate().profile().isPresent() ? " instance-hours" : " GPU-hours") + " of "
                        + held + " x " + rate().perHour() + " = " + cost() + " (rate: " + rate() + ")");
    }
}
