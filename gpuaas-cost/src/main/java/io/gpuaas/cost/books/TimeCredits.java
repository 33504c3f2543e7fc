package io.gpuaas.cost.books;

import io.gpuaas.allocation.ledger.Key;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.output.Keys;
import io.gpuaas.cost.policy.CostPolicy;
import io.gpuaas.cost.policy.Credit;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.cost.statement.Charge;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import io.gpuaas.model.value.Lists;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Works out what credited time cost, in one pass over the ledger. Time is cut into stretches wherever a credit begins
 * or ends, and a holding's time in a stretch goes to the first credit that covers it.
 */
final class TimeCredits {
    /** The time in one stretch that has the same values for the lines' dimensions and those that its credits name. */
    private record Cell(int stretch, Key key, int credit, int hash) {
        static final Comparator<Cell> IN_ORDER =
                Comparator.comparingInt(Cell::stretch).thenComparing(Cell::key);

        /** A credit for a whole fleet has many cells, and each is looked up several times. */
        Cell(int stretch, Key key, int credit) {
            this(stretch, key, credit, 0x9e3779b9 * stretch + key.hashCode());
        }

        @Override
        public int hashCode() {
            return hash;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Cell that && stretch == that.stretch && key.equals(that.key);
        }
    }

    /** What a credit covers of one line, and the first of those cells. */
    private record Covered(Cell first, BigDecimal cost) {
        Covered plus(Covered other) {
            return new Covered(
                    Cell.IN_ORDER.compare(first, other.first) < 0 ? first : other.first, cost.add(other.cost));
        }
    }

    private final RateCard rates;
    private final CostPolicy policy;
    private final List<String> dimensions;
    private final List<Credit> credits = new ArrayList<>();
    private final long[] cuts;
    private final List<List<String>> dimensionsOfStretches;

    /** By payer and line, and then by credit. Ties for a cent go to the credit that came first in time. */
    private final Map<Map<String, String>, Map<Credit, BigDecimal>> costs = new LinkedHashMap<>();

    TimeCredits(Ledger ledger, RateCard rates, CostPolicy policy, List<String> dimensions) {
        this.rates = rates;
        this.policy = policy;
        this.dimensions = Stream.concat(dimensions.stream(), Stream.of(policy.payer()))
                .distinct()
                .toList();
        Map<Integer, Ledger> views = new LinkedHashMap<>();
        for (Credit credit : policy.credits()) {
            Optional<Window> time =
                    ledger.window().overlap(credit.window(ledger.window().zone()));
            if (credit.amount().isEmpty() && time.isPresent()) {
                views.put(credits.size(), narrowed(ledger.during(time.get()), credit));
                credits.add(credit);
            }
        }
        List<Span> times =
                views.values().stream().map(it -> Span.of(it.window())).toList();
        this.cuts = times.stream()
                .flatMapToLong(it -> LongStream.of(it.start(), it.end()))
                .sorted()
                .distinct()
                .toArray();
        this.dimensionsOfStretches = dimensionsOfStretches(times);
        List<String> all = dimensionsOfStretches.stream()
                .distinct()
                .flatMap(List::stream)
                .distinct()
                .toList();
        addCosts(Charge.ofViews(ledger, rates, views, all, this::cellsOf));
    }

    /** A ledger respells the model or profile that it is asked for, so those are left to {@link #namesDevice}. */
    private static Ledger narrowed(Ledger ledger, Credit credit) {
        Ledger view = ledger;
        for (Map.Entry<String, String> condition : credit.conditions().entrySet()) {
            if (!condition.getKey().equalsIgnoreCase("model")
                    && !condition.getKey().equalsIgnoreCase("profile")) {
                view = view.where(condition.getKey(), condition.getValue());
            }
        }
        return view;
    }

    private static boolean namesDevice(Credit credit, Key key) {
        for (Map.Entry<String, String> condition : credit.conditions().entrySet()) {
            String name = condition.getKey();
            Predicate<String> isNamed = name.equalsIgnoreCase("model")
                    ? value -> CardModel.of(value).equals(CardModel.of(condition.getValue()))
                    : condition.getValue()::equals;
            if (key.get(name).filter(isNamed).isEmpty()) {
                return false;
            }
        }
        return true;
    }

    private List<List<String>> dimensionsOfStretches(List<Span> times) {
        List<List<String>> all =
                new ArrayList<>(Collections.nCopies(cuts.length, List.of(PayerCell.dimensions(dimensions, policy))));
        for (int credit = 0; credit < credits.size(); credit++) {
            for (int stretch = stretchOf(times.get(credit).start());
                    cuts[stretch] < times.get(credit).end();
                    stretch++) {
                for (String name : credits.get(credit).conditions().keySet()) {
                    if (!all.get(stretch).contains(name)) {
                        all.set(stretch, Lists.concat(all.get(stretch), List.of(name)));
                    }
                }
            }
        }
        return all;
    }

    private int stretchOf(long time) {
        return Math.abs(Arrays.binarySearch(cuts, time) + 1) - 1;
    }

    private Map<Cell, Span> cellsOf(Key key, Map<Integer, Span> timesByCredit) {
        Map<Cell, Span> cells = new HashMap<>();
        if (!policy.platformNamespaces().isEmpty()
                && policy.platformNamespaces().contains(key.get("namespace").orElse(""))) {
            return cells;
        }
        BitSet taken = new BitSet();
        Map<List<String>, Key> keys = new HashMap<>();
        new TreeMap<>(timesByCredit).forEach((credit, time) -> {
            if (namesDevice(credits.get(credit), key)) {
                for (int i = taken.nextClearBit(stretchOf(time.start()));
                        cuts[i] < time.end();
                        i = taken.nextClearBit(i)) {
                    taken.set(i);
                    cells.put(
                            new Cell(
                                    i,
                                    keys.computeIfAbsent(dimensionsOfStretches.get(i), it -> narrowed(key, it)),
                                    credit),
                            time.within(new Span(cuts[i], cuts[i + 1])));
                }
            }
        });
        return cells;
    }

    private static Key narrowed(Key key, List<String> names) {
        List<@Nullable String> values = new ArrayList<>(names.size());
        names.forEach(name -> values.add(key.get(name).orElse(null)));
        return new Key(names, values);
    }

    private void addCosts(Map<Cell, List<Charge>> charges) {
        Map<Key, Map<Integer, Covered>> byLine = new HashMap<>();
        charges.forEach((cell, own) -> own.forEach(
                charge -> byLine.computeIfAbsent(Keys.prefix(cell.key(), dimensions.size()), it -> new HashMap<>())
                        .merge(cell.credit(), new Covered(cell, charge.cost().amount()), Covered::plus)));
        byLine.forEach((line, byCredit) -> byCredit.values().stream()
                .sorted(Comparator.comparing(Covered::first, Cell.IN_ORDER))
                .forEach(it -> costs.computeIfAbsent(Keys.of(line), key -> new LinkedHashMap<>())
                        .put(credits.get(it.first().credit()), it.cost())));
    }

    /** Credits are shares of a line's rounded cost, so they never exceed it, and crediting all its time refunds exactly that cost. */
    void post(List<PayerCell> cells, LineBuilder postings, Set<Finding> findings) {
        Map<Map<String, String>, List<PayerCell>> byLine =
                cells.stream().collect(Collectors.groupingBy(it -> Keys.narrowed(it.key(), dimensions)));
        costs.forEach((key, byCredit) -> {
            List<PayerCell> own = byLine.getOrDefault(key, List.of());
            List<BigDecimal> parts = new ArrayList<>(byCredit.values());
            BigDecimal uncredited = Sums.total(own, PayerCell::unroundedCost).subtract(Sums.total(parts, it -> it));
            parts.add(uncredited.max(BigDecimal.ZERO));
            List<Money> amounts = new ArrayList<>();
            Sums.split(
                    Sums.of(rates.currency(), own, it -> it.line().cost()),
                    parts,
                    it -> it,
                    (part, amount) -> amounts.add(amount));
            Iterator<Money> amount = amounts.iterator();
            byCredit.keySet()
                    .forEach(credit -> postings.transfer(
                            key, Entry.named(Entry.Kind.CREDIT, credit.reason(), Sums.negated(amount.next()))));
        });
        Set<Credit> unused = new LinkedHashSet<>(credits);
        costs.values().forEach(byCredit -> unused.removeAll(byCredit.keySet()));
        if (!unused.isEmpty()) {
            findings.add(Finding.of(
                    Finding.Code.UNMATCHED_RULE,
                    "These credits give nothing back, as no payer held their time or an earlier credit covers it: "
                            + Texts.some(unused.stream()
                                    .map(it -> Texts.excerpt(it.toString()))
                                    .toList()) + ".",
                    "Check their times, and what they name against a statement by card and node."));
        }
    }
}
