package io.gpuaas.cost.owning;

import io.gpuaas.cost.amount.Require;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.document.Typed;
import io.gpuaas.model.document.Choices;
import io.gpuaas.model.document.Fields;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.value.Lists;
import java.math.BigDecimal;
import java.time.YearMonth;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Reads one entry under {@code purchases}, whose amounts are for one card. */
final class PurchaseFields {
    private static final List<String> BOUGHT_KEYS = List.of(
            "pricePerCard", "lifeYears", "residual", "depreciation", "factor", "hoursByYear", "extend", "sale", "loan");
    static final List<String> KEYS =
            Lists.concat(List.of("model", "cards", "from"), BOUGHT_KEYS, List.of("lease", "watts", "hostWatts"));
    private static final int MAX_MONTHS = 360;

    private enum Method {
        STRAIGHT_LINE,
        DECLINING_BALANCE,
        BY_USE
    }

    private final Fields fields;
    private final Function<String, Money> sum;
    private final Optional<Integer> cards;
    private final Optional<YearMonth> start;

    private PurchaseFields(Fields fields, Function<String, Money> sum) {
        this.fields = fields;
        this.sum = sum;
        this.cards = fields.required("cards", "8", text -> (int) Require.within("It", Typed.count(text), 1, 1e7));
        this.start = fields.required("from", "2026-01", PurchaseFields::month);
    }

    static Optional<Purchase> read(Fields fields, Function<String, Money> sum, boolean paysForPower) {
        Optional<CardModel> model = fields.required("model", "NVIDIA H100 80GB HBM3", CardModel::of);
        PurchaseFields reader = new PurchaseFields(fields, sum);
        Optional<Purchase.Terms> terms = fields.has("lease") ? reader.leased() : reader.bought();
        if (!paysForPower) {
            fields.forbid("it needs a price under electricity, at the top of the file", "watts", "hostWatts");
        }
        Function<String, BigDecimal> power = text -> Sums.plain(
                Require.within("One card's watts", Typed.number(text.replaceFirst("(?i)\\h*W$", "")), 0, 10_000));
        BigDecimal watts = (paysForPower ? fields.required("watts", "450", power) : Optional.<BigDecimal>empty())
                .orElse(BigDecimal.ZERO);
        BigDecimal hostWatts = fields.optional("hostWatts", power).orElse(BigDecimal.ZERO);
        return fields.build(() -> new Purchase(
                model.orElseThrow(),
                reader.cards.orElseThrow(),
                reader.start.orElseThrow(),
                terms.orElseThrow(),
                watts,
                hostWatts));
    }

    static YearMonth month(String text) {
        YearMonth month = Typed.month(text);
        if (month.getYear() < 2000 || month.getYear() > 2100) {
            throw new BadInputException(month + " is not in the years 2000 to 2100");
        }
        return month;
    }

    private static int months(String text) {
        return (int) Require.within("The number of months", Typed.count(text), 1, MAX_MONTHS);
    }

    private static int monthsOfYears(String text) {
        double years = Typed.number(text.replaceFirst("(?i)\\h*years?$", ""));
        double months = 12 * Require.within("The number of years", years, 0.25, MAX_MONTHS / 12.0);
        if (months != Math.rint(months)) {
            throw new BadInputException(Texts.excerpt(text) + " years is no whole number of months");
        }
        return (int) months;
    }

    private Money forAll(String perCard) {
        return Require.wholeAmount("It", sum.apply(perCard)).times(BigDecimal.valueOf(cards.orElse(1)));
    }

    /** Takes a percentage of the price, or an amount for one card. */
    private Function<String, Money> partOf(Optional<Money> price) {
        return text -> {
            if (text.matches("0?[.,]\\d*[1-9]\\d*")) {
                throw new BadInputException(
                        "write a share of the price as a percentage, such as 10%, or give an amount for one card");
            }
            Money whole = price.orElseGet(() -> forAll("0"));
            return text.endsWith("%")
                    ? whole.times(Sums.plain(Typed.ratio(text))).rounded()
                    : forAll(text);
        };
    }

    private Optional<Purchase.Terms> leased() {
        fields.forbid("leased cards are not bought; remove this, or the lease", BOUGHT_KEYS.toArray(String[]::new));
        return fields.mapping("lease", List.of("perCardMonth", "months"), lease -> {
            Optional<Money> rent = lease.required("perCardMonth", "900", this::forAll);
            Optional<Integer> months = lease.required("months", "36", PurchaseFields::months);
            return lease.build(() -> new Purchase.Leased(rent.orElseThrow(), months.orElseThrow()));
        });
    }

    private Optional<Purchase.Terms> bought() {
        Optional<Money> price = fields.required("pricePerCard", "30000", this::forAll);
        Optional<Depreciation> first = depreciation(price);
        Optional<Depreciation> schedule =
                first.map(it -> fields.mapping("extend", List.of("from", "lifeYears", "residual"), extend -> {
                            Optional<Integer> after = extend.required("from", "2029-01", text -> monthsInto(it, text));
                            Optional<Integer> life = extend.required("lifeYears", "7", PurchaseFields::monthsOfYears);
                            Money residual =
                                    extend.optional("residual", partOf(price)).orElse(it.residual());
                            return extend.build(
                                    () -> it.extendedAfter(after.orElseThrow(), life.orElseThrow(), residual));
                        })
                        .orElse(it));
        Optional<Purchase.Borrowed> loan = price.flatMap(this::borrowed);
        return schedule.map(it -> fields.<Purchase.Terms>mapping("sale", List.of("from", "pricePerCard"), sale -> {
                    Optional<Integer> after = sale.required("from", "2030-01", text -> monthsInto(it, text));
                    Optional<Money> proceeds = sale.required("pricePerCard", "6000", partOf(price));
                    return sale.build(() -> new Purchase.Bought(it, after.orElseThrow(), proceeds.orElseThrow(), loan));
                })
                .orElseGet(() -> new Purchase.Bought(it, it.life(), it.residual(), loan)));
    }

    private int monthsInto(Depreciation schedule, String text) {
        long months = start.orElseThrow().until(month(text), ChronoUnit.MONTHS);
        if (months < 1 || months > schedule.life()) {
            throw new BadInputException("it must be within the cards' life, from "
                    + start.get().plusMonths(1) + " to " + start.get().plusMonths(schedule.life()));
        }
        return (int) months;
    }

    private Optional<Depreciation> depreciation(Optional<Money> price) {
        Optional<Integer> life = fields.required("lifeYears", "5", PurchaseFields::monthsOfYears);
        Money residual = fields.optional("residual", partOf(price)).orElseGet(() -> forAll("0"));
        Method method =
                fields.optional("depreciation", Choices.parser(Method.class)).orElse(Method.STRAIGHT_LINE);
        if (method != Method.DECLINING_BALANCE) {
            fields.forbid("it needs depreciation: decliningBalance", "factor");
        }
        if (method != Method.BY_USE) {
            fields.forbid("it needs depreciation: byUse", "hoursByYear");
        }
        double factor = fields.optional("factor", Typed::number).orElse(2.0);
        List<Double> hours = fields.values("hoursByYear", Typed::number);
        return fields.build(() -> switch (method) {
            case STRAIGHT_LINE -> Depreciation.straightLine(price.orElseThrow(), residual, life.orElseThrow());
            // A plain declining balance would leave a lump for the last month's rate.
            case DECLINING_BALANCE ->
                Depreciation.decliningThenStraight(price.orElseThrow(), residual, life.orElseThrow(), factor);
            case BY_USE -> Depreciation.byUse(price.orElseThrow(), residual, monthly(hours, life.orElseThrow()));
        });
    }

    private static double[] monthly(List<Double> byYear, int life) {
        if (byYear.size() * 12 != life) {
            throw new BadInputException(
                    "By use, lifeYears is a whole number, and hoursByYear lists the expected hours for each year");
        }
        return IntStream.range(0, life)
                .mapToDouble(month -> byYear.get(month / 12))
                .toArray();
    }

    private Optional<Purchase.Borrowed> borrowed(Money price) {
        return fields.mapping("loan", List.of("rate", "months", "down", "balloon"), loan -> {
            Optional<Double> rate = loan.required("rate", "7%", Typed::rate);
            Optional<Integer> months = loan.required("months", "36", PurchaseFields::months);
            Function<String, Money> part =
                    name -> loan.optional(name, partOf(Optional.of(price))).orElseGet(() -> forAll("0"));
            Money principal = price.minus(part.apply("down"));
            Money balloon = part.apply("balloon");
            return loan.build(() -> new Purchase.Borrowed(
                    principal, Loan.of(principal, rate.orElseThrow(), months.orElseThrow(), balloon)));
        });
    }
}
