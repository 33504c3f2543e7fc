package io.gpuaas.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.store.Store;
import io.gpuaas.model.time.Window;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs a command, and turns each failure into a message and an exit code. */
@Command(
        name = "gpuaas",
        description = "Works out who held which GPU, how hard it worked and what that cost.",
        synopsisSubcommandLabel = "COMMAND",
        footer = {
            "  jshell       Opens JShell with the library loaded, and runs any scripts given.",
            "%nExit codes: 0 a result, 1 a failed or incomplete source or a failed write, 2 bad input."
        })
public final class Main {
    private static final int FAILED = 1;
    private static final int BAD_INPUT = 2;
    private static final List<Class<?>> COMMANDS = List.of(
            BillCommand.class,
            InvoiceCommand.class,
            ExplainCommand.class,
            AdviseCommand.class,
            TrainingCommand.class,
            ScorecardCommand.class,
            ReportCommand.class,
            CloseCommand.class,
            StatementCommand.class,
            EnergyCommand.class,
            BudgetCommand.class,
            ChangeCommand.class,
            TcoCommand.class,
            CapacityCommand.class,
            IncidentsCommand.class,
            PricesCommand.class,
            QueuesCommand.class,
            ReplayCommand.class,
            MigCommand.class,
            RequestCommand.class,
            BackstageCommand.class,
            AdmissionPolicyCommand.class,
            GatewayCommand.class,
            TokensCommand.class,
            SloCommand.class,
            PipelineCommand.class,
            MeterCommand.class,
            CopyCommand.class,
            RecordCommand.class,
            DemoCommand.class,
            SnapshotCommand.class,
            DoctorCommand.class,
            RulesCommand.class,
            DashboardCommand.class,
            HelmValuesCommand.class);

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = CommandLine.ScopeType.INHERIT,
            description = "Shows this help.")
    boolean help;

    private final String[] args;
    private final PrintWriter err;

    private Main(String[] args, PrintWriter err) {
        this.args = args;
        this.err = err;
    }

    public static void main(String[] args) {
        System.exit(run(args, utf8(FileDescriptor.out), utf8(FileDescriptor.err)));
    }

    private static PrintWriter utf8(FileDescriptor stream) {
        return new PrintWriter(new FileOutputStream(stream), true, UTF_8);
    }

    static int run(String[] args, PrintWriter out, PrintWriter err) {
        return new Main(args, err).run(out);
    }

    private int run(PrintWriter out) {
        CommandLine commands = withCommands()
                .registerConverter(Path.class, Flags.converter(Flags::path))
                .registerConverter(Store.class, Flags.converter(Flags::store))
                .registerConverter(Duration.class, Flags.converter(Flags::duration))
                .registerConverter(ZoneId.class, Flags.converter(Window::parseZone))
                .setOut(out)
                .setErr(err)
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setUsageHelpWidth(100)
                .setUsageHelpLongOptionsMaxWidth(26)
                .setParameterExceptionHandler((wrong, given) -> say(UsageErrors.describe(wrong), BAD_INPUT))
                .setExecutionExceptionHandler((failure, command, parsed) -> report(failure));
        int exitCode;
        try {
            exitCode = commands.execute(args);
        } catch (OutOfMemoryError e) {
            return say("Java ran out of memory. Give it more, as with JAVA_OPTS=-Xmx4g.", FAILED);
        }
        return out.checkError() ? say("The result could not be written in full.", FAILED) : exitCode;
    }

    /** Picocli reflects on every command that it is given, which would slow each start, so it gets only the one named. */
    private CommandLine withCommands() {
        List<Class<?>> named = COMMANDS.stream()
                .filter(type -> args.length > 0
                        && type.getAnnotation(Command.class).name().equals(args[0]))
                .toList();
        CommandLine main = new CommandLine(this);
        (named.isEmpty() ? COMMANDS : named).forEach(main::addSubcommand);
        return main;
    }

    private int report(Exception failure) {
        if (failure instanceof BadInputException || failure instanceof SourceException) {
            return say(
                    FlagHints.in(String.valueOf(failure.getMessage())),
                    failure instanceof BadInputException ? BAD_INPUT : FAILED);
        }
        LoggerFactory.getLogger(Main.class).debug("A fault in gpuaas", failure);
        return say("A fault in gpuaas itself: " + failure, FAILED);
    }

    private int say(String message, int exitCode) {
        BareTokens.hide(args, TypedSecrets.hide(args, message))
                .lines()
                .map(SafeText::printable)
                .forEach(err::println);
        err.flush();
        return exitCode;
    }
}
