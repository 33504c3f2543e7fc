package io.gpuaas.metrics.exporter;

import io.gpuaas.metrics.dialect.Wildcards;
import io.gpuaas.model.value.Lists;
import java.util.List;
import java.util.Optional;
import org.immutables.value.Value;

/**
 * The metrics of one inference engine, frontend or gateway. A process's series are added up, unless they differ only in labels of the
 * scrape target or in {@link #ignoredLabels}.
 */
@Value.Immutable
public abstract class EngineDialect extends Dialect {
    EngineDialect() {}

    /** Where on a request's way it counts. A request that several layers count is billed once. */
    public enum Layer {
        /** It runs the model, in the pod that holds the cards. */
        ENGINE,
        /** It holds no cards, and stands before the engines in its namespace. */
        FRONTEND,
        /** It may know the tenant. */
        GATEWAY
    }

    /** Begins a dialect of this name. */
    public static Builder builder(String name) {
        return new Builder().name(name);
    }

    /** The default is an engine. */
    @Value.Default
    public Layer layer() {
        return Layer.ENGINE;
    }

    /** Values of the model label that name no model. As with no label, the model is then named after the pod's workload. */
    public abstract List<String> genericModels();

    /** The label whose value is {@code prefill} or {@code decode} where those run apart. */
    public abstract Optional<String> roleLabel();

    /** The labels by which one process splits its counts. If there are any, and no {@code up} is stored, series that differ in others are copies. */
    public abstract List<String> partLabels();

    /** For a gateway: the labels that may name the tenant, after the one in the settings. */
    public abstract List<String> tenantLabels();

    /** A sentence on what its counts get wrong. It is shown as a finding with them. */
    public abstract Optional<String> caveat();

    @Value.Check
    void check() {
        checkCommonParts(false);
        roleLabel().ifPresent(Names::label);
        Lists.concat(tenantLabels(), partLabels()).forEach(Names::label);
        genericModels().forEach(Wildcards::checked);
        Names.require(!metrics().isEmpty(), "it has no metrics");
        Names.require(
                giving(Quantity.INPUT_TOKENS).isEmpty()
                        == giving(Quantity.OUTPUT_TOKENS).isEmpty(),
                "give both inputTokens and outputTokens, or a bill would take the other for zero");
        Names.require(tenantLabels().isEmpty() || layer() == Layer.GATEWAY, "only a gateway has tenantLabels");
    }

    /** Builds an {@link EngineDialect}. */
    public static final class Builder extends ImmutableEngineDialect.Builder {
        Builder() {}
    }
}
