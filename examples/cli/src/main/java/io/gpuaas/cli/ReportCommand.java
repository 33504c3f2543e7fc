package io.gpuaas.cli;

import io.gpuaas.cost.invoice.Billing;
import io.gpuaas.cost.review.Report;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "report",
        description = "Writes one self-contained HTML page for the monthly review.",
        customSynopsis = "gpuaas report" + ReviewFlags.SYNOPSIS + " --out FILE",
        footer = SourceFlags.HELP,
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class ReportCommand implements Runnable {
    @Spec
    CommandSpec spec;

    @Option(names = "--out", required = true, paramLabel = "FILE", description = "The page to write or replace.")
    Path out;

    @Option(
            names = "--since",
            paramLabel = "FILE",
            description = "Earlier advice in JSON. Adds A, U and E against its promise.")
    @Nullable
    Path since;

    @Mixin
    ViewFlags view;

    @Mixin
    BillingFlags terms;

    @Mixin
    ReviewFlags review;

    @Override
    public void run() {
        OutFiles.requireNoFolder(out);
        UnaryOperator<Report> shape = view.readForReport();
        Optional<Billing> billing = terms.read(review.rates(), Flags.policy(view.policy), review.serving);
        Report report = shape.apply(Report.of(review.read(spec)));
        report = billing.isEmpty() ? report : report.withBilling(billing.get());
        report = since == null ? report : report.withFollowUp(since);
        OutFiles.write(out, report.toHtml(), spec);
        Format.printFindings(spec, report.findings());
    }
}
