package io.gpuaas.cost.books;

import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.policy.Sharing;
import io.gpuaas.cost.statement.Charge;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Moves costs from the platform to payers: first a part to each payer, then that part over the payer's cells.
 *
 * @param cells only the payers' cells, and not the platform's
 */
record CostSharing(List<PayerCell> cells, String payerLabel, LineBuilder postings, Set<Finding> findings) {

    /** Shares what the platform was charged for some time. */
    void share(Entry.Kind kind, String what, Sharing sharing, Map<Charge, Entry> charged) {
        Map<Optional<CardModel>, Money> byModel = new LinkedHashMap<>();
        charged.forEach((charge, entry) ->
                byModel.merge(charge.model().filter(it -> sharing.isWithinModel()), entry.amount(), Money::plus));
        byModel.forEach((model, amount) -> share(
                Entry.of(kind, model, what + model.map(it -> " on " + it).orElse("") + ", " + sharing, amount),
                sharing,
                cells.stream()
                        .filter(it -> !sharing.isWithinModel() || it.model().equals(model))
                        .toList()));
    }

    void share(Entry whole, Sharing sharing, List<PayerCell> among) {
        if (sharing.basis() == Sharing.Basis.KEPT || whole.amount().amount().signum() == 0) {
            return;
        }
        SortedMap<String, List<PayerCell>> byPayer =
                among.stream().collect(Collectors.groupingBy(PayerCell::payer, TreeMap::new, Collectors.toList()));
        Function<PayerCell, BigDecimal> size =
                sharing.basis() == Sharing.Basis.COST ? PayerCell::unroundedCost : PayerCell::time;
        SortedMap<String, BigDecimal> weights = new TreeMap<>();
        if (sharing.basis() == Sharing.Basis.WEIGHTS) {
            weights.putAll(sharing.weights());
            weights.keySet().removeIf(payer -> sharing.isWithinModel() && !byPayer.containsKey(payer));
            checkNames(sharing);
        } else {
            byPayer.forEach((payer, own) -> weights.put(
                    payer, sharing.basis() == Sharing.Basis.EVENLY ? BigDecimal.ONE : Sums.total(own, size)));
        }
        if (weights.values().stream().allMatch(weight -> weight.signum() == 0)) {
            noteUnmatched(
                    "No payer has a part in '" + Texts.excerpt(whole.description()) + "', so the platform keeps "
                            + whole.amount() + ".",
                    "If that is not meant, share it across the fleet, or by weights.");
            return;
        }
        Sums.split(
                whole.amount(),
                List.copyOf(weights.entrySet()),
                Map.Entry::getValue,
                (weight, part) ->
                        charge(weight.getKey(), byPayer.getOrDefault(weight.getKey(), List.of()), size, whole, part));
    }

    private void charge(
            String payer, List<PayerCell> own, Function<PayerCell, BigDecimal> size, Entry whole, Money part) {
        if (own.isEmpty()) {
            postings.transfer(Map.of(payerLabel, payer), whole.withAmount(part));
        } else {
            Sums.split(part, own, size, (cell, amount) -> postings.transfer(cell.key(), whole.withAmount(amount)));
        }
    }

    /** Gives one payer, whose cells these are, a fixed amount. */
    void credit(String payer, List<PayerCell> own, Entry credit) {
        if (own.isEmpty()) {
            noteUnmatched(
                    "The credit '" + Texts.excerpt(credit.description()) + "' goes to " + Texts.excerpt(payer)
                            + ", who held nothing.",
                    "Check the name against a statement by " + payerLabel + ".");
        }
        charge(payer, own, PayerCell::unroundedCost, credit, credit.amount());
    }

    /** A misspelled name would move a payer's part to a line of its own. */
    private void checkNames(Sharing sharing) {
        Set<String> payers = cells.stream().map(PayerCell::payer).collect(Collectors.toCollection(TreeSet::new));
        List<String> idle = sharing.weights().keySet().stream()
                .filter(it -> !payers.contains(it))
                .toList();
        List<String> unweighted = payers.stream()
                .filter(it -> !sharing.weights().containsKey(it))
                .map(it -> it.isEmpty() ? "(none)" : it)
                .toList();
        if (!idle.isEmpty()) {
            noteUnmatched(
                    "These have a weight, and held nothing: " + Texts.some(idle) + ".",
                    "Check the names against a statement by " + payerLabel
                            + ". Across the fleet they pay their part all the same.");
        }
        if (!unweighted.isEmpty()) {
            noteUnmatched(
                    "These held cards and have no weight, so they pay no part: " + Texts.some(unweighted) + ".",
                    "Give each a weight, which may be 0.");
        }
    }

    void noteUnmatched(String message, String advice) {
        findings.add(Finding.of(Finding.Code.UNMATCHED_RULE, message, advice));
    }
}
