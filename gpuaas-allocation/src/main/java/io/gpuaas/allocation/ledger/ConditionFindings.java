package io.gpuaas.allocation.ledger;

import io.gpuaas.allocation.ledger.Dimension.Condition;
import io.gpuaas.metrics.dialect.JobDetails;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Window;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** What a condition of {@link Ledger#where} leaves out unexpectedly: values that nothing has, and work with no outcome yet. */
record ConditionFindings(Tables tables, Window window, boolean isNarrowedToHolders) {
    /** @param withoutIt gives the ledger under its other conditions */
    List<Finding> of(Condition condition, Supplier<Ledger> withoutIt) {
        Set<String> found = valuesOf(condition.dimension())
                .filter(condition.values()::contains)
                .collect(Collectors.toSet());
        Stream<Finding> unmatched = condition.values().stream()
                .filter(value -> value != null && !found.contains(value))
                .sorted()
                .map(value -> Finding.of(
                        Finding.Code.NO_MATCH,
                        "Nothing in " + window + " has " + condition.name() + "=" + value + ".",
                        adviceOnNoMatch(condition)));
        return Stream.concat(unmatched, withoutOutcome(condition, withoutIt).stream())
                .toList();
    }

    /** Work that is still running may yet fail, so the hours of failures do not add up from one window to the next. */
    private Optional<Finding> withoutOutcome(Condition condition, Supplier<Ledger> withoutIt) {
        if (!condition.name().equalsIgnoreCase(JobDetails.OUTCOME)
                || condition.values().contains(null)) {
            return Optional.empty();
        }
        return Optional.of(withoutIt.get().where(condition.name(), "").usage().allocated())
                .filter(it -> !it.isZero())
                .map(time -> Finding.of(
                                Finding.Code.MISSING_LABEL,
                                time + " have no outcome, and are left out. They ran on after " + window
                                        + ", or their source shows none.",
                                "Bill a window in which they end, from kube-state-metrics, pod objects or Slurm.")
                        .withGpuHours(time.hours()));
    }

    private String adviceOnNoMatch(Condition condition) {
        if (condition.name().equalsIgnoreCase(JobDetails.OUTCOME)
                && valuesOf(condition.dimension()).findAny().isEmpty()) {
            return "The source gives no outcomes. They come from kube-state-metrics, pod objects or Slurm.";
        }
        if (isNarrowedToHolders) {
            return "Check the name and the value against a bill by " + condition.name() + " for the whole fleet.";
        }
        Set<String> known = valuesOf(condition.dimension()).collect(Collectors.toCollection(TreeSet::new));
        return known.isEmpty()
                ? "The source gives no " + condition.name() + "."
                : "The values are: " + Texts.some(known) + ".";
    }

    /** The values of a dimension, with repeats, ignoring the conditions. */
    private Stream<String> valuesOf(Dimension dimension) {
        if (dimension instanceof Dimension.OfCardShare ofCardShare) {
            return tables.outline.table().cardShares().stream().flatMap(it -> ofCardShare.value().apply(it).stream());
        }
        if (dimension instanceof Dimension.OfTime ofTime) {
            Periods periods = Periods.of(window, LongStream.empty()).cutFor(List.of(dimension), List.of());
            return IntStream.range(0, periods.count()).mapToObj(period -> periods.name(period, ofTime));
        }
        return tables.valuesOf((Dimension.OfOwner) dimension);
    }
}
