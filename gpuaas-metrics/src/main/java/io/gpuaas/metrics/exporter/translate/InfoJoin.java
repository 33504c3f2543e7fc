package io.gpuaas.metrics.exporter.translate;

import io.gpuaas.metrics.exporter.AcceleratorDialect;
import io.gpuaas.metrics.exporter.Dialect;
import io.gpuaas.model.label.Labels;
import java.util.List;
import java.util.Optional;

/** A metric that says more about a dialect's series, and the label by which each finds its own. */
public record InfoJoin(String metric, String label) {
    public static Optional<InfoJoin> of(Dialect dialect) {
        return dialect instanceof AcceleratorDialect own
                ? own.infoMetric()
                        .map(it -> new InfoJoin(it, own.infoLabel().orElseThrow()))
                        .or(() -> own.partHolderMetric()
                                .map(it -> new InfoJoin(it, own.podLabel().orElseThrow())))
                : Optional.empty();
    }

    /** Both series come from one scrape target. */
    public List<String> keyOf(Labels series) {
        return List.of(
                series.getOrEmpty("cluster"),
                series.getOrEmpty("instance"),
                AcceleratorTranslator.value(series, label));
    }
}
