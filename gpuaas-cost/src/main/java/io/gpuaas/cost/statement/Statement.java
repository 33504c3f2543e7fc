package io.gpuaas.cost.statement;

import io.gpuaas.allocation.io.FindingTable;
import io.gpuaas.allocation.ledger.Holding;
import io.gpuaas.allocation.ledger.Key;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.Usage;
import io.gpuaas.cost.output.Keys;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Window;
import io.gpuaas.model.value.Lists;
import java.util.ArrayList;
import java.util.Currency;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A ledger at a rate card's prices, with a line for each group of holders.
 *
 * <p>To the cent, the lines sum to the billed cost, and billed - variance + unallocated + unobserved = asset cost.
 * The totals are the same however the lines are grouped.
 */
public final class Statement implements JsonResult {
    private static final int MAX_DIMENSIONS = 16;

    private final Ledger ledger;
    private final List<String> dimensions;
    private final Usage usage;
    private final Rounding.Totals totals;
    private final List<Line> lines;
    private final List<Charge> unallocated;
    private final List<Charge> unobserved;
    private final Map<List<String>, Line> linesByValues = new HashMap<>();
    private final List<Finding> findings;

    private Statement(Ledger ledger, RateCard rates, List<String> dimensions) {
        this.ledger = ledger;
        this.dimensions = dimensions;
        EffectiveRates effective = new EffectiveRates(rates, ledger);
        Pricing pricing = new Pricing(ledger, effective, dimensions);
        this.usage = pricing.summed.usage();
        SortedMap<Key, List<Charge>> charges = pricing.takeCharges();
        ExactAmount billed =
                charges.values().stream().map(ExactAmount::ofCharges).reduce(ExactAmount.ZERO, ExactAmount::plus);
        this.totals = ledger.isNarrowedToHolders() || usage.capacity().isEmpty()
                ? Rounding.ofSomeHolders(pricing, billed, rates.currency())
                : Rounding.ofFleet(pricing, billed, rates.currency());

        this.unallocated = totals.fleet().isPresent() ? List.copyOf(pricing.unallocated) : List.of();
        this.unobserved = totals.fleet().isPresent() ? List.copyOf(pricing.unobserved) : List.of();

        this.lines = linesOf(pricing.summed, charges, Rounding.ofLines(totals.billed(), charges));
        lines.forEach(line -> linesByValues.put(
                line.key().values().stream()
                        .map(value -> Objects.requireNonNullElse(value, ""))
                        .toList(),
                line));
        List<Charge> all = Stream.concat(charges.values().stream(), Stream.of(unallocated, unobserved))
                .flatMap(List::stream)
                .toList();
        this.findings = FindingTable.largestFirst(Stream.of(
                        FindingCosts.ofLedger(ledger, rates),
                        ledger.isNarrowedToHolders() ? withoutOthers(effective.findings(all)) : effective.findings(all),
                        LabelFindings.find(ledger, dimensions, lines))
                .flatMap(List::stream)
                .toList());
    }

    private List<Line> linesOf(Ledger summed, Map<Key, List<Charge>> charges, Map<Key, Money> costs) {
        Function<Key, Stream<Holding>> holdings = ledger.holdingsBy(dimensions);
        List<Line> billed = new ArrayList<>();
        summed.by(dimensions.toArray(String[]::new)).forEach((key, usage) -> {
            List<Charge> own = charges.get(key);
            if (own != null) {
                billed.add(new Line(holdings, key, usage, own, Objects.requireNonNull(costs.get(key))));
            }
        });
        return List.copyOf(billed);
    }

    /** A default rate is found among the statement's own charges. The rate card's other findings may name others' pools. */
    private static List<Finding> withoutOthers(List<Finding> ofRates) {
        Map<Boolean, List<Finding>> byIsOwn =
                ofRates.stream().collect(Collectors.partitioningBy(it -> it.code() == Finding.Code.DEFAULT_RATE));
        return Lists.concat(
                byIsOwn.getOrDefault(true, List.of()),
                FindingTable.withoutDetails(byIsOwn.getOrDefault(false, List.of())));
    }

    /**
     * Prices a ledger, grouped by up to 16 of its {@linkplain Ledger dimensions}, such as {@code team}.
     *
     * @throws BadInputException if a card has no rate; the message names every such model
     */
    public static Statement of(Ledger ledger, RateCard rates, String... by) {
        if (by.length > MAX_DIMENSIONS || Stream.of(by).distinct().count() < by.length) {
            throw new BadInputException("Group by at most " + MAX_DIMENSIONS + " dimensions, each once, not by "
                    + Texts.excerpt(String.join(",", by)));
        }
        return new Statement(ledger, rates, List.of(by));
    }

    /** The time that is billed, which is the ledger's. */
    public Window window() {
        return ledger.window();
    }

    /** The rate card's currency, which all costs are in. */
    public Currency currency() {
        return totals.billed().currency();
    }

    /** What the lines are grouped by. */
    public List<String> dimensions() {
        return dimensions;
    }

    /** The total GPU time, with A, U and E. */
    public Usage usage() {
        return usage;
    }

    /** The lines, in the order of their keys. A group that held nothing has no line. */
    public List<Line> lines() {
        return lines;
    }

    /** Returns the line with these values, one for each dimension. The empty string stands for a missing label. */
    public Line line(String... values) {
        return findLine(values).orElseThrow(() -> Keys.noLine(dimensions, values));
    }

    /** As {@link #line}, and empty if there is no such line. */
    public Optional<Line> findLine(String... values) {
        return Optional.ofNullable(linesByValues.get(Keys.requireOneEach(dimensions, values)));
    }

    /** What the holders owe: the sum of the lines. */
    public Money billedCost() {
        return totals.billed();
    }

    /** How much more the holders owe at profile prices than for their shares of the cards. It may be negative. */
    public Money priceVariance() {
        return totals.variance();
    }

    /**
     * The cost of all card time. Like the unallocated and unobserved cost, it is empty if only some holders are
     * selected or the capacity is unknown.
     */
    public Optional<Money> assetCost() {
        return totals.fleet().map(Rounding.Fleet::asset);
    }

    /** The cost of the time that was seen to be free. */
    public Optional<Money> unallocatedCost() {
        return totals.fleet().map(Rounding.Fleet::unallocated);
    }

    /** The cost of the time for which there is no data. Nobody is billed for it. */
    public Optional<Money> unobservedCost() {
        return totals.fleet().map(Rounding.Fleet::unobserved);
    }

    /** The hours behind {@link #unallocatedCost}, at each rate. */
    public List<Charge> unallocatedCharges() {
        return unallocated;
    }

    /** The hours behind {@link #unobservedCost}, at each rate. */
    public List<Charge> unobservedCharges() {
        return unobserved;
    }

    /** The sum of the lines' idle costs. Empty unless every line has one. Unlike the other totals, it depends on the grouping. */
    public Optional<Money> idleCost() {
        return lines.stream().anyMatch(line -> line.idleCost().isEmpty())
                ? Optional.empty()
                : lines.stream().flatMap(line -> line.idleCost().stream()).reduce(Money::plus);
    }

    /** Findings on the ledger, its prices and its labels, costliest first. Read them before you send an invoice. */
    public List<Finding> findings() {
        return findings;
    }

    /** Returns the lines and totals aligned for a terminal, followed by the amounts that findings affect. */
    public String toTable() {
        return StatementTable.format(this);
    }

    /** Returns the totals, lines and findings, as JSON. */
    @Override
    public String toJson() {
        return StatementFormats.json(this);
    }

    /** Returns the lines. A label that a spreadsheet would run as a formula gets an apostrophe in front. */
    public String toCsv() {
        return StatementFormats.csv(this);
    }

    @Override
    public String toString() {
        return "Statement " + window() + ": " + billedCost() + " billed in " + Texts.count(lines.size(), "line") + ", "
                + Texts.count(findings.size(), "finding");
    }
}
