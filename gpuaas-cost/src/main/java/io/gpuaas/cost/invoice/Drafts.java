package io.gpuaas.cost.invoice;

import io.gpuaas.cost.contract.Terms;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.time.Window;
import java.util.Collection;
import java.util.Comparator;
import java.util.Currency;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The drafts of one period, and the findings on them. Each contract has one from the start. */
final class Drafts {
    final Window window;
    final Currency currency;
    final Set<Finding> findings = new LinkedHashSet<>();
    private final Billing billing;
    private final SortedMap<String, Draft> payers =
            new TreeMap<>(Comparator.comparing(String::isEmpty).thenComparing(Comparator.naturalOrder()));
    private final Map<Payer, Draft> parents = new LinkedHashMap<>();

    /** The levels are those of the parents, the nearest first. */
    Drafts(Billing billing, Window window, List<String> levels) {
        this.billing = billing;
        this.window = window;
        this.currency = billing.rates().currency();
        billing.contracts().payers().forEach(this::of);
        billing.contracts().parents().entrySet().stream()
                .sorted(Comparator.comparing(it -> levels.indexOf(it.getKey().level())))
                .forEach(it ->
                        parents.put(Payer.of(it.getKey()), new Draft(Payer.of(it.getKey()), it.getValue(), currency)));
    }

    /** Time with no payer has agreed to nothing, so it gets no terms. */
    Draft of(String payer) {
        return payers.computeIfAbsent(
                payer,
                name -> new Draft(
                        new Payer(billing.policy().payer(), name),
                        name.isEmpty() ? Terms.none() : billing.contracts().termsOf(name),
                        currency));
    }

    Draft get(Payer payer) {
        return Objects.requireNonNull(parents.getOrDefault(payer, payers.get(payer.name())));
    }

    Collection<Draft> payers() {
        return payers.values();
    }

    Collection<Draft> parents() {
        return parents.values();
    }

    /** The payers by name, and then the parents, the nearest first. */
    List<Draft> all() {
        return Stream.concat(payers().stream(), parents().stream()).toList();
    }

    void note(Finding.Code code, String message, String advice) {
        findings.add(Finding.of(code, message, advice));
    }
}
