package io.gpuaas.cli;

import io.gpuaas.cost.incident.IncidentReport;
import io.gpuaas.cost.policy.CostPolicy;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.time.Window;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "incidents",
        description = "Finds faults of cards and hangs of jobs in logs, with what they cost and proposed credits.",
        customSynopsis = "gpuaas incidents LOG... SOURCE (--month M | --from T --to T) --prices FILE [OPTIONS]",
        footer = SourceFlags.HELP,
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class IncidentsCommand implements Runnable {
    @Spec
    CommandSpec spec;

    @Parameters(arity = "1..*", paramLabel = "LOG", description = "Logs of kernels and of jobs, as text or .gz.")
    List<Path> logs;

    @Mixin
    WindowFlags window;

    @Option(names = "--prices", required = true, paramLabel = "FILE", description = Flags.PRICES)
    Path prices;

    @Option(names = "--format", paramLabel = "FORMAT", description = Format.HELP)
    Format format = Format.TABLE;

    @Option(names = "--credits", description = "Prints a cost policy with the proposed credits instead.")
    boolean credits;

    @Option(names = "--policy", paramLabel = "FILE", description = "The policy to which --credits adds.")
    @Nullable
    Path policy;

    @Mixin
    LedgerFlags source;

    @Override
    public void run() {
        if (credits ? format != Format.TABLE : policy != null) {
            throw new BadInputException("--credits prints YAML and takes no --format, and --policy needs --credits.");
        }
        Window time = window.window();
        RateCard rates = RateCard.read(prices);
        CostPolicy rules = Flags.policy(policy);
        IncidentReport report = IncidentReport.read(source.read(time, spec), rates, logs);
        if (credits) {
            Format.print(spec, report.creditedIn(rules).toYaml());
        } else {
            format.print(spec, report::toTable, report::toJson, report::toCsv);
        }
        Format.printFindings(spec, report.findings());
    }
}
