package io.gpuaas.cli;

import io.gpuaas.cost.rate.OpenCostPrices;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.quantity.Money;
import java.nio.file.Path;
import java.util.Currency;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "prices", description = "Prints one of OpenCost's price files as a rate card.", sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class PricesCommand implements Runnable {
    @Spec
    CommandSpec spec;

    @Parameters(paramLabel = "FILE", description = "OpenCost's price JSON, or its CSV if the name ends in .csv.")
    Path file;

    @Option(
            names = "--per",
            paramLabel = "UNIT",
            description = "For JSON: hour if it is a price file, month if it is the ConfigMap's data.")
    OpenCostPrices.@Nullable Unit unit;

    @Option(names = "--currency", paramLabel = "CODE", description = "For a file that names none. Default: USD.")
    String currency = "USD";

    @Override
    public void run() {
        boolean isCsv = file.toString().matches("(?is).*\\.[ct]sv");
        if (isCsv ? unit == OpenCostPrices.Unit.MONTH : unit == null) {
            throw new BadInputException(
                    isCsv
                            ? "The prices in OpenCost's CSV are for an hour. Leave out --per."
                            : "OpenCost reads GPU as the price of an hour in a file, but of a month in its ConfigMap. Give --per hour or --per month.");
        }
        Currency usual = Money.parse(currency + " 0").currency();
        OpenCostPrices prices = isCsv
                ? OpenCostPrices.readCsv(file, usual)
                : OpenCostPrices.readJson(file, Objects.requireNonNull(unit), usual);
        Format.print(spec, prices.rates().toYaml());
        Format.printFindings(spec, prices.findings());
    }
}
