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
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Works out what credited time cost, in one pass over the ledger. A holding's time goes to the first credit that covers it. */
final class TimeCredits {
    /** The time of one line that one credit covers. */
    private record Cell(Key line, int credit) {}

    private final RateCard rates;
    private final CostPolicy policy;
    private final List<String> dimensions;
    private final List<Credit> credits = new ArrayList<>();
    private final List<Span> times = new ArrayList<>();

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
                times.add(Span.of(time.get()));
            }
        }
        Stream<String> ofDevices = credits.stream()
                .flatMap(it -> it.conditions().keySet().stream())
                .filter(TimeCredits::isOfDevice);
        List<String> all = Stream.concat(Stream.of(PayerCell.dimensions(this.dimensions, policy)), ofDevices)
                .distinct()
                .toList();
        addCosts(Charge.ofViews(ledger, rates, views, all, this::cellsOf));
    }

    /** A ledger respells the model or profile that it is asked for, so those are left to {@link #namesDevice}. */
    private static Ledger narrowed(Ledger ledger, Credit credit) {
        Ledger view = ledger;
        for (Map.Entry<String, String> condition : credit.conditions().entrySet()) {
            if (!isOfDevice(condition.getKey())) {
                view = view.where(condition.getKey(), condition.getValue());
            }
        }
        return view;
    }

    private static boolean isOfDevice(String dimension) {
        return dimension.equalsIgnoreCase("model") || dimension.equalsIgnoreCase("profile");
    }

    private static boolean namesDevice(Credit credit, Key key) {
        for (Map.Entry<String, String> condition : credit.conditions().entrySet()) {
            String name = condition.getKey();
            Predicate<String> isNamed = name.equalsIgnoreCase("model")
                    ? value -> CardModel.of(value).equals(CardModel.of(condition.getValue()))
                    : condition.getValue()::equals;
            if (isOfDevice(name) && key.get(name).filter(isNamed).isEmpty()) {
                return false;
            }
        }
        return true;
    }

    private void cellsOf(Key key, Map<Integer, Span> timesByCredit, BiConsumer<Cell, Span> out) {
        if (!policy.platformNamespaces().isEmpty()
                && policy.platformNamespaces().contains(key.get("namespace").orElse(""))) {
            return;
        }
        Key line = Keys.prefix(key, dimensions.size());
        List<Span> taken = List.of();
        for (Map.Entry<Integer, Span> time : new TreeMap<>(timesByCredit).entrySet()) {
            if (namesDevice(credits.get(time.getKey()), key)) {
                time.getValue().without(taken).forEach(rest -> out.accept(new Cell(line, time.getKey()), rest));
                taken = Span.joined(Lists.concat(taken, List.of(time.getValue())), 0);
            }
        }
    }

    private void addCosts(Map<Cell, List<Charge>> charges) {
        charges.entrySet().stream()
                .sorted(Map.Entry.comparingByKey(Comparator.comparingLong(
                                (Cell it) -> times.get(it.credit()).start())
                        .thenComparingInt(Cell::credit)
                        .thenComparing(Cell::line)))
                .forEach(it -> costs.computeIfAbsent(Keys.of(it.getKey().line()), key -> new LinkedHashMap<>())
                        .put(
                                credits.get(it.getKey().credit()),
                                Sums.total(
                                        it.getValue(), charge -> charge.cost().amount())));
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
