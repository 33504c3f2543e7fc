package io.gpuaas.allocation.queue;

import io.gpuaas.model.value.Internal;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.immutables.value.Value;

/** One expression of a pod's required node affinity. */
@Value.Immutable
public abstract class NodeRule {
    NodeRule() {}

    /** As in Kubernetes. */
    public enum Operator {
        /** The label has one of the values. */
        IN,
        /** The label has none of the values. */
        NOT_IN,
        /** The label is set, to any value. */
        EXISTS,
        /** The label is not set. */
        DOES_NOT_EXIST,
        /** The label is a whole number above the one value. */
        GT,
        /** The label is a whole number below the one value. */
        LT
    }

    /** A rule on one node label. As in Kueue, a flavor that does not set the label passes it. */
    public static NodeRule of(String key, Operator operator, String... values) {
        return ImmutableNodeRule.builder()
                .key(key)
                .operator(operator)
                .addValues(values)
                .build();
    }

    /** The name of the node label. */
    public abstract String key();

    /** How the label is compared with the values. */
    public abstract Operator operator();

    /** {@code GT} and {@code LT} need exactly one. {@code EXISTS} and {@code DOES_NOT_EXIST} ignore them. */
    public abstract List<String> values();

    /** Kueue ignores a rule on a label that the flavor does not set. */
    boolean allows(Flavor flavor) {
        return !flavor.nodeLabels().containsKey(key()) || matches(flavor.nodeLabels());
    }

    /** Whether an object with these labels passes, as Kubernetes decides it. */
    @Internal
    public boolean matches(Map<String, String> labels) {
        String value = labels.get(key());
        if (value == null) {
            return operator() == Operator.NOT_IN || operator() == Operator.DOES_NOT_EXIST;
        }
        return switch (operator()) {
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
