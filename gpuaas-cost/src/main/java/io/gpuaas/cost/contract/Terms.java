package io.gpuaas.cost.contract;

import io.gpuaas.cost.amount.Require;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.LabelNames;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.value.Internal;
import io.gpuaas.model.value.Lists;
import java.math.BigDecimal;
import java.util.Currency;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.immutables.value.Value;

/**
 * What was agreed with a payer. They apply in this order: rules, commitments, tiers, other use, markup, minimum, tax, and
 * prepaid grants.
 */
@Value.Immutable
public abstract class Terms {
    /** The item that prices a core-hour that a GPU pod requested. */
    public static final String CPU = "cpu";

    /** The item that prices a GiB-hour of memory that a GPU pod requested. */
    public static final String MEMORY = "memory";

    /** A tax, such as VAT at 0.19. */
    @Internal
    public record Tax(String name, BigDecimal rate) {}

    /** The price of one unit of something other than GPU time. */
    @Internal
    public record UnitPrice(String unit, Money perUnit) {}

    record ItemPrice(String unit, Amount perUnit) {}

    Terms() {}

    /** The rate card's prices, and nothing else. */
    public static Terms none() {
        return ImmutableTerms.builder().build();
    }

    // A term that is absent is taken from the terms for every payer, and an empty one is not.
    abstract Optional<List<PriceRule>> ownRules();

    abstract Optional<List<Commitment>> ownCommitments();

    abstract Optional<Map<BigDecimal, BigDecimal>> ownTiers();

    abstract Optional<Map<String, ItemPrice>> ownPrices();

    abstract Optional<BigDecimal> ownMarkup();

    abstract Optional<Amount> ownMinimum();

    abstract Optional<List<Grant>> ownGrants();

    /** The tax on the subtotal. */
    @Internal
    public abstract Optional<Tax> tax();

    /** Who the invoice is made out to, if not just the payer's name. */
    public abstract Optional<Party> recipient();

    ImmutableTerms.Builder copy() {
        return ImmutableTerms.builder().from(this);
    }

    /** Adds a rule, after the others. */
    public Terms with(PriceRule rule) {
        return copy().ownRules(Lists.concat(rules(), List.of(rule))).build();
    }

    /** Adds a commitment. Of several for one model, the first is used first. */
    public Terms with(Commitment commitment) {
        return copy().ownCommitments(Lists.concat(commitments(), List.of(commitment)))
                .build();
    }

    /** Adds a grant. */
    public Terms with(Grant grant) {
        if (grants().stream().anyMatch(it -> it.name().equals(grant.name()))) {
            throw new BadInputException("Two grants are called " + Texts.quoted(grant.name()) + ". Give each a name.");
        }
        return copy().ownGrants(Lists.concat(grants(), List.of(grant))).build();
    }

    /** Adds a tier: the factor for the period's uncovered GPU-hours above this many. */
    public Terms withTier(double aboveGpuHours, double factor) {
        Map<BigDecimal, BigDecimal> all = new TreeMap<>(tiers());
        if (all.put(
                        Sums.plain(Require.within("A tier's GPU-hours", aboveGpuHours, 0, 1e12)),
                        PriceRule.factorOf(factor))
                != null) {
            throw new BadInputException("Two tiers begin above " + Sums.plain(aboveGpuHours) + " GPU-hours");
        }
        return copy().ownTiers(all).build();
    }

    /** Prices an item of other use, such as {@code storage} by the {@code GB-month}, or {@link #CPU} or {@link #MEMORY}. */
    public Terms withPrice(String item, String unit, String perUnit) {
        return withPrice(item, unit, Money.parse(perUnit));
    }

    /** As {@link #withPrice(String, String, String)}. */
    public Terms withPrice(String item, String unit, Money perUnit) {
        return withPrice(item, unit, Amount.of(perUnit));
    }

    Terms withPrice(String item, String unit, Amount perUnit) {
        String name = keyOf(Require.text("An item", item));
        Optional<String> fixed = Optional.ofNullable(
                Map.of(CPU, "core-hours", MEMORY, "GiB-hours").get(name));
        if (fixed.isPresent() && !unit.isEmpty() && !LabelNames.areAlike(fixed.get(), unit.replaceFirst("s?$", "s"))) {
            throw new BadInputException(name + " is priced in " + fixed.get() + ", not in " + Texts.excerpt(unit));
        }
        Map<String, ItemPrice> all = new TreeMap<>(ownPrices().orElse(Map.of()));
        if (all.put(name, new ItemPrice(fixed.orElse(unit.isBlank() ? "units" : unit.strip()), perUnit)) != null) {
            throw new BadInputException(Texts.quoted(item) + " has two prices");
        }
        return copy().ownPrices(all).build();
    }

    private static String keyOf(String item) {
        return item.toLowerCase(Locale.ROOT)
                .replaceFirst("^(v?cpus?|cores?)$", CPU)
                .replaceFirst("^(ram|mem)$", MEMORY);
    }

    /** Sets the markup on all lines, as 0.10 for 10%. */
    public Terms withMarkup(double markup) {
        return copy().ownMarkup(Sums.plain(Require.within("A markup", markup, 0, 10)))
                .build();
    }

    /** Sets the least subtotal of a period, such as {@code USD 500}. */
    public Terms withMinimum(String amount) {
        return withMinimum(Money.parse(amount));
    }

    /** As {@link #withMinimum(String)}. */
    public Terms withMinimum(Money amount) {
        return copy().ownMinimum(Amount.of(amount)).build();
    }

    /** Sets the tax on the subtotal, as 0.19 for 19%. */
    public Terms withTax(String name, double rate) {
        return copy().tax(new Tax(
                        Require.text("A tax's name", name), Sums.plain(Require.within("A tax's rate", rate, 0, 0.99))))
                .build();
    }

    /** Sets who the invoice is made out to. */
    public Terms withRecipient(Party recipient) {
        return copy().recipient(recipient).build();
    }

    /** The rules, in order. */
    public List<PriceRule> rules() {
        return ownRules().orElse(List.of());
    }

    /** The commitments, in order. */
    public List<Commitment> commitments() {
        return ownCommitments().orElse(List.of());
    }

    /** The prepaid grants. */
    public List<Grant> grants() {
        return ownGrants().orElse(List.of());
    }

    /** The factor of each tier, by the GPU-hours above which it begins. */
    public SortedMap<BigDecimal, BigDecimal> tiers() {
        return new TreeMap<>(ownTiers().orElse(Map.of()));
    }

    /** The markup, which is 0 if there is none. */
    public BigDecimal markup() {
        return ownMarkup().orElse(BigDecimal.ZERO);
    }

    /** It refuses another currency than the contract's. */
    @Internal
    public Optional<Money> minimum(Currency currency) {
        return ownMinimum()
                .map(it -> Require.wholeAmount("A minimum", it.in(currency)))
                .filter(it -> it.amount().signum() > 0);
    }

    /** The item's name may be in any case. */
    @Internal
    public Optional<UnitPrice> priceOf(String item, Currency currency) {
        return ownPrices().map(it -> it.get(keyOf(item))).map(it -> new UnitPrice(it.unit, it.perUnit.in(currency)));
    }

    /** These terms, with the others' where they say nothing. */
    Terms over(Terms others) {
        return others.copy().from(this).build();
    }

    /** Whether it has a term that needs use of its own, which a parent lacks. */
    boolean pricesUse() {
        return Stream.of(ownRules(), ownTiers(), ownPrices(), ownMinimum()).anyMatch(Optional::isPresent);
    }

    @Override
    public String toString() {
        return "Terms with " + Texts.count(rules().size(), "rule") + ", "
                + Texts.count(commitments().size(), "commitment") + " and " + Texts.count(grants().size(), "grant");
    }
}
