package io.gpuaas.cost.statement;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.internal.Texts;
import io.gpuaas.model.quantity.GpuTime;
import java.util.ArrayList;
import java.util.List;

/** Finds billed time that lacks a dimension of the statement, and so has nobody to send the bill to. */
final class MissingLabels {

    private MissingLabels() {}

    static List<Finding> find(Ledger ledger, List<String> dimensions, List<Line> lines) {
        List<Finding> findings = new ArrayList<>();
        for (String dimension : dimensions) {
            GpuTime unlabelled = lines.stream()
                    .filter(line -> line.key().get(dimension).isEmpty())
                    .map(line -> line.usage().allocated())
                    .reduce(GpuTime.ZERO, GpuTime::plus);
            // A whole card has no profile, and lacks nothing.
            if (!unlabelled.isZero() && !dimension.equalsIgnoreCase("profile")) {
                findings.add(Finding.of(
                        Finding.Code.MISSING_LABEL,
                        unlabelled + " have no '" + Texts.excerpt(dimension)
                                + "', and are billed to a line without it.",
                        "Label the pods or their namespaces, give an ownership map (--owners), or group by another of: "
                                + String.join(", ", ledger.dimensions()) + "."));
            }
        }
        return findings;
    }
}
