package io.gpuaas.cli;

import io.gpuaas.cost.policy.CostPolicy;
import io.gpuaas.cost.review.Report;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which part of a ledger to show, in which groups, and under which policies. */
final class ViewFlags {
    @Option(
            names = "--by",
            split = ",",
            paramLabel = "NAME",
            description = "What lines are grouped by: namespace, pod, queue, card, node, cluster, model, profile, hour,"
                    + " day, month or any label. Default: team, or the policy's payer.")
    List<String> by = List.of();

    @Option(
            names = "--where",
            paramLabel = "NAME=VALUE",
            description = "Keeps only this part. Repeat a name to keep several values.")
    List<String> where = new ArrayList<>();

    @Option(names = "--policy", paramLabel = "FILE", description = Flags.POLICY)
    @Nullable
    Path policy;

    @Option(
            names = "--versus",
            paramLabel = "FILE",
            description = "A second policy, to see who would pay more and who less.")
    @Nullable
    Path versus;

    /** Reads the files at once, so that a fault in one does not wait for the metering. */
    UnaryOperator<Report> readForReport() {
        Map<String, String[]> conditions = Flags.conditions(where);
        CostPolicy first = Flags.policy(policy);
        Optional<CostPolicy> second = Optional.ofNullable(versus).map(CostPolicy::read);
        return whole -> {
            Report report = whole.by(Flags.names(by));
            for (Map.Entry<String, String[]> condition : conditions.entrySet()) {
                report = report.where(condition.getKey(), condition.getValue());
            }
            report = policy == null ? report : report.withPolicy(first);
            return second.isPresent() ? report.versus(second.get()) : report;
        };
    }
}
