package io.gpuaas.cost.capacity;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuaas.allocation.io.FindingTable;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.amount.Require;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.capacity.CapacityLine.Rule;
import io.gpuaas.cost.output.Rows;
import io.gpuaas.cost.rate.PurchaseOption;
import io.gpuaas.cost.rate.Rate;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.cost.statement.Statement;
import io.gpuaas.model.document.Choices;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Window;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What to reserve and what to rent of each model, if demand stays as a ledger shows it.
 *
 * <p>The need in each quarter hour is the mean of held and queued cards, plus the headroom, rounded up.
 */
public final class CapacityPlan implements JsonResult {
    private static final double DEFAULT_HEADROOM = 0.25;

    /** The hourly price of one model. */
    private record Prices(Money reserved, Money onDemand) {}

    private final Window window;
    private final RateCard rates;
    private final double headroom;
    private final List<CapacityLine> lines = new ArrayList<>();
    private final List<Finding> findings = new ArrayList<>();

    private CapacityPlan(Ledger held, RateCard rates, double headroom, Optional<Ledger> queued) {
        this.window = held.window();
        this.rates = rates;
        this.headroom = Require.within("The headroom", headroom, 0, 10);
        List<Ledger> both = Stream.concat(Stream.of(held), queued.stream()).toList();
        both.stream().flatMap(it -> pricedFindings(it, rates)).distinct().forEach(findings::add);
        both.stream()
                .flatMap(it -> it.by("model").keySet().stream())
                .sorted()
                .map(key -> key.get("model").map(CardModel::of))
                .distinct()
                .forEach(model -> {
                    UnaryOperator<Ledger> narrow =
                            it -> it.where("model", model.map(CardModel::name).orElse(""));
                    BigDecimal growth = Sums.plain(headroom).add(BigDecimal.ONE);
                    plan(model, new CardDemand(narrow.apply(held), queued.map(narrow), growth));
                });
    }

    /** Plans with a headroom of 25%, and no queue. */
    public static CapacityPlan of(Ledger held, RateCard rates) {
        return of(held, rates, DEFAULT_HEADROOM);
    }

    /** Compares the {@code reserved} rate, or else the {@code owned} one, with the on-demand rate. */
    public static CapacityPlan of(Ledger held, RateCard rates, double headroom) {
        return new CapacityPlan(held, rates, headroom, Optional.empty());
    }

    /** Adds queued demand. In the second ledger, each job holds its GPUs from submission until its start. */
    public static CapacityPlan of(Ledger held, RateCard rates, double headroom, Ledger queued) {
        return new CapacityPlan(held, rates, headroom, Optional.of(queued.during(held.window())));
    }

    /** A plan needs no rate for every card. A statement that selects no card prices the findings without requiring one. */
    private static Stream<Finding> pricedFindings(Ledger ledger, RateCard rates) {
        Set<String> own = ledger.findings().stream().map(Finding::toString).collect(Collectors.toSet());
        return Statement.of(ledger.where("card"), rates).findings().stream().filter(it -> own.contains(it.toString()));
    }

    private void plan(Optional<CardModel> model, CardDemand demand) {
        String name = Texts.excerpt(model.map(CardModel::name).orElse("unnamed cards"));
        if (!demand.duration().equals(window.duration())) {
            findings.add(Finding.of(
                    Finding.Code.SCRAPE_GAP,
                    "The plan for " + name + " leaves out "
                            + Texts.count(
                                    window.duration().minus(demand.duration()).toMinutes(), "minute")
                            + " in which most of its cards were unobserved.",
                    "Its costs are for the rest of the time."));
        }
        Optional<Prices> prices = pricesOf(model);
        long p95 = demand.enoughForAllBut(BigDecimal.valueOf(5), BigDecimal.valueOf(100));
        lines.add(lineOf(model, Rule.P95, p95, demand, prices));
        if (prices.isPresent()) {
            long cheapest = demand.enoughForAllBut(
                    prices.get().reserved().amount(), prices.get().onDemand().amount());
            lines.add(lineOf(model, Rule.LEAST_COST, cheapest, demand, prices));
        } else {
            findings.add(Finding.of(
                    Finding.Code.UNMATCHED_RULE,
                    "The least cost for " + name
                            + " is not known: the rate card lacks a price to reserve it, or one to rent it.",
                    "Give it a rate with option: reserved, and one with no option."));
        }
    }

    /** Takes the rates in force at the window's end, since a plan is for what follows it. */
    private Optional<Prices> pricesOf(Optional<CardModel> model) {
        Function<Rate, Instant> start = rate -> rate.start(window.zone()).orElse(Instant.MIN);
        List<Rate> latestFirst = rates.rates().stream()
                .filter(rate -> rate.profile().isEmpty() && rate.pool().isEmpty())
                .filter(rate -> !start.apply(rate).isAfter(window.end()))
                .sorted(Comparator.comparing(start).reversed())
                .toList();
        Function<Optional<PurchaseOption>, Optional<Money>> price = option -> Stream.of(model, Optional.empty())
                .flatMap(name -> latestFirst.stream()
                        .filter(rate ->
                                rate.model().equals(name) && rate.option().equals(option)))
                .map(Rate::perHour)
                .findFirst();
        return price.apply(Optional.of(PurchaseOption.RESERVED))
                .or(() -> price.apply(Optional.of(PurchaseOption.OWNED)))
                .flatMap(kept -> price.apply(Optional.of(PurchaseOption.ON_DEMAND))
                        .or(() -> price.apply(Optional.empty()))
                        .map(rented -> new Prices(kept, rented)));
    }

    private static CapacityLine lineOf(
            Optional<CardModel> model, Rule rule, long reserve, CardDemand demand, Optional<Prices> prices) {
        GpuTime rented = demand.timeAbove(reserve);
        return ImmutableCapacityLine.builder()
                .model(model)
                .rule(rule)
                .reserve(reserve)
                .rent(demand.peak() - reserve)
                .rentedGpuTime(rented)
                .cost(prices.map(it -> it.reserved()
                        .times(demand.timeOf(reserve).hours())
                        .plus(it.onDemand().times(rented.hours()))
                        .rounded()))
                .build();
    }

    /** For each model, the p95 rule and then, where it has both prices, least cost. */
    public List<CapacityLine> lines() {
        return List.copyOf(lines);
    }

    /** Returns one model's line under one rule. It throws if there is none, as for least cost when a price is missing. */
    public CapacityLine line(String model, Rule rule) {
        return lines.stream()
                .filter(line -> line.rule() == rule && line.model().equals(Optional.of(CardModel.of(model))))
                .findFirst()
                .orElseThrow(() -> new BadInputException("No line is for " + Texts.excerpt(model) + " by " + rule
                        + ". There are: "
                        + Texts.some(lines)));
    }

    /** Findings on the ledgers, on time that was left out, and on missing prices. */
    public List<Finding> findings() {
        return FindingTable.largestFirst(findings);
    }

    private Rows rows() {
        Rows rows = new Rows(List.of("model"), "rule", "reserve", "rent", "rentedGpuHours", "cost");
        lines.forEach(line -> rows.add(
                line.model().map(it -> Map.of("model", it.name())).orElse(Map.of()),
                Choices.nameOf(line.rule()),
                line.reserve(),
                line.rent(),
                line.rentedGpuTime().hours(),
                line.cost()));
        return rows;
    }

    /** Returns the rows aligned for a terminal, followed by the amounts that findings affect. */
    public String toTable() {
        return "Cards for the demand of " + window + " plus " + Texts.percent(OptionalDouble.of(headroom)) + ", in "
                + rates.currency() + "\n\n" + rows().table() + FindingTable.format(findings);
    }

    /** Returns the headroom, the lines and the findings. */
    @Override
    public String toJson() {
        ObjectNode tree = Json.of(window, rates.currency()).put("headroom", Sums.plain(headroom));
        return Json.print(Json.withFindings(rows().putIn(tree, "lines"), findings()));
    }

    /** Returns a row for each model and rule. */
    public String toCsv() {
        return rows().csv(rates.currency());
    }

    @Override
    public String toString() {
        return toTable();
    }
}
