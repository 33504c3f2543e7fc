package io.gpuaas.testbed;

import java.math.BigDecimal;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/**
 * What a cluster really owes, by team. Amounts are in dollars, rounded as a statement's are.
 *
 * @param lines by team; the pods with no team are under the empty name
 */
public record TrueBill(
        double capacityHours,
        double unallocatedHours,
        double unobservedHours,
        BigDecimal assetCost,
        BigDecimal billedCost,
        BigDecimal priceVariance,
        BigDecimal unallocatedCost,
        BigDecimal unobservedCost,
        Map<String, Team> lines) {
    /** One team's line. Its idle cost is not rounded. */
    public record Team(
            double hours,
            double estimatedHours,
            double measuredHours,
            double activeHours,
            BigDecimal cost,
            double idleCost) {}

    public double allocatedHours() {
        return sum(Team::hours);
    }

    public double allocation() {
        return allocatedHours() / (capacityHours - unobservedHours);
    }

    public double utilization() {
        return sum(Team::activeHours) / sum(Team::measuredHours);
    }

    private double sum(ToDoubleFunction<Team> figure) {
        return lines.values().stream().mapToDouble(figure).sum();
    }

    public Map<String, BigDecimal> costs() {
        return lines.entrySet().stream()
                .collect(Collectors.toMap(Map.Entry::getKey, it -> it.getValue().cost()));
    }
}
