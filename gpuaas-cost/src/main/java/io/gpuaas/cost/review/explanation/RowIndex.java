package io.gpuaas.cost.review.explanation;

import io.gpuaas.allocation.ledger.Key;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.allocation.ledger.table.FindingCollector;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.ledger.table.LedgerData;
import io.gpuaas.allocation.ledger.table.PodEndings;
import io.gpuaas.metrics.dialect.JobDetails;
import io.gpuaas.metrics.dialect.TargetLabels;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.text.LabelNames;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.value.Lists;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds which rows of a ledger meet some conditions, and which group each is in. A ledger knows how dimensions and
 * their values are spelled, so this asks a small one, in which all rows that are alike in those dimensions are one
 * holder. Free time is held there too, MIG profiles are dropped, and each holder has its job as a label.
 */
final class RowIndex {
    /** The label that numbers the holders of such a ledger. */
    static final String INDEX = "gpuaas_index";

    /** The group of a row that is in none. */
    static final int LEFT_OUT = -1;

    /** Each row's group, as an index in the sorted keys. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    record Groups(List<Key> keys, int[] ofRows) {}

    private final ReasonTable reasons;
    private final List<String> labels;

    private final Optional<PodEndings> endings;
    private final int[] holdersOfRows;
    private final int holders;
    private final Ledger ledger;

    /** Indexes the rows by their cards, and by the labels that these dimensions may mean. */
    static RowIndex of(ReasonTable reasons, Collection<String> dimensions) {
        return new RowIndex(reasons, mayBeMeantBy(dimensions));
    }

    /** Whether a label is some spelling of a dimension, as a holder's own or as its scrape target's. */
    static Predicate<String> mayBeMeantBy(Collection<String> dimensions) {
        Set<String> names = dimensions.stream()
                .map(it -> it.replaceFirst("^label:", ""))
                .flatMap(it -> Stream.of(it, TargetLabels.PREFIX + it))
                .map(LabelNames::folded)
                .collect(Collectors.toSet());
        return label -> names.contains(LabelNames.folded(label));
    }

    static RowIndex ofAllLabels(ReasonTable reasons) {
        return new RowIndex(reasons, label -> true);
    }

    private RowIndex(ReasonTable reasons, Predicate<String> isWanted) {
        HoldingTable table = reasons.table;
        Span window = Span.of(reasons.data.window());
        this.reasons = reasons;
        this.labels = table.owners().labelNames().stream().filter(isWanted).toList();
        this.endings = isWanted.test(JobDetails.OUTCOME) ? Optional.of(new PodEndings(table)) : Optional.empty();
        boolean hasJob = isWanted.test(JobLabels.JOB);
        this.holdersOfRows = new int[table.rows()];
        List<String> jobs = hasJob ? reasons.jobNames() : List.of();
        Map<List<Object>, Holder> known = new LinkedHashMap<>();
        for (int row = 0; row < table.rows(); row++) {
            long millis = table.span(row).within(window).length();
            holdersOfRows[row] = LEFT_OUT;
            if (millis > 0) {
                String job = hasJob && reasons.jobOf(row) != ReasonTable.NO_JOB ? jobs.get(reasons.jobOf(row)) : "";
                int first = row;
                Holder holder = known.computeIfAbsent(keyOf(row, job), it -> new Holder(known.size(), first, job));
                holder.millis += millis;
                holdersOfRows[row] = holder.index;
            }
        }
        this.holders = known.size();
        HoldingTable small = new HoldingTable();
        known.values().forEach(holder -> add(holder, small, window));
        this.ledger = ledgerOf(small, reasons.data);
    }

    private static final class Holder {
        final int index;
        final int row;
        final String job;
        long millis;

        Holder(int index, int row, String job) {
            this.index = index;
            this.row = row;
            this.job = job;
        }
    }

    private String outcomeOf(int row) {
        int owner = reasons.table.owner(row);
        return endings.filter(it -> owner != HoldingTable.NOBODY)
                .map(it -> it.outcomeOf(owner, reasons.table))
                .orElse("");
    }

    private List<Object> keyOf(int row, String job) {
        HoldingTable table = reasons.table;
        Object[] key = new Object[table.owner(row) == HoldingTable.NOBODY ? 2 : 2 + labels.size()];
        key[0] = table.cardShare(row);
        key[1] = endings.isEmpty() ? job : List.of(job, outcomeOf(row));
        for (int i = 2; i < key.length; i++) {
            key[i] = table.owners().valueId(table.owner(row), labels.get(i - 2));
        }
        return Arrays.asList(key);
    }

    /** The holder gets all the time of its rows, so that the capacity is right. They may overlap. */
    private void add(Holder holder, HoldingTable small, Span window) {
        HoldingTable table = reasons.table;
        Labels owner = Labels.of(JobLabels.JOB, holder.job, JobDetails.OUTCOME, outcomeOf(holder.row));
        for (String label : table.owner(holder.row) == HoldingTable.NOBODY ? List.<String>of() : labels) {
            String value = table.owners().label(table.owner(holder.row), label);
            owner = value == null ? owner : owner.with(label, value);
        }
        owner = owner.with(INDEX, String.valueOf(holder.index));
        CardShare own = table.cardShareOf(holder.row);
        CardShare plain = own.unmeasured(CardShare.State.HELD, null, own.share(), own.share());
        for (long left = holder.millis; left > 0; left -= window.length()) {
            small.add(plain, owner, window.start(), window.start() + Math.min(left, window.length()));
        }
    }

    /** A ledger of other rows for the same time, with no findings. */
    static Ledger ledgerOf(HoldingTable rows, LedgerData data) {
        return Ledger.of(new LedgerData(
                rows, data.window(), data.periods(), new FindingCollector(Span.of(data.window())), List.of()));
    }

    /** The value of {@link #INDEX}, which must be the key's last dimension. */
    static int indexIn(Key key) {
        return Integer.parseInt(
                Objects.requireNonNull(key.values().get(key.values().size() - 1)));
    }

    Ledger ledger() {
        return ledger;
    }

    /** Groups the rows that a view of {@link #ledger} keeps. */
    Groups groups(Ledger view, List<String> dimensions) {
        int[] ofHolders = new int[holders];
        Arrays.fill(ofHolders, LEFT_OUT);
        List<Key> keys = new ArrayList<>();
        for (Key key : view.by(Lists.concat(dimensions, List.of(INDEX)).toArray(String[]::new))
                .keySet()) {
            Key group = new Key(dimensions, new ArrayList<>(key.values().subList(0, dimensions.size())));
            if (keys.isEmpty() || !keys.get(keys.size() - 1).equals(group)) {
                keys.add(group);
            }
            ofHolders[indexIn(key)] = keys.size() - 1;
        }
        int[] ofRows = new int[holdersOfRows.length];
        Arrays.setAll(ofRows, row -> holdersOfRows[row] == LEFT_OUT ? LEFT_OUT : ofHolders[holdersOfRows[row]]);
        return new Groups(keys, ofRows);
    }
}
