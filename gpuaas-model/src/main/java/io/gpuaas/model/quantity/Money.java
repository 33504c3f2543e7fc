package io.gpuaas.model.quantity;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.json.PlainJson;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.value.LargestRemainder;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Currency;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An exact amount in one currency, which may be finer than a cent. Only {@link #rounded} rounds. USD 2.1 equals
 * USD 2.10, and amounts in two currencies never mix.
 */
public final class Money implements Comparable<Money>, JsonResult {
    private static final Pattern CODE_AND_AMOUNT = Pattern.compile("([A-Za-z]{3}) *(-?\\d{1,30}(?:\\.\\d{1,30})?)");

    private final Currency currency;
    private final BigDecimal amount;

    private Money(Currency currency, BigDecimal amount) {
        int decimals = currency.getDefaultFractionDigits();
        if (decimals < 0) {
            throw new BadInputException(currency + " has no smallest unit, so it cannot be billed in");
        }
        BigDecimal stripped = amount.stripTrailingZeros();
        this.currency = currency;
        this.amount = stripped.scale() < decimals ? stripped.setScale(decimals) : stripped;
    }

    /** Keeps every decimal. It refuses a currency with no smallest unit, such as gold. */
    @JsonCreator
    public static Money of(
            @JsonProperty(value = "currency", required = true) Currency currency,
            @JsonProperty(value = "amount", required = true) BigDecimal amount) {
        return new Money(currency, amount);
    }

    /** Nothing in this currency, from which a sum starts. */
    public static Money zero(Currency currency) {
        return new Money(currency, BigDecimal.ZERO);
    }

    /** Reads what {@link #toString} writes, such as {@code USD 2.10}. */
    public static Money parse(String text) {
        Matcher fields = CODE_AND_AMOUNT.matcher(text.strip());
        if (!fields.matches()) {
            throw new BadInputException("'" + Texts.excerpt(text) + "' is no amount of money; write it as USD 2.10");
        }
        Currency currency;
        try {
            currency = Currency.getInstance(fields.group(1).toUpperCase(Locale.ROOT));
        } catch (IllegalArgumentException e) {
            throw new BadInputException("'" + fields.group(1) + "' is no ISO 4217 currency code, such as USD", e);
        }
        return new Money(currency, new BigDecimal(fields.group(2)));
    }

    /** It always has a smallest unit, to which {@link #rounded} rounds. */
    public Currency currency() {
        return currency;
    }

    /** The amount, with at least the currency's usual decimals. */
    public BigDecimal amount() {
        return amount;
    }

    /** Returns the exact sum. Another currency is a {@link BadInputException}. */
    public Money plus(Money other) {
        return new Money(currency, amount.add(amountOf(other)));
    }

    /** Returns the exact difference, which may be negative. Another currency is a {@link BadInputException}. */
    public Money minus(Money other) {
        return new Money(currency, amount.subtract(amountOf(other)));
    }

    /** Returns the exact product, which is not rounded. */
    public Money times(BigDecimal factor) {
        return new Money(currency, amount.multiply(factor));
    }

    /** Rounds half-even to the currency's smallest unit: the cent for USD, the yen for JPY. */
    public Money rounded() {
        return new Money(currency, amount.setScale(currency.getDefaultFractionDigits(), RoundingMode.HALF_EVEN));
    }

    /**
     * Splits this amount by weight, in steps of its last decimal. The parts sum exactly to it, and a tie for the last
     * cent goes to the earlier part.
     */
    public List<Money> split(List<BigDecimal> weights) {
        BigDecimal step = amount.signum() < 0 ? amount.ulp().negate() : amount.ulp();
        return LargestRemainder.split(new BigDecimal(amount.unscaledValue().abs()), weights).stream()
                .map(steps -> new Money(currency, steps.multiply(step)))
                .toList();
    }

    private BigDecimal amountOf(Money other) {
        if (!currency.equals(other.currency)) {
            throw new BadInputException("Currencies do not mix: " + this + " and " + other);
        }
        return other.amount;
    }

    @Override
    public int compareTo(Money other) {
        return amount.compareTo(amountOf(other));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Money that && currency.equals(that.currency) && amount.compareTo(that.amount) == 0;
    }

    @Override
    public int hashCode() {
        return 31 * currency.getCurrencyCode().hashCode() + amount.hashCode();
    }

    @Override
    public String toString() {
        return currency.getCurrencyCode() + " " + amount.toPlainString();
    }

    /** Returns JSON such as <code>{"currency":"USD","amount":2.10}</code>, which a Jackson mapper also reads. */
    @Override
    public String toJson() {
        return PlainJson.object("currency", currency, "amount", amount);
    }
}
