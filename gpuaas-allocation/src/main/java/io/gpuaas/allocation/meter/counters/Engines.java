package io.gpuaas.allocation.meter.counters;

import io.gpuaas.allocation.ledger.table.TokenKey;
import io.gpuaas.metrics.dialect.Translated;
import io.gpuaas.metrics.dialect.VllmMetric;
import io.gpuaas.metrics.exporter.Dialects;
import io.gpuaas.metrics.exporter.EngineDialect;
import io.gpuaas.metrics.exporter.Quantity;
import io.gpuaas.metrics.exporter.translate.SourceMetric;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.value.Lists;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** The names of one quantity in vLLM and in all the dialects of some layers, best first. A process is read under the first that it has. */
public record Engines(ServingNames names, Dialects dialects) {
    /** Of engines and frontends. */
    public List<Selector> after(List<Selector> ofVllm, Quantity quantity) {
        return Lists.concat(ofVllm, of(quantity, it -> it != EngineDialect.Layer.GATEWAY));
    }

    public List<Selector> ofGateways(Quantity quantity) {
        return of(quantity, it -> it == EngineDialect.Layer.GATEWAY);
    }

    private List<Selector> of(Quantity quantity, Predicate<EngineDialect.Layer> layers) {
        return dialects.engines().stream()
                .filter(it -> layers.test(it.layer()) && !it.giving(quantity).isEmpty())
                .map(it -> Selector.of(SourceMetric.targetOf(it, quantity)))
                .toList();
    }

    /** Empty for vLLM and the Endpoint Picker. */
    public Optional<EngineDialect> dialectOf(Labels series) {
        String metric = series.getOrEmpty(Selector.NAME_LABEL);
        return dialects.engines().stream()
                .filter(it -> metric.startsWith(Translated.prefixOf(it.name())))
                .findFirst();
    }

    /** The series' role label, or {@link TokenKey#FRONTEND}. */
    public String roleOf(Labels series) {
        return dialectOf(series)
                        .filter(it -> it.layer() == EngineDialect.Layer.FRONTEND)
                        .isPresent()
                ? TokenKey.FRONTEND
                : series.getOrEmpty(VllmMetric.ROLE_LABEL);
    }
}
