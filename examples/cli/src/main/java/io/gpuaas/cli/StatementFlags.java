package io.gpuaas.cli;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.books.Chargeback;
import io.gpuaas.cost.books.PolicyComparison;
import io.gpuaas.cost.policy.CostPolicy;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.cost.statement.Statement;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;

/** Which statement to print, and how. */
final class StatementFlags {

    @Mixin
    ViewFlags view = new ViewFlags();

    @Mixin
    ExportFlags export = new ExportFlags();

    /** Reads the files before the ledger, so that a fault in one does not wait for the metering. */
    void print(Supplier<Ledger> source, RateCard rates, CommandSpec command) {
        CostPolicy first = Flags.policy(view.policy);
        if (view.versus != null) {
            Format format = export.plain();
            CostPolicy second = CostPolicy.read(view.versus);
            PolicyComparison both = Chargeback.of(
                            Flags.narrowed(source.get(), view.where), rates, first, Flags.names(view.by))
                    .versus(second);
            format.print(command, both::toTable, both::toJson, both::toCsv);
            export.explain(
                    command,
                    () -> "\nFirst\n" + both.first().explain() + "\nSecond\n"
                            + both.second().explain());
            Format.printFindings(command, both.findings());
        } else if (view.policy != null || export.isForeign()) {
            export.print(
                    command,
                    Chargeback.of(Flags.narrowed(source.get(), view.where), rates, first, Flags.names(view.by)));
        } else {
            Format format = export.plain();
            Statement statement = Statement.of(
                    Flags.narrowed(source.get(), view.where),
                    rates,
                    Flags.names(view.by.isEmpty() ? List.of("team") : view.by));
            format.print(command, statement::toTable, statement::toJson, statement::toCsv);
            export.explain(
                    command,
                    () -> statement.lines().stream()
                            .map(line -> "\n" + line.explain())
                            .collect(Collectors.joining()));
            Format.printFindings(command, statement.findings());
        }
    }

    /** Whether a label of a pod's job could change this statement. */
    boolean mayNeedJobDetails() {
        return view.policy != null
                || view.versus != null
                || Stream.concat(view.by.stream(), view.where.stream())
                        .anyMatch(it -> it.matches("(?is).*(job|priority|outcome|request).*"));
    }
}
