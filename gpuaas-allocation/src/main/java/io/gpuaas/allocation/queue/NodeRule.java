package io.gpuaas.allocation.queue;

import java.util.List;
import java.util.stream.Stream;
import org.immutables.value.Value;

/** One expression of a pod's required node affinity. */
@Value.Immutable
public abstract class NodeRule {
    NodeRule() {}

    /** As in Kubernetes. */
    public enum Operator {
        IN,
        NOT_IN,
        EXISTS,
        DOES_NOT_EXIST,
        GT,
        LT
    }

    public static NodeRule of(String key, Operator operator, String... values) {
        return ImmutableNodeRule.builder()
                .key(key)
                .operator(operator)
                .addValues(values)
                .build();
    }

    public abstract String key();

    public abstract Operator operator();

    public abstract List<String> values();

    /** Kueue passes over a rule on a label that the flavor does not set. */
    boolean allows(Flavor flavor) {
        String value = flavor.nodeLabels().get(key());
        return value == null
                || switch (operator()) {
                    case IN -> values().contains(value);
                    case NOT_IN -> !values().contains(value);
                    case EXISTS -> true;
                    case DOES_NOT_EXIST -> false;
                    case GT, LT ->
                        values().size() == 1
                                && Stream.of(value, values().get(0)).allMatch(it -> it.matches("-?\\d{1,18}"))
                                && Long.compare(Long.parseLong(value), Long.parseLong(values().get(0)))
                                        == (operator() == Operator.GT ? 1 : -1);
                };
    }
}
