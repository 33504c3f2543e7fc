package io.gpuaas.cost.contract;

import io.gpuaas.cost.amount.Require;
import io.gpuaas.model.text.TypedTime;
import io.gpuaas.model.time.Span;
import java.time.ZoneId;
import java.util.Optional;

/** When a commitment or a grant holds. Its end is left out, and either may be open. */
record Dates(Optional<TypedTime> from, Optional<TypedTime> to) {
    static final Dates ALWAYS = new Dates(Optional.empty(), Optional.empty());

    Dates {
        if (from.isPresent() && to.isPresent()) {
            Require.inOrder(from.get(), to.get());
        }
    }

    static Dates of(String from, String to) {
        return new Dates(parse(from), parse(to));
    }

    private static Optional<TypedTime> parse(String text) {
        return Optional.of(text).filter(it -> !it.isBlank()).map(TypedTime::parse);
    }

    Span in(ZoneId zone) {
        return new Span(
                from.map(it -> it.in(zone).toEpochMilli()).orElse(Long.MIN_VALUE),
                to.map(it -> it.in(zone).toEpochMilli()).orElse(Long.MAX_VALUE));
    }
}
