package io.gpuaas.cli;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.cost.statement.Statement;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** Which statement to print, and how. */
final class StatementFlags {

    @Option(
            names = "--by",
            split = ",",
            paramLabel = "NAME",
            description = "What lines are grouped by: namespace, pod, queue, card, node, cluster, model, profile, hour,"
                    + " day, month or any label. Default: team.")
    List<String> by = List.of("team");

    @Option(
            names = "--where",
            paramLabel = "NAME=VALUE",
            description = "Keeps only this part. Repeat a name to keep several values.")
    List<String> where = new ArrayList<>();

    @Option(names = "--format", paramLabel = "FORMAT", description = Format.HELP)
    Format format = Format.TABLE;

    @Option(names = "--explain", description = "Shows each line's working below the table.")
    boolean explain;

    void print(Ledger ledger, RateCard rates, CommandSpec command) {
        Statement statement = Statement.of(
                narrowed(ledger), rates, by.stream().map(String::strip).toArray(String[]::new));
        format.print(command, statement::toTable, statement::toJson, statement::toCsv);
        if (explain) {
            // Prose would spoil JSON or CSV for the program that reads it.
            PrintWriter working = format == Format.TABLE
                    ? command.commandLine().getOut()
                    : command.commandLine().getErr();
            statement.lines().forEach(line -> working.print("\n" + line.explain()));
            working.flush();
        }
        Format.printFindings(command, statement.findings());
    }

    private Ledger narrowed(Ledger ledger) {
        Map<String, List<String>> kept = new LinkedHashMap<>();
        for (String condition : where) {
            Map.Entry<String, String> pair = Flags.pair(condition, '=', "Write --where as team=search.");

            kept.computeIfAbsent(pair.getKey(), name -> new ArrayList<>())
                    .add(pair.getValue().strip());
        }
        Ledger narrowed = ledger;
        for (Map.Entry<String, List<String>> condition : kept.entrySet()) {
            narrowed = narrowed.where(condition.getKey(), condition.getValue().toArray(String[]::new));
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
