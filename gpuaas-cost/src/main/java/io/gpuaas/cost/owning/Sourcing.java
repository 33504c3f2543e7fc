package io.gpuaas.cost.owning;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuaas.allocation.io.TextTable;
import io.gpuaas.cost.amount.Require;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.output.Keys;
import io.gpuaas.cost.output.Rows;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.value.Lists;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Compares owning cards with reserving, renting, serverless and an API, for the same finished work. */
public final class Sourcing implements JsonResult {
    private final OwnedFleet fleet;
    private final SourcingInputs inputs;
    private final List<SourcingOption> options;

    Sourcing(OwnedFleet fleet, SourcingInputs inputs) {
        this.fleet = fleet;
        this.inputs = inputs;
        this.options = SourcingPrices.of(fleet, inputs);
    }

    /** Owning, and then the offers. */
    public List<SourcingOption> options() {
        return options;
    }

    /** Owning is named {@code Own}. */
    public SourcingOption option(String name) {
        return Keys.find(options, it -> Map.of("name", it.name()), List.of("name"), name)
                .orElseThrow(() -> new BadInputException("No option is called " + Texts.excerpt(name) + ". There are: "
                        + Texts.some(options, SourcingOption::name)));
    }

    /** The option with the lowest undiscounted total. Owning wins a tie. */
    public SourcingOption cheapest() {
        return Collections.min(options, Comparator.comparing(SourcingOption::total));
    }

    /** Sets the share of the owned cards' time that does work. Their power draw is unchanged. */
    public Sourcing withUtilization(double utilization) {
        return new Sourcing(fleet, inputs.at(utilization));
    }

    /** Keeps bought cards for this many years, with no earlier sale. They are then sold at their residual value. */
    public Sourcing withLifeYears(int years) {
        Require.within("The life in years", years, 1, 30);
        return with(bought -> bought.keptFor(12 * years, bought.depreciation().residual()));
    }

    /** Sets the share of their price that bought cards fetch when they are sold or reach the end of their life. */
    public Sourcing withResidual(double share) {
        BigDecimal part = Sums.plain(Require.within("The residual share", share, 0, 1));
        return with(bought ->
                bought.keptFor(bought.months(), bought.price().times(part).rounded()));
    }

    private Sourcing with(UnaryOperator<Purchase.Bought> change) {
        return new Sourcing(fleet.with(it -> it.model().equals(inputs.model()) ? it.ifBought(change) : it), inputs);
    }

    /** This comparison with one thing changed at a time: the life, the residual value or the utilization. */
    private Map<String, Sourcing> sensitivity() {
        Map<String, Sourcing> cases = new LinkedHashMap<>();
        if (fleet.purchases().stream()
                .anyMatch(it -> it.model().equals(inputs.model()) && it.terms() instanceof Purchase.Bought)) {
            IntStream.of(3, 5, 7, 8).forEach(years -> cases.put("kept " + years + " years", withLifeYears(years)));
            IntStream.of(0, 10, 20, 30)
                    .forEach(percent -> cases.put("sold for " + percent + "%", withResidual(percent / 100.0)));
        }
        IntStream.of(20, 40, 60, 80, 100)
                .forEach(percent -> cases.put("utilization " + percent + "%", withUtilization(percent / 100.0)));
        return Collections.unmodifiableMap(cases);
    }

    private Rows rows() {
        Rows rows = new Rows(
                List.of("option"),
                "total",
                "perUsedGpuHour",
                "perFinishedJob",
                "perMillionAcceptedTokens",
                "breakEven",
                "npvOfOwning",
                "paybackMonths");
        options.forEach(it -> rows.add(
                Map.of("option", it.name()),
                it.total(),
                it.perUsedGpuHour(),
                it.perFinishedJob(),
                it.perMillionAcceptedTokens(),
                it.breakEven(),
                it.npvOfOwning(),
                it.paybackMonths().stream().boxed().findFirst()));
        return rows;
    }

    /** Returns the options, and then the break-even utilization under other lives, residual values and loads. */
    public String toTable() {
        TextTable cases = TextTable.headed(
                2,
                Lists.concat(
                        List.of("If", "Cheapest", "Own per used GPU-hour"),
                        breakEvens(it -> "Break-even: " + it.name())));
        sensitivity().forEach((name, it) -> {
            Money own = it.options.get(0).perUsedGpuHour().orElseThrow();
            cases.addRow(Lists.concat(
                    List.of(name, it.cheapest().name(), Texts.fixed(own.amount(), 4)),
                    it.breakEvens(option -> Texts.percent(option.breakEven()))));
        });
        return SafeText.printable(inputs.model().name()) + " at "
                + Texts.percent(OptionalDouble.of(inputs.utilization())) + " utilization, in " + fleet.currency()
                + "\n\n" + rows().table() + "\n" + cases;
    }

    private List<String> breakEvens(Function<SourcingOption, String> cell) {
        return options.stream()
                .filter(it -> it.breakEven().isPresent())
                .map(cell)
                .toList();
    }

    void putIn(ObjectNode tree) {
        putOptions(tree.put("model", inputs.model().name()));
        ArrayNode cases = tree.putArray("sensitivity");
        sensitivity().forEach((name, it) -> it.putOptions(cases.addObject().put("if", name)));
    }

    private void putOptions(ObjectNode tree) {
        tree.put("utilization", Sums.plain(inputs.utilization()))
                .put("cheapest", cheapest().name());
        rows().putIn(tree, "options");
    }

    @Override
    public String toString() {
        return toTable();
    }
}
