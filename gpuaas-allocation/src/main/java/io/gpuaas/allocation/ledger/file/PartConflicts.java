package io.gpuaas.allocation.ledger.file;

import io.gpuaas.allocation.ledger.table.ActivityCells;
import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.ledger.table.MeteredPeriod;
import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.dialect.JobDetails;
import io.gpuaas.metrics.dialect.TargetLabels;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Span;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds conflicts between two parts in the time that both cover. */
final class PartConflicts {
    /** The tolerance for activity. Splitting the same data differently changes its integer sums by far less. */
    private static final double WORK_TOLERANCE = 1e-6;

    /** A card that moves to another cluster is briefly in both, because its last old scrape stays current. */
    private static final long MAX_MOVE_MILLIS = Duration.ofMinutes(5).toMillis();

    /** Everything that a bill depends on. The card's id is left out, because only some sources know it. */
    private record Change(
            long time,
            String place,
            Optional<CardModel> model,
            @Nullable MigProfile profile,
            CardShare.State state,
            @Nullable Labels owner) {}

    private record Cell(long start, Card card, @Nullable Labels owner) {}

    private record Work(long measured, double done) {
        Work plus(Work other) {
            return new Work(measured + other.measured, done + other.done);
        }
    }

    private PartConflicts() {}

    /** Describes the first difference. If the second part has a subset of the nodes, only those are compared. */
    static Optional<String> firstDifference(LedgerPart first, LedgerPart second) {
        Span both = first.span().within(second.span());
        Set<String> places = second.places();
        boolean isSubset = first.period().kind() == MeteredPeriod.Kind.CARDS
                && first.places().containsAll(places);
        Predicate<Card> compared = card -> !isSubset || places.contains(LedgerPart.placeOf(card));
        Map<Change, Long> changes = new LinkedHashMap<>();
        addChanges(first.table(), both, compared, 1, changes);
        addChanges(second.table(), both, compared, -1, changes);
        return changes.entrySet().stream()
                .filter(change -> change.getValue() != 0)
                .map(Map.Entry::getKey)
                .min(Comparator.comparingLong(Change::time).thenComparing(change -> change.owner() == null))
                .map(change -> "they differ at " + Instant.ofEpochMilli(change.time()) + " in "
                        + (change.owner() == null
                                ? "the " + change.state().name().toLowerCase(Locale.ROOT) + " time"
                                : "what " + Texts.excerpt(change.owner().toString()) + " held")
                        + (change.place().isEmpty() ? "" : " on " + Texts.excerpt(change.place())))
                .or(() -> firstDifferentWork(workOf(first.table(), both), workOf(second.table(), both)))
                .or(() -> isSubset && !places.equals(first.places())
                        ? Optional.empty()
                        : TokenConflicts.firstDifference(first, second));
    }

    /** Records a row's start and end as opposite changes. Adjacent rows cancel, so splitting a row has no effect. */
    private static void addChanges(
            HoldingTable table, Span both, Predicate<Card> compared, int sign, Map<Change, Long> changes) {
        for (int row = 0; row < table.rows(); row++) {
            Span span = table.span(row).within(both);
            CardShare cardShare = table.cardShareOf(row);
            if (!span.isEmpty() && compared.test(cardShare.card())) {
                Labels owner = ownerOf(table, row);
                MigProfile profile = cardShare.isHeld() ? cardShare.profile() : null;
                Card card = cardShare.card();
                LongFunction<Change> at = time ->
                        new Change(time, LedgerPart.placeOf(card), card.model(), profile, cardShare.state(), owner);
                changes.merge(at.apply(span.start()), sign * cardShare.parts(), Long::sum);
                changes.merge(at.apply(span.end()), -sign * cardShare.parts(), Long::sum);
            }
        }
    }

    /** Ledgers before format 3 store a target's labels without the prefix, and a job's details may not have been metered. */
    private static @Nullable Labels ownerOf(HoldingTable table, int row) {
        Labels labels = table.labels(row);
        return labels == null ? null : JobDetails.without(TargetLabels.unprefixed(labels));
    }

    /** Only whole cells are compared, because the work in a partial cell is prorated. */
    private static Map<Cell, Work> workOf(HoldingTable table, Span both) {
        Map<Cell, Work> work = new LinkedHashMap<>();
        for (int row = 0; row < table.rows(); row++) {
            CardShare cardShare = table.cardShareOf(row);
            Labels owner = ownerOf(table, row);
            for (int i = 0; i < table.cellCount(row); i++) {
                long start = ActivityCells.cellStart(table.start(row)) + i * ActivityCells.CELL_MILLIS;
                Span cell = new Span(start, start + ActivityCells.CELL_MILLIS);
                if (both.covers(cell)) {
                    work.merge(
                            new Cell(start, cardShare.card(), owner),
                            new Work(
                                    cell.within(table.span(row)).length() * cardShare.parts(),
                                    (double) table.work(row, i) * (double) cardShare.parts()),
                            Work::plus);
                }
            }
        }
        return work;
    }

    private static Optional<String> firstDifferentWork(Map<Cell, Work> first, Map<Cell, Work> second) {
        return first.entrySet().stream()
                .filter(entry -> {
                    Work one = entry.getValue();
                    Work other = second.getOrDefault(entry.getKey(), one);
                    return one.measured() == other.measured()
                            && Math.abs(one.done() - other.done())
                                    > WORK_TOLERANCE * ActivityCells.FULL_ACTIVITY * (double) one.measured();
                })
                .map(Map.Entry::getKey)
                .min(Comparator.comparingLong(Cell::start))
                .map(cell -> "they differ at " + Instant.ofEpochMilli(cell.start()) + " in the activity of "
                        + Texts.excerpt(cell.card().toString()));
    }

    /**
     * Finds a card or a Slurm job that is in both parts at once, although their clusters or sources differ.
     *
     * @param mayShareCards false if no card id is in both, which spares comparing the rows of every two clusters
     */
    static Optional<String> countedTwice(LedgerPart first, LedgerPart second, boolean mayShareCards) {
        boolean mayBeOneCluster = MeteredPeriod.mayBeOneCluster(
                first.period().cluster(), second.period().cluster());
        // Job ids are unique only within a Slurm cluster, and the exporter may use another name for that cluster.
        boolean areJobsOfOneCluster = first.period().kind() != second.period().kind()
                && (mayBeOneCluster || !Collections.disjoint(first.places(), second.places()));
        if (!mayShareCards && !mayBeOneCluster && !areJobsOfOneCluster) {
            return Optional.empty();
        }
        Map<String, Span> seen = identities(first, second, areJobsOfOneCluster);
        long maxOverlap =
                Math.min(MAX_MOVE_MILLIS, first.span().within(second.span()).length() / 2);
        return identities(second, first, areJobsOfOneCluster).entrySet().stream()
                .filter(it -> seen.getOrDefault(it.getKey(), new Span(0, 0))
                                .within(it.getValue())
                                .length()
                        > maxOverlap)
                .map(it -> Texts.excerpt(it.getKey()) + " is in both, " + describe(first)
                        + (describe(first).equals(describe(second)) ? "" : " and " + describe(second))
                        + (it.getKey().startsWith("Slurm")
                                ? "; meter the two together, from the samples and the report (Meter.read)"
                                : ""))
                .findFirst();
    }

    private static String describe(LedgerPart part) {
        String cluster = part.period().cluster();
        return (part.period().kind() == MeteredPeriod.Kind.SACCT ? "from sacct " : "")
                + (cluster.isEmpty() ? "with no cluster's name" : "in the cluster " + Texts.excerpt(cluster));
    }

    private static Map<String, Span> identities(LedgerPart part, LedgerPart other, boolean withJobs) {
        HoldingTable table = part.table();
        // An unnamed cluster may be the named one. Without card ids, only node names can show that.
        Set<String> nodes = new HashSet<>();
        if (Stream.of(part, other).allMatch(it -> it.period().kind() == MeteredPeriod.Kind.CARDS)
                && MeteredPeriod.mayBeOneCluster(
                        part.period().cluster(), other.period().cluster())) {
            Stream.of(part, other).forEach(it -> nodes.addAll(it.placesWithoutIds()));
        }
        Map<String, Span> spans = new TreeMap<>();
        for (int row = 0; row < table.rows(); row++) {
            CardShare cardShare = table.cardShareOf(row);
            Span span = table.span(row);
            if (cardShare.state() != CardShare.State.UNOBSERVED) {
                cardShare.card().id().ifPresent(id -> spans.merge("the card " + id, span, Span::hull));
                cardShare
                        .card()
                        .node()
                        .filter(nodes::contains)
                        .ifPresent(node -> spans.merge("the node " + node, span, Span::hull));
            }
            String job = withJobs && cardShare.isHeld()
                    ? table.owners().label(table.owner(row), DcgmDialect.SLURM_JOB)
                    : null;
            if (job != null) {
                spans.merge("Slurm's job " + job, span, Span::hull);
            }
        }
        return spans;
    }
}
