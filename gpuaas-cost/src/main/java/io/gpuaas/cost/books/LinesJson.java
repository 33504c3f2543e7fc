package io.gpuaas.cost.books;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.cost.rate.PurchaseOption;
import io.gpuaas.model.document.Choices;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.quantity.Money;
import java.util.Currency;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Lines as JSON, both ways. Closed statements hold this form, so a field may be added and never changed. */
final class LinesJson {
    private LinesJson() {}

    static ObjectNode write(PayerLines all, ObjectNode tree) {
        ArrayNode lines = tree.put("total", all.total().amount()).putArray("lines");
        all.lines().forEach(line -> writeWithKey(line, lines.addObject()));
        write(all.platform(), tree.putObject("platform"));
        return tree;
    }

    static ObjectNode writeWithKey(PayerLine line, ObjectNode fields) {
        ObjectNode key = fields.putObject("key");
        line.dimensions().forEach(name -> key.put(name, line.labels().get(name)));
        write(line, fields);
        return fields;
    }

    private static void write(PayerLine line, ObjectNode tree) {
        ArrayNode entries = tree.put("gpuHours", line.gpuHours())
                .put("cost", line.cost().amount())
                .putArray("entries");
        line.entries().forEach(entry -> write(entry, entries.addObject()));
    }

    static ObjectNode write(Entry entry, ObjectNode fields) {
        fields.put("kind", Choices.nameOf(entry.kind()))
                .put("description", entry.description())
                .put("amount", entry.amount().amount());
        entry.name().ifPresent(name -> fields.put("name", name));
        entry.model().ifPresent(model -> fields.put("model", model.name()));
        entry.time()
                .ifPresent(time -> fields.put(
                                "model", time.model().map(CardModel::name).orElse(null))
                        .put("profile", time.profile().map(MigProfile::toString).orElse(null))
                        .put("pool", time.pool().orElse(null))
                        .put("option", Choices.nameOf(time.option()))
                        .put("perInstance", time.isPerInstance())
                        .put("hours", time.hours())
                        .put("perHour", time.perHour().amount()));
        return fields;
    }

    static PayerLines read(JsonNode tree, List<String> dimensions, Currency currency) {
        return new PayerLines(
                dimensions,
                items(tree, "lines")
                        .map(line -> readLine(line, dimensions, currency))
                        .toList(),
                readLine(tree.required("platform"), dimensions, currency));
    }

    private static PayerLine readLine(JsonNode fields, List<String> dimensions, Currency currency) {
        ImmutablePayerLine.Builder line = ImmutablePayerLine.builder()
                .dimensions(dimensions)
                .currency(currency)
                .gpuHours(Json.number(fields, "gpuHours"));
        fields.path("key").properties().stream()
                .filter(it -> !it.getValue().isNull())
                .forEach(it -> line.putLabels(it.getKey(), it.getValue().asText()));
        items(fields, "entries").forEach(entry -> line.addEntries(readEntry(entry, currency)));
        return line.build();
    }

    private static Entry readEntry(JsonNode fields, Currency currency) {
        ImmutableEntry.Builder entry = ImmutableEntry.builder()
                .kind(Choices.parser(Entry.Kind.class)
                        .apply(fields.required("kind").asText()))
                .description(fields.required("description").asText())
                .amount(Money.of(currency, Json.number(fields, "amount")));
        Function<String, Optional<String>> text =
                name -> Optional.ofNullable(fields.path(name).textValue());
        Optional<CardModel> model = text.apply("model").map(CardModel::of);
        if (!fields.has("hours")) {
            entry.name(text.apply("name")).model(model);
        } else {
            entry.time(ImmutablePricedTime.builder()
                    .model(model)
                    .profile(text.apply("profile").map(MigProfile::of))
                    .pool(text.apply("pool"))
                    .option(Choices.parser(PurchaseOption.class)
                            .apply(fields.required("option").asText()))
                    .isPerInstance(fields.required("perInstance").asBoolean())
                    .hours(Json.number(fields, "hours"))
                    .perHour(Money.of(currency, Json.number(fields, "perHour")))
                    .build());
        }
        return entry.build();
    }

    /** Jackson would take a single value for an empty list. */
    private static Stream<JsonNode> items(JsonNode fields, String name) {
        if (!fields.required(name).isArray()) {
            throw new BadInputException(name + " is no list");
        }
        return Json.each(fields.required(name));
    }
}
