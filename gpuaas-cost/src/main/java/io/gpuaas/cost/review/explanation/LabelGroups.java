package io.gpuaas.cost.review.explanation;

import io.gpuaas.allocation.ledger.Key;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.metrics.dialect.JobDetails;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Groups rows by labels that have just one spelling. For many groups that takes far less than a {@link RowIndex}. */
final class LabelGroups {
    private static final Comparator<@Nullable String> MISSING_LAST = Comparator.nullsLast(Comparator.naturalOrder());

    private LabelGroups() {}

    /** Empty unless each dimension can only mean the label of exactly that name. */
    static Optional<RowIndex.Groups> of(ReasonTable reasons, RowIndex.Groups kept, List<String> dimensions) {
        Set<String> labels = new HashSet<>(reasons.table.owners().labelNames());
        labels.add(JobLabels.JOB);
        Set<String> builtIn =
                RowIndex.ledgerOf(new HoldingTable(), reasons.data).dimensions();
        boolean arePlain = !dimensions.isEmpty()
                && dimensions.stream()
                        .allMatch(name -> !builtIn.contains(name)
                                && !name.equals(JobDetails.OUTCOME)
                                && labels.stream()
                                        .filter(RowIndex.mayBeMeantBy(List.of(name)))
                                        .toList()
                                        .equals(List.of(name)));
        return arePlain ? Optional.of(group(reasons, kept, dimensions)) : Optional.empty();
    }

    private static RowIndex.Groups group(ReasonTable reasons, RowIndex.Groups kept, List<String> labels) {
        List<String> jobs = labels.contains(JobLabels.JOB) ? reasons.jobNames() : List.of();
        Map<List<@Nullable String>, Integer> ids = new HashMap<>();
        List<@Nullable String[]> values = new ArrayList<>();
        int[] ofRows = kept.ofRows().clone();
        for (int row = 0; row < ofRows.length; row++) {
            if (ofRows[row] != RowIndex.LEFT_OUT) {
                @Nullable String[] own = valuesOf(reasons, row, labels, jobs);
                ofRows[row] = ids.computeIfAbsent(Arrays.asList(own), it -> {
                    values.add(own);
                    return values.size() - 1;
                });
            }
        }
        int[] ranks = new int[values.size()];
        List<Key> keys = new ArrayList<>();
        IntStream.range(0, ranks.length)
                .boxed()
                .sorted((one, other) -> Arrays.compare(values.get(one), values.get(other), MISSING_LAST))
                .forEachOrdered(id -> {
                    ranks[id] = keys.size();
                    keys.add(new Key(labels, Arrays.asList(values.get(id))));
                });
        Arrays.setAll(ofRows, row -> ofRows[row] == RowIndex.LEFT_OUT ? RowIndex.LEFT_OUT : ranks[ofRows[row]]);
        return new RowIndex.Groups(keys, ofRows);
    }

    private static @Nullable String[] valuesOf(ReasonTable reasons, int row, List<String> labels, List<String> jobs) {
        @Nullable String[] values = new String[labels.size()];
        int owner = reasons.table.owner(row);
        for (int i = 0; i < values.length && owner != HoldingTable.NOBODY; i++) {
            values[i] = reasons.table.owners().label(owner, labels.get(i));
            if (values[i] == null && labels.get(i).equals(JobLabels.JOB)) {
                String job = jobs.get(reasons.jobOf(row));
                values[i] = job.isEmpty() ? null : job;
            }
        }
        return values;
    }
}
