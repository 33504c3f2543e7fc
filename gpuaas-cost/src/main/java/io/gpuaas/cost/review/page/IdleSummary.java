package io.gpuaas.cost.review.page;

import io.gpuaas.allocation.cause.Cause;
import io.gpuaas.allocation.cause.rules.Reason;
import io.gpuaas.allocation.ledger.Key;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.review.explanation.CauseBreakdown;
import io.gpuaas.cost.review.explanation.CauseTotal;
import io.gpuaas.cost.statement.Line;
import io.gpuaas.model.quantity.Money;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A group's idle cost, and its costliest recoverable cause. */
record IdleSummary(Optional<Money> cost, Optional<Cause> mainCause) {
    /** Summarizes each line of the statement. Empty if the causes lack one of its dimensions, such as day. */
    static Optional<Map<Line, IdleSummary>> fromCauses(ReportData data) {
        List<String> dimensions = data.statement().dimensions();
        if (!dimensions.stream().allMatch(CauseBreakdown::hasDimension)) {
            return Optional.empty();
        }
        Map<Key, Line> lines = new HashMap<>();
        data.statement().lines().forEach(line -> lines.put(line.key(), line));
        Map<Line, IdleSummary> all = new HashMap<>();
        data.explanation()
                .ifPresent(it -> it.forEachGroup(dimensions, (key, own) -> {
                    own.keySet().removeIf(reason -> reason.cause().isUnheld() || reason == Reason.WORK_UNOWNED);
                    Line line = lines.get(key);
                    if (line != null
                            && Sums.time(own.values(), CauseTotal::gpuTime).equals(line.gpuTime())) {
                        all.put(line, of(own, line));
                    }
                }));
        // Under a policy, jobs come only from labels, but the causes give every holder a job. The groups may then
        // differ.
        return Optional.of(all).filter(it -> it.size() == lines.size());
    }

    private static IdleSummary of(Map<Reason, CauseTotal> lines, Line billed) {
        List<CauseTotal> idle = new ArrayList<>();
        Map<Cause, Money> costs = new EnumMap<>(Cause.class);
        lines.forEach((reason, line) -> {
            if (reason.isIdle()) {
                idle.add(line);
                if (line.cause().isRecoverable()) {
                    costs.merge(line.cause(), line.cost(), Money::plus);
                }
            }
        });
        boolean isUnmeasured = idle.isEmpty() && lines.values().stream().noneMatch(it -> it.cause() == Cause.WORK);

        Money cost = Sums.of(billed.cost().currency(), idle, CauseTotal::cost);
        // Each cause is rounded separately. If only rounding separates their sum from the bill's figure, show the
        // bill's.
        BigDecimal rounding =
                BigDecimal.valueOf(idle.size() + 1L, Math.max(0, cost.currency().getDefaultFractionDigits()));
        return new IdleSummary(
                isUnmeasured
                        ? Optional.empty()
                        : billed.idleCost()
                                .filter(it -> it.minus(cost).amount().abs().compareTo(rounding) <= 0)
                                .or(() -> Optional.of(cost)),
                costs.entrySet().stream().max(Map.Entry.comparingByValue()).map(Map.Entry::getKey));
    }
}
