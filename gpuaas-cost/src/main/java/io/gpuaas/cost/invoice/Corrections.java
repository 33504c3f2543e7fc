package io.gpuaas.cost.invoice;

import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.value.Lists;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Works out the documents that take issued invoices to recomputed ones. */
final class Corrections {
    private Corrections() {}

    /** One for each payer whose figures differ. A payer that had no invoice gets its whole one. */
    static List<Invoice> between(List<Invoice> issued, List<Invoice> recomputed) {
        Map<Payer, Invoice> before = new LinkedHashMap<>();
        issued.forEach(it -> before.put(it.id(), it));
        List<Invoice> documents = new ArrayList<>();
        for (Invoice now : recomputed) {
            Invoice then = before.remove(now.id());
            (then == null ? Optional.of(now) : difference(then, now)).ifPresent(documents::add);
        }
        before.values().forEach(gone -> {
            Money none = Money.zero(gone.currency());
            difference(
                            gone,
                            gone.copy()
                                    .lines(List.of())
                                    .commitments(List.of())
                                    .grants(List.of())
                                    .notes(List.of())
                                    .tax(none)
                                    .prepaidUsed(none)
                                    .build())
                    .ifPresent(documents::add);
        });
        return documents;
    }

    private static Optional<Invoice> difference(Invoice then, Invoice now) {
        List<InvoiceLine> lines = Lists.concat(
                without(then.lines(), now.lines()).stream()
                        .map(InvoiceLine::reversed)
                        .toList(),
                without(now.lines(), then.lines()));
        if (lines.isEmpty()
                && then.tax().equals(now.tax())
                && then.prepaidUsed().equals(now.prepaidUsed())) {
            return Optional.empty();
        }
        Predicate<CommitmentUse> hasChanged = it -> !then.commitments().contains(it)
                || !now.commitments().contains(it)
                || lines.stream().anyMatch(line -> line.commitment().equals(Optional.of(it.name())));
        return Optional.of(now.copy()
                .lines(lines)
                .tax(now.tax().minus(then.tax()))
                .prepaidUsed(now.prepaidUsed().minus(then.prepaidUsed()))
                .commitments(Stream.concat(
                                then.commitments().stream().filter(hasChanged).map(CommitmentUse::reversed),
                                now.commitments().stream().filter(hasChanged))
                        .toList())
                .days(List.of())
                .idleCost(Optional.empty())
                .addAllNotes(
                        then.taxTerms().equals(now.taxTerms())
                                ? List.of()
                                : List.of(
                                        "The tax is that on the whole period at the new rate, less what was invoiced."))
                .build());
    }

    private static List<InvoiceLine> without(List<InvoiceLine> lines, List<InvoiceLine> others) {
        Map<List<Object>, Long> counts =
                others.stream().collect(Collectors.groupingBy(InvoiceLine::figures, Collectors.counting()));
        return lines.stream()
                .filter(it -> counts.merge(it.figures(), -1L, Long::sum) < 0)
                .toList();
    }
}
