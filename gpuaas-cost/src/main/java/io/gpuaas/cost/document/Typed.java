package io.gpuaas.cost.document;

import io.gpuaas.allocation.io.NumberColumn;
import io.gpuaas.allocation.io.Sheet;
import io.gpuaas.cost.amount.Require;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.text.TypedTime;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.YearMonth;
import java.util.Arrays;
import java.util.Currency;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses numbers, prices and months as people type them. */
public final class Typed {
    /** Used while checking the rest of a file that has no valid currency. */
    private static final Currency FALLBACK_CURRENCY = Currency.getInstance("USD");

    private static final Pattern MONTH = Pattern.compile("(\\d{4})[-/.](\\d\\d?)|(\\w+)[-/. ]+(\\d{4})");

    private static final Pattern AMBIGUOUS_PRICE = Pattern.compile("(?<![\\d.,])[1-9]\\d{0,2}[.,]\\d{3}(?![\\d.,eE])");
    private static final int MAX_PRICE_CHARS = 48;
    private static final Pattern WITH_UNIT =
            Pattern.compile("([A-Za-z]{3}|[A-Z]{0,2}\\p{Sc})?\\h*([-+\\d.,].*?)\\h*([A-Za-z]{3}|\\p{Sc})?");
    private static final Pattern PLAIN = Pattern.compile("[-+]?(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?[01]?\\d)?");
    private static final Pattern COMMA_GROUPS = Pattern.compile("-?[1-9]\\d{0,2}(,\\d{3})+(\\.\\d+)?");
    private static final Pattern DECIMAL_COMMA = Pattern.compile("-?(\\d+|[1-9]\\d{0,2}(\\.\\d{3})+),\\d+");

    private Typed() {}

    public static Currency currency(String code) {
        try {
            return Money.zero(Currency.getInstance(code.toUpperCase(Locale.ROOT)))
                    .currency();
        } catch (IllegalArgumentException e) {
            throw new BadInputException("'" + Texts.excerpt(code) + "' is no ISO 4217 currency code, such as USD", e);
        }
    }

    /** Parses an amount of zero or more. The currency is empty if the file lacks one, which is reported separately. */
    public static Function<String, Money> money(Optional<Currency> currency) {
        return text -> Money.of(currency.orElse(FALLBACK_CURRENCY), price(text, currency.orElse(null)));
    }

    /** As {@link #money}, for large sums. It refuses 30.000 or 83.333, whose dot could be a decimal or a thousands mark. */
    public static Function<String, Money> sum(Optional<Currency> currency) {
        return text -> money(currency).apply(unambiguous(text, currency));
    }

    private static String unambiguous(String text, Optional<Currency> currency) {
        String digits = text.replaceAll("(?<=\\d)[\\h_'](?=\\d{3})", "");
        if (digits.matches("\\D*[1-9]\\d{0,2}\\.\\d{3}\\D*")
                && currency.filter(it -> it.getDefaultFractionDigits() >= 3).isEmpty()) {
            throw new BadInputException("'" + Texts.excerpt(text)
                    + "' is ambiguous; write thousands with no mark, or round it to the currency's smallest unit");
        }
        return digits.matches("\\D*[1-9]\\d{0,2}(\\.\\d{3}){2,}\\D*") ? digits.replace(".", "") : digits;
    }

    /**
     * As {@link #money}, for a column whose other cells show which decimal mark a price such as 1.125 uses. One pasted
     * row could suggest the wrong mark, so in a currency with cents it is never read as thousands.
     */
    public static BiFunction<Currency, String, Money> prices(Sheet sheet, String column) {
        NumberColumn numbers = new NumberColumn(sheet, column);
        return (currency, text) -> money(Optional.of(currency))
                .apply(AMBIGUOUS_PRICE.matcher(text).replaceFirst(it -> {
                    BigDecimal price = numbers.parse(it.group());
                    if (price.intValue() >= 1000 && currency.getDefaultFractionDigits() > 0) {
                        throw new BadInputException(
                                "'" + it.group()
                                        + "' is ambiguous, as other rows have the other decimal mark; use one mark, and none between thousands");
                    }
                    return price.toPlainString();
                }));
    }

    /** Parses a number of zero or more. */
    public static double number(String text) {
        try {
            if (!text.matches("[-+\\d.,eE\\h_']+") || text.matches("[1-9]\\d{0,2}\\.000")) {
                throw new BadInputException("no number");
            }
            return price(text.replaceAll("(?<=\\d)[\\h_'](?=\\d{3})", ""), null).doubleValue();
        } catch (BadInputException e) {
            throw new BadInputException(
                    "'" + Texts.excerpt(text) + "' is no plain number of zero or more; write it as 1500 or 1.5", e);
        }
    }

    public static int count(String text) {
        double number = number(text);
        if (number != Math.rint(number) || number > 1e9) {
            throw new BadInputException("'" + Texts.excerpt(text) + "' is no whole number up to a billion");
        }
        return (int) number;
    }

    public static Duration hours(String text) {
        return Duration.ofSeconds(
                Math.round(3600 * Require.within("It", number(text.replaceFirst("(?i)\\h*h(ours?)?$", "")), 0, 1e6)));
    }

    /** Takes 0.08 or 8%, and refuses a bare 8. */
    public static double ratio(String text) {
        boolean isPercent = text.endsWith("%");
        BigDecimal number = BigDecimal.valueOf(number(text.replaceFirst("\\h*%$", "")));
        if (!isPercent && number.compareTo(BigDecimal.ONE) > 0) {
            throw new BadInputException(Texts.excerpt(text) + " is over 1; write it as " + Texts.excerpt(text) + "%");
        }
        return number.movePointLeft(isPercent ? 2 : 0).doubleValue();
    }

    /** A yearly rate. A bare 1 is refused too, as it is more likely 1% than 100%. */
    public static double rate(String text) {
        double rate = ratio(text);
        if (rate >= 1) {
            throw new BadInputException("a yearly rate must be under 100%; write it as 7% or 0.07");
        }
        return rate;
    }

    /** Accepts a month, or its first day, which is how a spreadsheet rewrites a month. */
    public static YearMonth month(String text) {
        Matcher fields = MONTH.matcher(text.strip());
        String date = !fields.matches()
                ? text
                : fields.group(1) != null
                        ? fields.group(1) + "-" + fields.group(2) + "-1"
                        : "1." + fields.group(3) + "." + fields.group(4);
        TypedTime time = TypedTime.parse(date);
        if (time.date().getDayOfMonth() != 1) {
            throw new BadInputException(
                    "'" + Texts.excerpt(text) + "' is within a month; write " + YearMonth.from(time.date()));
        }
        return YearMonth.from(time.date());
    }

    /** Refuses a price that could mean two amounts. The currency is null if the file lacks one, which is reported separately. */
    private static BigDecimal price(String text, @Nullable Currency currency) {
        Matcher fields = WITH_UNIT.matcher(text);
        if (text.length() > MAX_PRICE_CHARS || !fields.matches()) {
            throw noPrice(text);
        }
        BigDecimal amount = amountOf(fields.group(2), text);
        for (String unit : Arrays.asList(fields.group(1), fields.group(3))) {
            if (unit != null && currency != null && !names(unit, currency)) {
                throw new BadInputException("'" + text + "' is not in the file's currency, " + currency);
            }
        }
        if (amount.signum() < 0) {
            throw new BadInputException(text + " is negative; a price must be zero or more");
        }
        return amount;
    }

    private static BigDecimal amountOf(String digits, String text) {
        if (PLAIN.matcher(digits).matches()) {
            return new BigDecimal(digits);
        }
        boolean grouped = COMMA_GROUPS.matcher(digits).matches();
        boolean decimal = DECIMAL_COMMA.matcher(digits).matches();
        String ifGrouped = digits.replace(",", "");
        String ifDecimal = digits.replace(".", "").replace(',', '.');
        if (grouped && decimal) {
            throw new BadInputException(
                    "'" + text + "' is ambiguous; write " + ifGrouped + " or " + ifDecimal + ", whichever you mean");
        }
        if (!grouped && !decimal) {
            throw noPrice(text);
        }
        return new BigDecimal(grouped ? ifGrouped : ifDecimal);
    }

    private static boolean names(String unit, Currency currency) {
        return unit.equalsIgnoreCase(currency.getCurrencyCode())
                || currency.getSymbol(Locale.US).endsWith(unit);
    }

    private static BadInputException noPrice(String text) {
        return new BadInputException("'" + Texts.excerpt(text) + "' is no price; write it as 2.50");
    }
}
