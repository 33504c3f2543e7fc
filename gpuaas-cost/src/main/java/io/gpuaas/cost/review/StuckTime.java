package io.gpuaas.cost.review;

import io.gpuaas.allocation.diagnosis.Reason;
import io.gpuaas.cost.page.Shown;
import io.gpuaas.cost.statement.Line;
import io.gpuaas.cost.statement.Statement;
import io.gpuaas.model.internal.Texts;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Which figures of a ledger rest on a gauge that was stuck at 0, and which the ledger therefore takes for idle. Causes
 * are not kept by day, so a day is held to be as doubtful as the window around it.
 */
final class StuckTime {
    /** How much of some measured time is stuck. */
    enum Stuck {
        NONE,
        SOME,
        ALL;

        /** For U and E, which a stuck gauge lowers. */
        String percent(OptionalDouble ratio) {
            return this == ALL || ratio.isEmpty()
                    ? Shown.UNKNOWN
                    : (this == SOME ? Shown.AT_LEAST : "") + Texts.percent(ratio);
        }
    }

    private final List<String> dimensions;
    private final Map<List<Optional<String>>, Set<Reason>> reasons;
    private final Stuck inView;

    /** Takes the causes of what is in view, or of more than that, and the bill of what is in view. */
    StuckTime(Explanation around, Statement bill) {
        this.dimensions = bill.dimensions().stream()
                .filter(Explanation::isKeptBy)
                // The causes have a job for every holder, and a bill may not.
                .filter(it -> !it.equalsIgnoreCase(JobLabels.JOB)
                        || bill.lines().stream()
                                .allMatch(line -> line.key().get(it).isPresent()))
                .toList();
        this.reasons = around.timeOf(Reason.STUCK_GAUGE::equals).isZero()
                ? Map.of()
                : around.byReasonWithin(dimensions).stream()
                        .collect(Collectors.groupingBy(
                                line -> dimensions.stream().map(line.key()::get).toList(),
                                Collectors.mapping(Idleness::reasonOf, Collectors.toSet())));
        this.inView = in(bill.lines());
    }

    Stuck inView() {
        return inView;
    }

    Stuck in(List<Line> lines) {
        if (reasons.isEmpty()) {
            return Stuck.NONE;
        }
        // A line that the causes do not have may hold any of their time.
        List<Set<Reason>> groups = lines.stream()
                .map(line -> dimensions.stream().map(line.key()::get).toList())
                .map(key -> reasons.getOrDefault(key, Set.of(Reason.WORK, Reason.STUCK_GAUGE)))
                .toList();
        if (groups.stream().noneMatch(it -> it.contains(Reason.STUCK_GAUGE))) {
            return Stuck.NONE;
        }
        return groups.stream()
                        .flatMap(Set::stream)
                        .allMatch(it -> it.isUnmeasured() || it.cause().isUnheld())
                ? Stuck.ALL
                : Stuck.SOME;
    }
}
