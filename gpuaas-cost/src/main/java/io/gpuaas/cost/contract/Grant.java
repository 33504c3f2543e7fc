package io.gpuaas.cost.contract;

import io.gpuaas.cost.amount.Require;
import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.value.Internal;
import java.time.ZoneId;
import java.util.Currency;
import java.util.Optional;
import org.immutables.value.Value;

/** Prepaid money. It pays the invoices of each period that it overlaps, and what is left lapses at its end. */
@Value.Immutable
public abstract class Grant {
    Grant() {}

    /** Takes an amount such as {@code USD 10000}. It never lapses, unless it is given dates. */
    public static Grant of(String amount) {
        return of(Money.parse(amount));
    }

    /** As {@link #of(String)}. */
    public static Grant of(Money amount) {
        return of(Amount.of(amount));
    }

    static Grant of(Amount amount) {
        return ImmutableGrant.builder().value(amount).dates(Dates.ALWAYS).build();
    }

    /** Returns it for the time from one date until another, which is left out. An empty text leaves that end open. */
    public Grant withDates(String from, String to) {
        return withDates(Dates.of(from, to));
    }

    Grant withDates(Dates dates) {
        return ImmutableGrant.builder().from(this).dates(dates).build();
    }

    /** Returns it under a name. Two grants of one payer that begin together each need one. */
    public Grant withName(String name) {
        return ImmutableGrant.builder()
                .from(this)
                .givenName(Require.text("A grant's name", name))
                .build();
    }

    abstract Optional<String> givenName();

    abstract Amount value();

    abstract Dates dates();

    /** The name by which the books know what is spent of it. By default it follows from the first day. */
    public String name() {
        return givenName()
                .orElseGet(() ->
                        "Prepaid" + dates().from().map(it -> " from " + it).orElse(""));
    }

    /** It refuses another currency than the contract's. */
    @Internal
    public Money amount(Currency currency) {
        return Require.wholeAmount("A grant", value().in(currency));
    }

    /** An open end is the least or the greatest long. */
    @Internal
    public Span time(ZoneId zone) {
        return dates().in(zone);
    }

    @Override
    public String toString() {
        return SafeText.printable(name());
    }
}
