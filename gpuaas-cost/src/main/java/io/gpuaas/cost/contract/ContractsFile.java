package io.gpuaas.cost.contract;

import io.gpuaas.cost.amount.Require;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.document.Typed;
import io.gpuaas.model.document.Fields;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.LabelNames;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.text.TypedTime;
import io.gpuaas.model.value.Lists;
import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.util.Currency;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Contracts as YAML or JSON. */
final class ContractsFile {
    static final String WHAT = "a list of contracts";
    static final List<String> KEYS = List.of("currency", "payer", "issuer", "numberPrefix", "terms", "contracts");
    private static final List<String> TERMS =
            List.of("rules", "commitments", "tiers", "prices", "markup", "minimum", "tax", "prepaid");
    private static final List<String> PARTY = List.of("name", "lines");
    private static final int MAX_ITEMS = 1000;

    private final Optional<Currency> currency;
    private final boolean namesCurrency;

    private ContractsFile(Fields top) {
        this.currency = top.optional("currency", Typed::currency);
        this.namesCurrency = top.has("currency");
    }

    static Contracts read(Fields top) {
        ContractsFile file = new ContractsFile(top);
        Optional<String> label = top.optional("payer", it -> it);
        ImmutableContracts.Builder all =
                Contracts.none().copy().currency(file.currency).payer(label);
        top.mapping("issuer", PARTY, ContractsFile::party).ifPresent(all::issuer);
        top.optional("numberPrefix", Contracts::checkedPrefix).ifPresent(all::numberPrefix);
        top.mapping("terms", TERMS, fields -> Optional.of(file.terms(fields))).ifPresent(all::terms);
        Set<List<Object>> seen = new HashSet<>();
        top.list("contracts", Lists.concat(List.of("payer", "level", "recipient"), TERMS), fields -> {
            Optional<String> payer = fields.required("payer", "search", it -> it);
            Optional<String> level =
                    fields.optional("level", it -> it).filter(it -> !LabelNames.areAlike(it, label.orElse("team")));
            Terms terms = file.terms(fields)
                    .copy()
                    .recipient(fields.mapping("recipient", PARTY, ContractsFile::party))
                    .build();
            if (payer.isPresent() && !seen.add(List.of(level.map(LabelNames::folded), payer))) {
                fields.fault("payer", "this payer has two contracts; keep one");
            }
            return fields.build(() -> level.isEmpty()
                    ? all.putByPayer(payer.orElseThrow(), terms)
                    : all.putByParent(
                            new Contracts.Parent(level.get(), payer.orElseThrow()), Contracts.checkedForParent(terms)));
        });
        return top.finish(all::build);
    }

    private static Optional<Party> party(Fields fields) {
        Optional<String> name = fields.required("name", "Acme GPU Platform", it -> it);
        String[] lines =
                fields.values("lines", it -> it).stream().flatMap(String::lines).toArray(String[]::new);
        return fields.build(() -> Party.of(name.orElseThrow(), lines));
    }

    private Terms terms(Fields fields) {
        fields.limit(MAX_ITEMS, "rules", "commitments", "tiers", "prices", "prepaid");
        fields.requireFilled("markup", "minimum", "tax");
        // An empty list takes the term away from this payer.
        Terms terms = ImmutableTerms.builder()
                .ownRules(given(
                        fields,
                        "rules",
                        fields.list("rules", List.of("name", "where", "hours", "days", "factor"), ContractsFile::rule)))
                .ownCommitments(given(
                        fields,
                        "commitments",
                        fields.list(
                                "commitments", List.of("model", "gpus", "perHour", "from", "to"), this::commitment)))
                .ownTiers(given(fields, "tiers", Map.<BigDecimal, BigDecimal>of()))
                .ownPrices(given(fields, "prices", Map.<String, Terms.ItemPrice>of()))
                .ownGrants(given(fields, "prepaid", List.<Grant>of()))
                .ownMarkup(fields.optional(
                        "markup", it -> Terms.none().withMarkup(Typed.ratio(it)).markup()))
                .ownMinimum(fields.optional("minimum", this::sum))
                .build();
        return withItems(new AtomicReference<>(terms), fields);
    }

    /** Each item is added by itself, so that a fault in it, or a clash with an earlier one, is reported at its place. */
    private Terms withItems(AtomicReference<Terms> terms, Fields fields) {
        fields.list("tiers", List.of("above", "factor"), tier -> {
            Optional<Double> above = tier.required("above", "100", Typed::number);
            Optional<Double> factor = tier.required("factor", "0.9", ContractsFile::factor);
            return tier.build(() -> terms.updateAndGet(it -> it.withTier(above.orElseThrow(), factor.orElseThrow())));
        });
        fields.list("prices", List.of("item", "unit", "perUnit"), price -> {
            Optional<String> item = price.required("item", "storage", it -> it);
            Optional<Amount> perUnit = price.required("perUnit", "0.02", this::price);
            String unit = price.optional("unit", it -> it).orElse("");
            return price.build(
                    () -> terms.updateAndGet(it -> it.withPrice(item.orElseThrow(), unit, perUnit.orElseThrow())));
        });
        fields.list(
                "prepaid",
                List.of("name", "amount", "from", "to"),
                grant -> grant(grant).flatMap(read -> grant.build(() -> terms.updateAndGet(it -> it.with(read)))));
        fields.mapping("tax", List.of("name", "rate"), tax -> {
            String name = tax.optional("name", it -> it).orElse("Tax");
            Optional<Double> rate = tax.required("rate", "0.19", Typed::ratio);
            return tax.build(() -> terms.updateAndGet(it -> it.withTax(name, rate.orElseThrow())));
        });
        return Objects.requireNonNull(terms.get());
    }

    private static <T> Optional<T> given(Fields fields, String name, T value) {
        return Optional.of(value).filter(it -> fields.has(name));
    }

    private static Optional<PriceRule> rule(Fields fields) {
        fields.requireFilled("where", "days", "hours");
        ImmutablePriceRule.Builder rule = ImmutablePriceRule.builder()
                .name(fields.optional("name", it -> it).orElse("Agreed price"))
                .hours(fields.optional("hours", ClockHours::parse))
                .days(fields.values("days", ContractsFile::day));
        fields.required("factor", "0.7", ContractsFile::factor).map(Sums::plain).ifPresent(rule::factor);
        Map<String, String> conditions = fields.pairs("where", it -> it);
        return fields.build(() -> {
            PriceRule built = rule.build();
            for (Map.Entry<String, String> condition : conditions.entrySet()) {
                built = built.where(condition.getKey(), condition.getValue());
            }
            return built;
        });
    }

    private static double factor(String text) {
        return PriceRule.factorOf(text.endsWith("%") ? Typed.ratio(text) : Typed.number(text))
                .doubleValue();
    }

    private static DayOfWeek day(String text) {
        return Stream.of(DayOfWeek.values())
                .filter(it -> text.length() >= 3 && it.name().startsWith(text.toUpperCase(Locale.ROOT)))
                .findFirst()
                .orElseThrow(() ->
                        new BadInputException("'" + Texts.excerpt(text) + "' is no day; list each, as [sat, sun]"));
    }

    private Optional<Commitment> commitment(Fields fields) {
        Optional<CardModel> model = fields.required("model", "NVIDIA H100 80GB HBM3", CardModel::of);
        Optional<Double> gpus = fields.required("gpus", "8", Typed::number);
        Optional<Amount> perHour = fields.required("perHour", "2.00", this::price);
        Supplier<Dates> dates = dates(fields);
        return fields.build(() -> Commitment.of(model.orElseThrow(), gpus.orElseThrow(), perHour.orElseThrow())
                .withDates(dates.get()));
    }

    private Optional<Grant> grant(Fields fields) {
        Optional<Amount> amount = fields.required("amount", "10000", this::sum);
        Optional<String> name = fields.optional("name", it -> it);
        Supplier<Dates> dates = dates(fields);
        return fields.build(() -> ImmutableGrant.builder()
                .value(amount.orElseThrow())
                .dates(dates.get())
                .givenName(name)
                .build());
    }

    private static Supplier<Dates> dates(Fields fields) {
        Optional<TypedTime> from = fields.optional("from", TypedTime::parse);
        Optional<TypedTime> to = fields.optional("to", TypedTime::parse);
        return () -> new Dates(from, to);
    }

    private Amount price(String text) {
        return amount(text, Typed.money(currency));
    }

    private Amount sum(String text) {
        return amount(
                text, Typed.sum(currency).andThen(it -> currency.isPresent() ? Require.wholeAmount("It", it) : it));
    }

    private Amount amount(String text, Function<String, Money> parser) {
        BigDecimal value = Texts.trimmed(parser.apply(text).amount());
        if (!namesCurrency && !text.matches("[-+\\d.,eE\\h_']+")) {
            throw new BadInputException(
                    "an amount with a currency needs that at the top of the file, such as currency: USD");
        }
        return new Amount(value, currency);
    }
}
