package io.gpuaas.cost.statement;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.text.Texts;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Finds billed time whose labels do not name one payer: they are missing, or spelled in two ways. */
final class LabelFindings {

    private LabelFindings() {}

    static List<Finding> find(Ledger ledger, List<String> dimensions, List<Line> lines) {
        List<Finding> findings = new ArrayList<>();
        for (String dimension : dimensions) {
            List<Line> bare = lines.stream()
                    .filter(line -> line.key().get(dimension).isEmpty())
                    .toList();
            GpuTime unlabelled = Sums.time(bare, Line::gpuTime);
            // Whole cards have no profile, so that label is not missing.
            if (!unlabelled.isZero() && !dimension.equalsIgnoreCase("profile")) {
                findings.add(FindingCosts.ofLines(
                        Finding.of(
                                Finding.Code.MISSING_LABEL,
                                unlabelled + " have no '" + Texts.excerpt(dimension)
                                        + "', and are billed to a line without it.",
                                "Add that label at the source, give an ownership map (Ledger.withOwners), or group by another"
                                        + (ledger.isNarrowedToHolders()
                                                ? ""
                                                : " of: " + String.join(", ", ledger.dimensions()))
                                        + "."),
                        bare));
            }
        }
        dimensions.forEach(dimension -> alikeValues(dimension, lines).ifPresent(findings::add));
        return findings;
    }

    /** Kubernetes treats values that differ in case or encoding as distinct, but they were probably meant as one. */
    private static Optional<Finding> alikeValues(String dimension, List<Line> lines) {
        Map<String, SortedSet<String>> spellings = new TreeMap<>();
        lines.stream()
                .flatMap(line -> line.key().get(dimension).stream())
                .forEach(value -> spellings
                        .computeIfAbsent(
                                Normalizer.normalize(value, Normalizer.Form.NFKC)
                                        .toLowerCase(Locale.ROOT),
                                key -> new TreeSet<>())
                        .add(value));
        spellings.values().removeIf(it -> it.size() == 1);
        Set<String> values = spellings.values().stream().flatMap(Set::stream).collect(Collectors.toSet());
        List<String> alike = spellings.values().stream()
                .map(it -> Texts.excerpt(String.join(" and ", it)))
                .toList();
        return alike.isEmpty()
                ? Optional.empty()
                : Optional.of(FindingCosts.ofLines(
                        Finding.of(
                                Finding.Code.ALIKE_VALUES,
                                "Some values of '" + Texts.excerpt(dimension)
                                        + "' differ only in case or encoding, and have a line each: "
                                        + Texts.some(alike) + ".",
                                "If they are one payer, spell them alike in the source."),
                        lines.stream()
                                .filter(line -> line.key()
                                        .get(dimension)
                                        .filter(values::contains)
                                        .isPresent())
                                .toList()));
    }
}
