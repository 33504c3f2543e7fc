package io.gpuaas.cost.output;

import com.fasterxml.jackson.databind.JsonNode;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.text.Texts;
import java.util.List;
import java.util.stream.Stream;

/** Reads the findings of a file of the books. */
public final class FindingsJson {
    private FindingsJson() {}

    /** Files of earlier releases have no amounts. */
    public static List<Finding> read(JsonNode tree, String id) {
        return Json.each(tree.required("findings"))
                .map(fields -> {
                    Finding finding = Finding.of(
                            codeOf(fields.required("code").asText(), id),
                            fields.required("message").asText(),
                            fields.required("advice").asText());
                    finding = fields.hasNonNull("gpuHours")
                            ? finding.withGpuHours(Json.number(fields, "gpuHours"))
                            : finding;
                    return fields.hasNonNull("cost") ? finding.withCost(Json.number(fields, "cost")) : finding;
                })
                .toList();
    }

    private static Finding.Code codeOf(String name, String id) {
        return Stream.of(Finding.Code.values())
                .filter(code -> code.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new BadInputException(Texts.excerpt(id) + " has the finding " + Texts.excerpt(name)
                        + ", which this release does not know. Upgrade gpuaas."));
    }
}
