package io.gpuaas.allocation.ledger.file;

import io.gpuaas.allocation.ledger.table.LedgerData;
import io.gpuaas.allocation.ledger.table.MeteredPeriod;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.time.Span;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The reconciled parts of one day. No two of them cover the same GPUs at the same time. */
final class DayParts {
    private static final Comparator<LedgerPart> IN_ORDER = Comparator.comparing(
                    (LedgerPart part) -> part.period().cluster())
            .thenComparing(part -> part.period().kind())
            .thenComparing(LedgerPart::span, Span.BY_START);

    private List<LedgerPart> parts = new ArrayList<>();
    private final Set<String> cardIds = new HashSet<>();

    /** The subject, such as "The ledgers", and the advice go into the error message if the parts conflict. */
    void add(LedgerPart incoming, String subject, String advice) {
        Set<String> incomingIds = incoming.cardIds();
        boolean hasKnownCards = !Collections.disjoint(cardIds, incomingIds);
        cardIds.addAll(incomingIds);
        List<LedgerPart> kept = new ArrayList<>();
        List<Span> taken = new ArrayList<>();
        List<LedgerPart> otherNodes = new ArrayList<>();
        LedgerPart completed = incoming;
        for (LedgerPart old : parts) {
            if (!old.span().overlaps(incoming.span())) {
                kept.add(old);
            } else if (!old.isOfSameGpus(incoming)) {
                PartConflicts.countedTwice(old, incoming, hasKnownCards).ifPresent(what -> {
                    throw new BadInputException(subject + " would count GPU time twice: " + what + ". " + advice);
                });
                kept.add(old);
            } else if (replaces(incoming, old)) {
                old.span().without(List.of(incoming.span())).forEach(rest -> kept.add(old.during(rest)));
                old.onNodesMissingFrom(incoming).ifPresent(kept::add);
                completed = completed.withCountsOf(old);
            } else {
                if (!incoming.isBlank() && !incoming.isProvisional() && !TokenConflicts.isLongerLog(old, incoming)) {
                    PartConflicts.firstDifference(old, incoming).ifPresent(what -> {
                        throw new BadInputException(subject + " are both final for "
                                + old.span().within(incoming.span())
                                + ", and conflict: " + what + ". " + advice + " If they are of different clusters, name"
                                + " each (Ledger.withCluster)."
                                + (old.period().kind() == MeteredPeriod.Kind.LOG
                                        ? " Give all logs of one time in one run."
                                        : ""));
                    });
                }
                kept.add(old.withCountsOf(incoming));
                taken.add(old.span());
                incoming.onNodesMissingFrom(old).ifPresent(otherNodes::add);
            }
        }
        incoming.span().without(taken).stream().map(completed::during).forEach(kept::add);
        parts = kept;
        otherNodes.forEach(rest -> add(rest, subject, advice));
    }

    /** Of two provisional parts, the one with later observations was metered later, and wins. */
    private static boolean replaces(LedgerPart incoming, LedgerPart old) {
        if (incoming.period().kind() == MeteredPeriod.Kind.LOG) {
            return old.isBlank() || TokenConflicts.isLongerLog(incoming, old);
        }
        boolean addsTokens = incoming.period().hasTokens()
                && !old.period().hasTokens()
                && !incoming.isProvisional()
                && PartConflicts.firstDifference(old, incoming).isEmpty();
        return !incoming.isBlank()
                && (old.isBlank()
                        || addsTokens
                        || (!incoming.isProvisional() && FilledGaps.fillsGapsOf(incoming, old))
                        || (old.isProvisional()
                                && (!incoming.isProvisional() || incoming.seenUntil() >= old.seenUntil())));
    }

    List<LedgerPart> parts() {
        return parts.stream().sorted(IN_ORDER).toList();
    }

    /** One cluster's parts, with consecutive ones joined so that repeated top-ups do not add rows. */
    List<LedgerPart> compacted(String cluster) {
        List<LedgerPart> compacted = new ArrayList<>();
        for (LedgerPart part : parts()) {
            if (part.period().cluster().equals(cluster)) {
                Optional<LedgerPart> before = compacted.stream()
                        .filter(it -> it.span().end() == part.span().start())
                        .filter(it -> it.isProvisional() == part.isProvisional() && it.isOfSameGpus(part))
                        .filter(it -> it.period().hasTokens() == part.period().hasTokens())
                        .filter(it -> it.period().kind() != MeteredPeriod.Kind.LOG || it.isBlank() == part.isBlank())
                        .findFirst();
                before.ifPresent(compacted::remove);
                compacted.add(before.map(it -> joined(it, part)).orElse(part));
            }
        }
        compacted.sort(IN_ORDER);
        return compacted;
    }

    private static LedgerPart joined(LedgerPart first, LedgerPart second) {
        Span span = first.span().hull(second.span());
        PartMerger both = new PartMerger(span);
        both.add(List.of(first, second));
        LedgerData data = both.finish(span.toWindow(), List.of());
        return LedgerPart.of(
                first.period().during(span), data.table(), data.collector().all(), data.notes());
    }
}
