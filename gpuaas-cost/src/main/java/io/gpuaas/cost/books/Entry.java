package io.gpuaas.cost.books;

import io.gpuaas.allocation.io.Json;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.statement.Charge;
import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.immutables.value.Value;

/** One reason for which a line owes something, or is owed it. */
@Value.Immutable
public abstract class Entry implements JsonResult {
    Entry() {}

    /** What an entry is for. On the platform's line, what it passes on is a negative entry. */
    public enum Kind {
        /** Time that was held. */
        USAGE,
        /** Time that was seen to be free. */
        UNALLOCATED,
        /** What the platform's own namespaces held. */
        PLATFORM,
        /** A cost that is in no card's rate. */
        SHARED,
        /** Money given back. It is negative for the payer, and the platform bears it. */
        CREDIT,
        /** Time of which nothing is known. Only the platform bears it. */
        UNOBSERVED,
        /** What MIG profile prices recover less than their share of the cards. Only the platform bears it. */
        PRICE_VARIANCE
    }

    /** A shared cost or a credit, under the user's own words. */
    static Entry named(Kind kind, String name, Money amount) {
        return ImmutableEntry.builder()
                .kind(kind)
                .name(name)
                .description(name)
                .amount(amount)
                .build();
    }

    static Entry of(Kind kind, Optional<CardModel> model, String description, Money amount) {
        return ImmutableEntry.builder()
                .kind(kind)
                .model(model)
                .description(description)
                .amount(amount)
                .build();
    }

    static Entry of(Kind kind, Charge charge, Money amount) {
        PricedTime time = PricedTime.of(charge);
        String prefix = switch (kind) {
            case UNALLOCATED -> "Unallocated: ";
            case UNOBSERVED -> "Unobserved: ";
            case PLATFORM -> "Platform namespaces: ";
            default -> "";
        };
        return ImmutableEntry.builder()
                .kind(kind)
                .description(prefix + time.price())
                .amount(amount)
                .time(time)
                .build();
    }

    /** What it is for, by which {@link PayerLine#cost(Entry.Kind)} sums. */
    public abstract Kind kind();

    /** The price, the shared cost's name or the credit's reason. */
    public abstract String description();

    /** In the currency's smallest unit. */
    public abstract Money amount();

    /** Present where the amount is hours at a price. */
    public abstract Optional<PricedTime> time();

    abstract Optional<String> name();

    /** Present for a cost that is shared within one model. */
    abstract Optional<CardModel> model();

    /** Equal for entries that are for the same thing, however a release words it or a source spells the model. */
    List<Object> subject() {
        return List.of(kind(), name(), model(), time().map(it -> it.withHours(BigDecimal.ZERO)));
    }

    Entry withAmount(Money amount) {
        return with(amount, hours -> hours);
    }

    /** Adds an entry with the same subject. */
    Entry plus(Entry other) {
        BigDecimal more = other.time().map(PricedTime::hours).orElse(BigDecimal.ZERO);
        return with(amount().plus(other.amount()), more::add);
    }

    Entry negated() {
        return with(Sums.negated(amount()), BigDecimal::negate);
    }

    private Entry with(Money amount, UnaryOperator<BigDecimal> hours) {
        return ImmutableEntry.builder()
                .from(this)
                .amount(amount)
                .time(time().map(it -> it.withHours(hours.apply(it.hours()))))
                .build();
    }

    boolean isNothing() {
        return amount().amount().signum() == 0
                && time().filter(it -> it.hours().signum() != 0).isEmpty();
    }

    @Override
    public String toString() {
        return SafeText.printable(description())
                + time().map(it -> " x " + Texts.grouped(it.hours()) + " h").orElse("") + ": " + amount();
    }

    /** Returns it as it stands in its line's JSON. */
    @Override
    public String toJson() {
        return Json.compact(LinesJson.write(this, Json.object()));
    }
}
