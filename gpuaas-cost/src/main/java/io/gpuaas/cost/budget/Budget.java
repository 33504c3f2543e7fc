package io.gpuaas.cost.budget;

import io.gpuaas.cost.amount.Require;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.document.Typed;
import io.gpuaas.model.document.Fields;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Path;
import java.util.Currency;
import java.util.List;
import java.util.Optional;
import org.immutables.value.Value;

/** What one payer may use in a period, in money or in GPU-hours. */
@Value.Immutable
public abstract class Budget implements JsonResult {
    private static final List<String> KEYS = List.of("currency", "budgets");

    Budget() {}

    /** Takes an amount such as {@code USD 30000}. */
    public static Budget of(String payer, String amount) {
        return of(payer, Money.parse(amount));
    }

    /** Takes an amount of zero or more, in whole cents. */
    public static Budget of(String payer, Money amount) {
        return ImmutableBudget.builder().payer(payer).amount(amount).build();
    }

    /** Takes from 0 to 10^12 GPU-hours. */
    public static Budget of(String payer, GpuTime time) {
        Require.within("A budget's GPU-hours", time.hours().doubleValue(), 0, 1e12);
        return ImmutableBudget.builder().payer(payer).gpuHours(time.hours()).build();
    }

    /** Reads YAML or JSON of at most 2 MiB. */
    public static List<Budget> read(Path file) {
        Fields top = Fields.read(file, "a list of budgets", KEYS);
        Optional<Currency> currency = top.optional("currency", Typed::currency);
        List<Budget> budgets = top.list("budgets", List.of("payer", "level", "amount", "gpuHours"), fields -> {
            if (fields.has("amount") && !top.has("currency")) {
                fields.fault("amount", "it needs a currency at the top of the file, such as currency: USD");
            }
            ImmutableBudget.Builder budget = ImmutableBudget.builder()
                    .level(fields.optional("level", it -> it))
                    .amount(fields.optional("amount", Typed.sum(currency)))
                    .gpuHours(fields.optional("gpuHours", Typed::number).map(Sums::plain));
            fields.required("payer", "search", it -> it).ifPresent(budget::payer);
            return fields.build(budget::build);
        });
        if (budgets.isEmpty() && top.isSound()) {
            top.fault("budgets", "there are none; list a payer and its amount or gpuHours");
        }
        return top.finish(() -> List.copyOf(budgets));
    }

    /** A value of the policy's payer label, which is {@code team} unless it says otherwise, or of the {@link #level}. */
    public abstract String payer();

    /** Present for the budget of a parent: the label that names it, such as {@code department}. */
    public abstract Optional<String> level();

    /** Returns it as the budget of a parent, which all payers below it spend. */
    public Budget withLevel(String level) {
        return ImmutableBudget.builder()
                .from(this)
                .level(Require.text("A level", level))
                .build();
    }

    /** Empty for a budget in GPU-hours. */
    public abstract Optional<Money> amount();

    /** Empty for a budget in money. */
    public Optional<GpuTime> gpuTime() {
        return gpuHours().map(it -> GpuTime.ofHours(it.setScale(9, RoundingMode.HALF_EVEN)));
    }

    abstract Optional<BigDecimal> gpuHours();

    /** The currency's code, or {@code GPU-hours}. */
    public String unit() {
        return amount().map(it -> it.currency().getCurrencyCode()).orElse("GPU-hours");
    }

    BigDecimal limit() {
        return amount().map(Money::amount).or(this::gpuHours).orElseThrow();
    }

    @Value.Check
    void check() {
        Require.text("A budget's payer", payer());
        amount().ifPresent(it -> Require.wholeAmount("A budget", it));
        if (amount().isPresent() == gpuHours().isPresent()) {
            throw new BadInputException("A budget has an amount or gpuHours. For both, list the payer twice.");
        }
    }

    @Override
    public String toString() {
        return SafeText.printable(payer()) + ": " + Texts.grouped(limit()) + " " + unit();
    }
}
