package io.gpuaas.cost.invoice;

import io.gpuaas.cost.contract.Terms;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.time.Window;
import java.util.Collection;
import java.util.Comparator;
import java.util.Currency;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** The drafts of one period, and the findings on them. */
final class Drafts {
    final Window window;
    final Currency currency;
    final Set<Finding> findings = new LinkedHashSet<>();
    private final Billing billing;
    private final SortedMap<String, Draft> byPayer =
            new TreeMap<>(Comparator.comparing(String::isEmpty).thenComparing(Comparator.naturalOrder()));

    Drafts(Billing billing, Window window) {
        this.billing = billing;
        this.window = window;
        this.currency = billing.rates().currency();
    }

    /** Time with no payer has agreed to nothing, so it gets no terms. */
    Draft of(String payer) {
        return byPayer.computeIfAbsent(
                payer,
                name -> new Draft(
                        new Payer(billing.policy().payer(), name),
                        name.isEmpty() ? Terms.none() : billing.contracts().termsOf(name),
                        currency));
    }

    Set<String> payers() {
        return byPayer.keySet();
    }

    Collection<Draft> all() {
        return byPayer.values();
    }

    void note(Finding.Code code, String message, String advice) {
        findings.add(Finding.of(code, message, advice));
    }
}
