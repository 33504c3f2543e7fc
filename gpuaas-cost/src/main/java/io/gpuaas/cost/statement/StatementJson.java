package io.gpuaas.cost.statement;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import io.gpuaas.allocation.ledger.Usage;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.quantity.Money;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.Iterator;
import java.util.Optional;

/** Writes a statement as JSON. Programs read this, so a field may be added and never changed. */
final class StatementJson {
    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
            .build();

    private final JsonGenerator json;

    private StatementJson(JsonGenerator json) {
        this.json = json;
    }

    static String format(Statement statement) {
        StringWriter text = new StringWriter();
        DefaultIndenter indenter = new DefaultIndenter("  ", "\n");
        Separators separators = Separators.createDefaultInstance()
                .withObjectFieldValueSpacing(Separators.Spacing.AFTER)
                .withArrayEmptySeparator("");
        try (JsonGenerator json = JSON.createGenerator(text)) {
            json.setPrettyPrinter(new DefaultPrettyPrinter(separators)
                    .withObjectIndenter(indenter)
                    .withArrayIndenter(indenter));
            new StatementJson(json).write(statement);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text + "\n";
    }

    private void write(Statement statement) throws IOException {
        json.writeStartObject();
        json.writeStringField("from", statement.window().start().toString());
        json.writeStringField("to", statement.window().end().toString());
        json.writeStringField("currency", statement.currency().getCurrencyCode());
        writeTotals(statement);
        json.writeArrayFieldStart("lines");
        for (Line line : statement.lines()) {
            writeLine(line);
        }
        json.writeEndArray();
        json.writeArrayFieldStart("findings");
        for (Finding finding : statement.findings()) {
            json.writeStartObject();
            json.writeStringField("code", finding.code().name());
            json.writeStringField("message", finding.message());
            json.writeStringField("advice", finding.advice());
            json.writeEndObject();
        }
        json.writeEndArray();
        json.writeEndObject();
    }

    private void writeTotals(Statement statement) throws IOException {
        Usage usage = statement.usage();
        json.writeObjectFieldStart("totals");
        json.writeNumberField("capacityGpuHours", usage.capacity().hours());
        json.writeNumberField("allocatedGpuHours", usage.allocated().hours());
        json.writeNumberField("unallocatedGpuHours", usage.unallocated().hours());
        json.writeNumberField("unobservedGpuHours", usage.unobserved().hours());
        writeNumber("allocation", Figures.ratio(usage.allocation()));
        writeNumber("utilization", Figures.ratio(usage.utilization()));
        writeNumber("effective", Figures.ratio(usage.effective()));
        json.writeStringField("activityMetric", usage.activityMetric().orElse(null));
        writeNumber("assetCost", statement.assetCost().map(Money::amount));
        json.writeNumberField("billedCost", statement.billedCost().amount());
        json.writeNumberField("priceVariance", statement.priceVariance().amount());
        writeNumber("unallocatedCost", statement.unallocatedCost().map(Money::amount));
        writeNumber("unobservedCost", statement.unobservedCost().map(Money::amount));
        json.writeEndObject();
    }

    private void writeLine(Line line) throws IOException {
        json.writeStartObject();
        json.writeObjectFieldStart("key");
        for (String dimension : line.key().dimensions()) {
            json.writeStringField(dimension, line.key().get(dimension).orElse(null));
        }
        json.writeEndObject();
        Iterator<Optional<BigDecimal>> figures = Figures.of(line).iterator();
        for (String name : Figures.OF_A_LINE) {
            writeNumber(name, figures.next());
        }
        json.writeEndObject();
    }

    private void writeNumber(String name, Optional<BigDecimal> number) throws IOException {
        json.writeNumberField(name, number.orElse(null));
    }
}
