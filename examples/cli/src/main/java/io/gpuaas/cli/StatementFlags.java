package io.gpuaas.cli;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.books.Chargeback;
import io.gpuaas.cost.books.PolicyComparison;
import io.gpuaas.cost.policy.CostPolicy;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.cost.statement.Statement;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** Which statement to print, and how. */
final class StatementFlags {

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

    @Mixin
    ExportFlags export = new ExportFlags();

    /** Reads the files before the ledger, so that a fault in one does not wait for the metering. */
    void print(Supplier<Ledger> source, RateCard rates, CommandSpec command) {
        CostPolicy first = Flags.policy(policy);
        if (versus != null) {
            Format format = export.plain();
            CostPolicy second = CostPolicy.read(versus);
            PolicyComparison both = Chargeback.of(narrowed(source.get()), rates, first, Flags.names(by))
                    .versus(second);
            format.print(command, both::toTable, both::toJson, both::toCsv);
            export.explain(
                    command,
                    () -> "\nFirst\n" + both.first().explain() + "\nSecond\n"
                            + both.second().explain());
            Format.printFindings(command, both.findings());
        } else if (policy != null || export.isForeign()) {
            export.print(command, Chargeback.of(narrowed(source.get()), rates, first, Flags.names(by)));
        } else {
            Format format = export.plain();
            Statement statement =
                    Statement.of(narrowed(source.get()), rates, Flags.names(by.isEmpty() ? List.of("team") : by));
            format.print(command, statement::toTable, statement::toJson, statement::toCsv);
            export.explain(
                    command,
                    () -> statement.lines().stream()
                            .map(line -> "\n" + line.explain())
                            .collect(Collectors.joining()));
            Format.printFindings(command, statement.findings());
        }
    }

    private Ledger narrowed(Ledger ledger) {
        Ledger narrowed = ledger;
        for (Map.Entry<String, String[]> condition : Flags.conditions(where).entrySet()) {
            narrowed = narrowed.where(condition.getKey(), condition.getValue());
        }
        for (Finding finding : narrowed.findings()) {
            // A mistyped value would otherwise give a plausible bill of nothing.
            if (finding.code() == Finding.Code.NO_MATCH) {
                throw new BadInputException(finding.message() + " " + finding.advice());
            }
        }
        return narrowed;
    }
}
