package io.gpuaas.cost.invoice;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.policy.Sharing;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.text.LabelNames;
import io.gpuaas.model.text.Texts;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Refuses contracts that would charge wrongly, and names those that fit nothing. */
record ContractChecks(Ledger ledger, Billing billing, Drafts drafts, PayerTree tree) {
    private static final List<String> USUAL_LEVELS =
            List.of("department", "division", "organisation", "organization", "org");

    /** Adds findings to the drafts, and returns those that look like mistakes. */
    List<Finding> check(HeldUseReader reader) {
        if (!reader.modelsOfPlatform().isEmpty() && !billing.policy().platform().equals(Sharing.kept())) {
            throw new BadInputException(
                    "The platform's namespaces serve " + Texts.some(reader.modelsOfPlatform(), Texts::excerpt)
                            + ". Payers would pay for that time twice, as tokens and as a share of the platform's cost. Take those namespaces out of the policy.");
        }
        List<Finding> mistakes = Stream.of(unknownModels(), unknownLevels(), parentsWithoutLevel())
                .flatMap(Optional::stream)
                .toList();
        drafts.findings.addAll(mistakes);
        Stream.of(
                        unmatchedContracts(),
                        finding(
                                "No holding meets the conditions of these rules: ",
                                reader.unmatchedRules().stream(),
                                "Check them against a statement by those dimensions."),
                        finding(
                                "These rules follow one that always holds, so they never apply: ",
                                billing.contracts()
                                        .allTerms()
                                        .flatMap(it -> it.rules().stream()
                                                .dropWhile(rule -> !rule.alwaysHolds())
                                                .skip(1))
                                        .map(Object::toString),
                                "Put them before it."),
                        namesakes(),
                        unknownUse())
                .flatMap(Optional::stream)
                .forEach(drafts.findings::add);
        return mistakes;
    }

    private String label() {
        return billing.policy().payer();
    }

    private Optional<Finding> unmatchedContracts() {
        List<String> unmatched = new ArrayList<>(unmatched(
                label(),
                billing.contracts().payers(),
                drafts.payers().stream()
                        .filter(Draft::hasUse)
                        .map(it -> it.payer.name())
                        .collect(Collectors.toSet())));
        drafts.parents().stream()
                .map(it -> it.payer)
                .collect(Collectors.groupingBy(
                        Payer::level, TreeMap::new, Collectors.mapping(Payer::name, Collectors.toSet())))
                .forEach((level, names) -> {
                    if (LabelNames.areAlike(level, label())) {
                        throw new BadInputException("The payer is the " + Texts.excerpt(label())
                                + ", so a contract for one needs no level.");
                    }
                    unmatched.addAll(unmatched(level, names, namesAt(level)));
                });
        return finding(
                "These contracts match no payer with use: ",
                unmatched.stream(),
                "Each gets its invoice all the same, so check the names against a statement by "
                        + Texts.excerpt(label()) + ".");
    }

    private Set<String> namesAt(String level) {
        return drafts.payers().stream()
                .map(it -> tree.parentOf(it.payer, level))
                .filter(it -> !it.isEmpty())
                .collect(Collectors.toSet());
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

    private Optional<Finding> unknownModels() {
        Set<CardModel> known = Stream.concat(
                        billing.rates().rates().stream().flatMap(it -> it.model().stream()),
                        drafts.payers().stream()
                                .flatMap(it -> Stream.concat(it.uses.stream(), it.serving.stream()))
                                .flatMap(it -> it.item().model().stream()))
                .collect(Collectors.toSet());
        return finding(
                "Neither the rate card nor any payer's use has the model of these commitments, so they cover nothing: ",
                drafts.all().stream()
                        .flatMap(draft -> draft.terms.commitments().stream()
                                .filter(it -> !known.contains(it.model())
                                        && !it.timeIn(drafts.window).isEmpty())
                                .map(it -> it + " of " + draft.payer)),
                "Spell the model as in a statement by model, or list it in the rate card.");
    }

    private Optional<Finding> unknownLevels() {
        return finding(
                "There are contracts at these levels, and no payer has a parent there: ",
                drafts.parents().stream()
                        .map(it -> it.payer.level())
                        .distinct()
                        .filter(it -> drafts.payers().stream().anyMatch(Draft::hasUse)
                                && namesAt(it).isEmpty())
                        .map(Texts::excerpt),
                "Give the ownership map that has them (Ledger.withOwners).");
    }

    private Optional<Finding> parentsWithoutLevel() {
        List<Draft> idle = drafts.payers().stream().filter(it -> !it.hasUse()).toList();
        return finding(
                "These contracts have no level, and name a parent: ",
                ledger.dimensions().stream()
                        .filter(it -> !idle.isEmpty() && !it.equals(label()) && USUAL_LEVELS.contains(it))
                        .flatMap(level -> {
                            Set<String> names = namesAt(level);
                            return idle.stream()
                                    .filter(it -> names.contains(it.payer.name())
                                            && tree.parentOf(it.payer, level).isEmpty())
                                    .map(it -> "the " + level + " " + it.payer);
                        }),
                "Give each its level, so that it serves the payers below it.");
    }

    private Optional<Finding> namesakes() {
        List<List<String>> alike = drafts.payers().stream()
                .map(it -> it.payer.name())
                .collect(Collectors.groupingBy(it -> it.toLowerCase(Locale.ROOT), TreeMap::new, Collectors.toList()))
                .values()
                .stream()
                .filter(it -> it.size() > 1)
                .toList();
        return alike.isEmpty()
                ? Optional.empty()
                : Optional.of(Finding.of(
                        Finding.Code.ALIKE_VALUES,
                        "These payers differ only in letter case, and each gets an invoice: "
                                + Texts.some(alike, it -> Texts.excerpt(String.join(" and ", it))) + ".",
                        "If they are one, spell it one way at the source."));
    }

    private Optional<Finding> unknownUse() {
        List<String> unknown = drafts.all().stream()
                .flatMap(draft -> draft.unknown.stream().map(it -> Texts.excerpt(it) + " (" + draft.payer + ")"))
                .toList();
        return unknown.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        Finding.of(
                                Finding.Code.NOT_BOOKED,
                                "Some use is not known, and is not charged: " + Texts.some(unknown) + ".",
                                "Requests need kube-state-metrics, pod objects or Slurm's records. Tokens need their counts, and their model's cards or a price list."));
    }

    private static Optional<Finding> finding(String message, Stream<String> names, String advice) {
        return Optional.of(names.distinct().toList())
                .filter(it -> !it.isEmpty())
                .map(it -> Finding.of(Finding.Code.UNMATCHED_RULE, message + Texts.some(it) + ".", advice));
    }
}
