package io.gpuaas.cost.statement;

import com.fasterxml.jackson.dataformat.csv.CsvFactory;
import com.fasterxml.jackson.dataformat.csv.CsvGenerator;
import io.gpuaas.model.internal.Texts;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Writes a statement's lines as CSV. There is no row of totals, so that summing a column gives the billed cost. */
final class StatementCsv {
    /** Where the list separator is a semicolon, a spreadsheet begins a cell after each one. */
    private static final Pattern FORMULA_START = Pattern.compile("(^|;)(?=[\\h\"]*+[-=+@])");

    private StatementCsv() {}

    static String format(Statement statement) {
        StringWriter text = new StringWriter();
        try (CsvGenerator csv = new CsvFactory().createGenerator(text)) {
            csv.enable(CsvGenerator.Feature.STRICT_CHECK_FOR_QUOTING);
            List<String> header = new ArrayList<>();
            statement.dimensions().forEach(dimension -> header.add(asText(dimension)));
            header.addAll(Figures.OF_A_LINE);
            header.add("currency");
            writeRow(csv, header);
            for (Line line : statement.lines()) {
                List<String> row = new ArrayList<>();
                line.key().values().forEach(value -> row.add(value == null ? "" : asText(value)));
                Figures.of(line)
                        .forEach(figure ->
                                row.add(figure.map(BigDecimal::toPlainString).orElse("")));
                row.add(statement.currency().getCurrencyCode());
                writeRow(csv, row);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    private static void writeRow(CsvGenerator csv, List<String> cells) throws IOException {
        csv.writeArray(cells.toArray(String[]::new), 0, cells.size());
    }

    private static String asText(String label) {
        return FORMULA_START.matcher(Texts.printable(label)).replaceAll("$1'");
    }
}
