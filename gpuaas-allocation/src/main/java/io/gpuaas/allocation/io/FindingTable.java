package io.gpuaas.allocation.io;

import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.text.Texts;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;

/** Prints the GPU time and cost that a result's findings affect, for display below its table. */
public final class FindingTable {
    private static final String UNKNOWN = "-";

    private static final Comparator<Finding> BY_SIZE = Comparator.comparing(
                    (Finding it) -> it.cost().orElse(BigDecimal.ZERO))
            .thenComparing(it -> it.gpuHours().orElse(BigDecimal.ZERO));

    private FindingTable() {}

    /** Sorts by cost, then by GPU time. Findings with neither keep their order, at the end. */
    public static List<Finding> largestFirst(List<Finding> findings) {
        return findings.stream().sorted(BY_SIZE.reversed()).toList();
    }

    /** The text begins with an empty line. It is "" if no finding has an amount. */
    public static String format(List<Finding> findings) {
        if (findings.stream()
                .allMatch(it -> it.gpuHours().isEmpty() && it.cost().isEmpty())) {
            return "";
        }
        TextTable table = TextTable.headed(1, "In doubt", "GPU-hours", "Cost");
        for (Finding finding : largestFirst(findings)) {
            table.addRow(List.of(
                    finding.code().name(),
                    finding.gpuHours().map(hours -> Texts.fixed(hours, 2)).orElse(UNKNOWN),
                    finding.cost().map(Texts::grouped).orElse(UNKNOWN)));
        }
        return "\n" + table;
    }

    /** One finding for each code, with nothing that could tell one tenant of another. */
    public static List<Finding> withoutDetails(Collection<Finding> findings) {
        return findings.stream()
                .map(Finding::code)
                .distinct()
                .sorted()
                .map(code -> Finding.of(
                        code,
                        "The fleet's data has this finding, which may affect these figures.",
                        "Its text and amounts may tell of others, so only a result for the whole fleet has them."))
                .toList();
    }
}
