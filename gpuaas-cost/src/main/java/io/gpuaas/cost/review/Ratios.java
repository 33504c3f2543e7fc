package io.gpuaas.cost.review;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.allocation.ledger.Usage;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.text.Texts;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.IntStream;
import org.immutables.value.Value;

/** Allocation (A), utilization (U) and effective utilization (E). Each is empty if it is not known. */
@Value.Immutable
public abstract class Ratios implements JsonResult {
    Ratios() {}

    static final List<String> NAMES = List.of("allocation", "utilization", "effective");

    /** In the order of {@link #NAMES}. */
    static Ratios of(List<OptionalDouble> all) {
        return ImmutableRatios.builder()
                .allocation(all.get(0))
                .utilization(all.get(1))
                .effective(all.get(2))
                .build();
    }

    static Ratios of(Usage usage) {
        return of(List.of(usage.allocation(), usage.utilization(), usage.effective()));
    }

    /** A: the part of the capacity that was held, from 0 to 1. */
    public abstract OptionalDouble allocation();

    /** U: the mean activity of what was held, from 0 to 1. */
    public abstract OptionalDouble utilization();

    /** E: A x U, plus any work on cards that nobody held. */
    public abstract OptionalDouble effective();

    final List<OptionalDouble> all() {
        return List.of(allocation(), utilization(), effective());
    }

    final void putIn(ObjectNode tree) {
        IntStream.range(0, NAMES.size()).forEach(i -> tree.put(NAMES.get(i), Json.decimal(all().get(i))));
    }

    @Override
    public String toString() {
        return "A " + Texts.percent(allocation()) + ", U " + Texts.percent(utilization()) + ", E "
                + Texts.percent(effective());
    }
}
