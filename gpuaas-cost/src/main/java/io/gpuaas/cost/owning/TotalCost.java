package io.gpuaas.cost.owning;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.allocation.meter.PowerUse;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.output.Rows;
import io.gpuaas.cost.rate.Rate;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.model.document.Fields;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Path;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** What bought and leased cards cost over their service, and the hourly rates that recover it. */
public final class TotalCost implements JsonResult {
    private static final int RATE_DECIMALS = 10;

    private final OwnedFleet fleet;
    private final Optional<SourcingInputs> inputs;
    private final Optional<PowerUse> power;
    private final Map<CardModel, Account> accounts;

    private TotalCost(TcoFile file, Optional<PowerUse> power) {
        this.fleet = file.fleet()
                .with(purchase -> measured(power, purchase.model())
                        .map(purchase::withWatts)
                        .orElse(purchase));
        this.inputs = file.inputs();
        this.power = power;
        this.accounts = Accounts.of(fleet);
    }

    /**
     * Reads YAML or JSON of at most 2 MiB.
     *
     * @throws BadInputException with every fault in the file, each with its place
     */
    public static TotalCost read(Path file) {
        return new TotalCost(TcoFile.read(Fields.read(file, TcoFile.WHAT, TcoFile.KEYS)), Optional.empty());
    }

    /** Reads the text of a YAML file, as {@link #read} does. */
    public static TotalCost parse(String yaml) {
        return new TotalCost(TcoFile.read(Fields.parse("TCO", yaml, TcoFile.WHAT, TcoFile.KEYS)), Optional.empty());
    }

    /** Uses each measured model's mean power draw in place of its {@code watts}, for its whole service life. */
    public TotalCost withPower(PowerUse measured) {
        if (fleet.perKwh().isEmpty()) {
            throw new BadInputException("Measured power needs a price: add electricity, with perKwh and pue");
        }
        return new TotalCost(new TcoFile(fleet, inputs), Optional.of(measured));
    }

    private static Optional<BigDecimal> measured(Optional<PowerUse> power, CardModel model) {
        return power.map(it -> it.meanWatts().get(model))
                .map(watts -> BigDecimal.valueOf(watts).setScale(1, RoundingMode.HALF_EVEN));
    }

    /** Each item's cost over the whole service, such as {@code Depreciation}. They sum to the total. */
    public Map<String, Money> items() {
        Map<String, Money> items = new LinkedHashMap<>();
        accounts.values()
                .forEach(account -> account.items.forEach((name, cost) -> items.merge(name, cost, Money::plus)));
        return Collections.unmodifiableMap(items);
    }

    /** The undiscounted cost of all cards over their whole service life. */
    public Money total() {
        return Sums.of(fleet.currency(), accounts.values(), Account::total);
    }

    /** The cost of each month in which there are cards. A gain or loss on resale is in none. */
    public SortedMap<YearMonth, Money> byMonth() {
        SortedMap<YearMonth, Money> months = new TreeMap<>();
        accounts.values()
                .forEach(account -> account.months.forEach((month, it) -> months.merge(month, it.cost, Money::plus)));
        return Collections.unmodifiableSortedMap(months);
    }

    /** The cash flows by month, from the first payment. They sum to minus the total. */
    public CashFlows cashFlows() {
        NavigableMap<YearMonth, Money> flows = new TreeMap<>();
        accounts.values()
                .forEach(account ->
                        account.paid.forEach((month, paid) -> flows.merge(month, Sums.negated(paid), Money::plus)));
        return Account.flowsOf(flows);
    }

    /** All payments at their value on the day of the first. Empty if there is no discount rate. */
    public Optional<Money> presentCost() {
        return fleet.presentValue(cashFlows()).map(Sums::negated);
    }

    /**
     * A rate for each model and month: the month's cost divided by all card-hours, allocated or not. Cards that stay
     * after their useful life are priced at the running costs of their last month.
     */
    public RateCard rates() {
        List<Rate> rates = new ArrayList<>();
        accounts.forEach((model, account) -> account.months.forEach((month, it) -> {
            rates.add(rate(model, it.cost, it.cardHours, month));
            if (!account.months.containsKey(month.plusMonths(1))) {
                rates.add(rate(model, it.running, it.cardHours, month.plusMonths(1)));
            }
        }));
        return RateCard.of(rates);
    }

    private static Rate rate(CardModel model, Money cost, BigDecimal hours, YearMonth from) {
        return Rate.of(model, Sums.divided(cost, hours, RATE_DECIMALS))
                .withStart(from.atDay(1).toString());
    }

    /** Present if the file has {@code compare}. */
    public Optional<Sourcing> sourcing() {
        return inputs.map(it -> new Sourcing(fleet, it));
    }

    /** Says if no electricity is counted, or if a model's power was not measured. */
    public List<Finding> findings() {
        if (fleet.perKwh().isEmpty()) {
            return List.of(Finding.of(
                    Finding.Code.NO_POWER,
                    "No electricity is counted.",
                    "Add electricity, unless another cost holds it."));
        }
        List<String> unmeasured = accounts.keySet().stream()
                .filter(model -> power.isPresent() && measured(power, model).isEmpty())
                .map(model -> Texts.excerpt(model.name()))
                .toList();
        return unmeasured.isEmpty()
                ? List.of()
                : List.of(Finding.of(
                        Finding.Code.NO_POWER,
                        "No power was measured for " + Texts.some(unmeasured) + ", so the file's watts stand.",
                        "Check the model's name and the window. " + power.orElseThrow()));
    }

    private Rows itemRows() {
        Rows rows = new Rows(List.of("model", "item"), "cost", "perCardHour");
        accounts.forEach((model, account) -> account.items.forEach((item, cost) -> rows.add(
                Map.of("model", model.name(), "item", item), cost, Sums.divided(cost, account.cardHours(), 4))));
        return rows;
    }

    private Rows modelRows() {
        Rows rows = new Rows(List.of("model"), "from", "to", "cardHours", "measuredWatts", "cost", "perCardHour");
        accounts.forEach((model, it) -> rows.add(
                Map.of("model", model.name()),
                it.months.firstKey(),
                it.months.lastKey().plusMonths(1),
                it.cardHours(),
                measured(power, model),
                it.total(),
                Sums.divided(it.total(), it.cardHours(), 4)));
        return rows;
    }

    /** Returns the items, each model's total, and any comparison. */
    public String toTable() {
        return "Total cost: " + fleet.currency() + " " + Texts.grouped(total().amount())
                + presentCost()
                        .map(it -> ", or " + Texts.grouped(it.amount()) + " at present value")
                        .orElse("")
                + "\n\n" + modelRows().table() + "\n" + itemRows().table()
                + sourcing().map(it -> "\n" + it.toTable()).orElse("");
    }

    /** Returns the totals, models, items and months, any comparison, and the findings. */
    @Override
    public String toJson() {
        ObjectNode tree = Json.object()
                .put("currency", fleet.currency().getCurrencyCode())
                .put("total", total().amount())
                .put("presentCost", presentCost().map(Money::amount).orElse(null));
        itemRows().putIn(modelRows().putIn(tree, "models"), "items");
        ObjectNode months = tree.putObject("months");
        byMonth().forEach((month, cost) -> months.put(month.toString(), cost.amount()));
        sourcing().ifPresent(it -> it.putIn(tree.putObject("compare")));
        return Json.print(Json.withFindings(tree, findings()));
    }

    /** Returns the items of each model. */
    public String toCsv() {
        return itemRows().csv(fleet.currency());
    }

    @Override
    public String toString() {
        return "TotalCost of "
                + Texts.count(
                        fleet.purchases().stream().mapToLong(Purchase::cards).sum(), "card") + ": " + total();
    }
}
