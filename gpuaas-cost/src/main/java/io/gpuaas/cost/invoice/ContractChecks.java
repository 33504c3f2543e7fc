package io.gpuaas.cost.invoice;

import io.gpuaas.cost.contract.Contracts;
import io.gpuaas.cost.policy.Sharing;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.text.LabelNames;
import io.gpuaas.model.text.Texts;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Refuses contracts that would charge wrongly, and names those that fit nothing. */
final class ContractChecks {
    private final Billing billing;
    private final Drafts drafts;
    private final Set<String> charged;

    /** Make it when the drafts have the payers with use, and no others. */
    ContractChecks(Billing billing, Drafts drafts) {
        this.billing = billing;
        this.drafts = drafts;
        this.charged = Set.copyOf(drafts.payers());
    }

    void check(HeldUseReader reader, Collection<Draft> all, PayerTree tree) {
        String label = billing.policy().payer();
        if (!reader.modelsOfPlatform().isEmpty() && !billing.policy().platform().equals(Sharing.kept())) {
            throw new BadInputException(
                    "The platform's namespaces serve " + Texts.some(reader.modelsOfPlatform(), Texts::excerpt)
                            + ". Payers would pay for that time twice, as tokens and as a share of the platform's cost. Take those namespaces out of the policy.");
        }
        List<String> unmatched =
                new ArrayList<>(unmatched(label, billing.contracts().payers(), charged));
        billing.contracts().parents().keySet().stream()
                .collect(Collectors.groupingBy(
                        Contracts.Parent::level,
                        TreeMap::new,
                        Collectors.mapping(Contracts.Parent::name, Collectors.toSet())))
                .forEach((level, names) -> {
                    if (LabelNames.areAlike(level, label)) {
                        throw new BadInputException(
                                "The payer is the " + Texts.excerpt(label) + ", so a contract for one needs no level.");
                    }
                    unmatched.addAll(unmatched(
                            level,
                            names,
                            drafts.all().stream()
                                    .map(it -> tree.parentOf(it.payer, level))
                                    .collect(Collectors.toSet())));
                });
        note(
                "These contracts match no payer with use: ",
                unmatched,
                "Each gets its invoice all the same, so check the names against a statement by " + Texts.excerpt(label)
                        + ".");
        note(
                "No holding meets the conditions of these rules: ",
                reader.unmatchedRules(),
                "Check them against a statement by those dimensions.");
        Set<CardModel> held =
                reader.uses().stream().flatMap(it -> it.item().model().stream()).collect(Collectors.toSet());
        note(
                "No payer held the model of these commitments, so they cover nothing: ",
                all.stream()
                        .flatMap(draft -> draft.terms.commitments().stream()
                                .filter(it -> !held.contains(it.model())
                                        && !it.timeIn(drafts.window).isEmpty())
                                .map(it -> it + " of " + draft.payer))
                        .toList(),
                "They are charged all the same, so check the model against a statement by model.");
        List<String> unknown = all.stream()
                .flatMap(draft -> draft.unknown.stream().map(it -> Texts.excerpt(it) + " (" + draft.payer + ")"))
                .toList();
        if (!unknown.isEmpty()) {
            drafts.note(
                    Finding.Code.NOT_BOOKED,
                    "Some use is not known, and is not charged: " + Texts.some(unknown) + ".",
                    "Requests need kube-state-metrics, pod objects or Slurm's records. Tokens need their counts, and their model's cards or a price list.");
        }
    }

    private static List<String> unmatched(String level, Set<String> contracts, Set<String> payers) {
        NavigableSet<String> without = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        payers.stream().filter(it -> !contracts.contains(it)).forEach(without::add);
        List<String> unmatched =
                contracts.stream().filter(it -> !payers.contains(it)).sorted().toList();
        unmatched.stream().filter(without::contains).findFirst().ifPresent(name -> {
            throw new BadInputException(
                    "There is a contract for " + Texts.quoted(name) + ", and the " + Texts.excerpt(level) + " is spelt "
                            + Texts.quoted(without.tailSet(name, true).first())
                            + ". Spell it so, or if they are two payers give each a contract.");
        });
        return unmatched.stream().map(Texts::excerpt).toList();
    }

    private void note(String message, List<String> names, String advice) {
        if (!names.isEmpty()) {
            drafts.note(Finding.Code.UNMATCHED_RULE, message + Texts.some(names) + ".", advice);
        }
    }
}
