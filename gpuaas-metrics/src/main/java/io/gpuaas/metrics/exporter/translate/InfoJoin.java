package io.gpuaas.metrics.exporter.translate;

import io.gpuaas.metrics.dialect.ExportedLabels;
import io.gpuaas.metrics.exporter.AcceleratorDialect;
import io.gpuaas.metrics.exporter.Dialect;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.value.Lists;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A metric that says more about a dialect's series, and the labels by which each finds its own. */
public record InfoJoin(String metric, List<String> labels) {
    public static Optional<InfoJoin> of(Dialect dialect) {
        if (!(dialect instanceof AcceleratorDialect own) || own.infoLabel().isEmpty()) {
            return Optional.empty();
        }
        // Both series come from one scrape target.
        List<String> shared = List.of("cluster", "instance", own.infoLabel().get());
        return own.infoMetric()
                .map(it -> new InfoJoin(it, shared))
                .or(() -> own.partHolderMetric()
                        .map(it -> new InfoJoin(
                                it,
                                Lists.concat(
                                        shared,
                                        Stream.of(own.podLabel().orElseThrow(), own.namespaceLabel())
                                                .flatMap(label -> Stream.of(label, ExportedLabels.renamed(label)))
                                                .toList()))));
    }

    public List<String> keyOf(Labels series) {
        return labels.stream()
                .map(label -> AcceleratorTranslator.value(series, label))
                .toList();
    }
}
