package io.gpuaas.adapter.prometheus;

import io.gpuaas.metrics.dialect.FoldedLabels;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.model.label.Labels;
import java.util.Locale;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Finds out whether a store ignores letter case, as Azure does, and if so gives each series one spelling. Thread-safe. */
final class LetterCase {
    /** Sends a request, and returns whether it found anything. */
    interface Request {
        boolean send(Selector selector, UnaryOperator<Labels> restore) throws ErrorResponse;
    }

    private final BooleanSupplier mayBeIgnored;
    private volatile @Nullable Boolean isIgnored;

    LetterCase(BooleanSupplier mayBeIgnored) {
        this.mayBeIgnored = mayBeIgnored;
    }

    /** Until it is known, this first asks for the metric under a spelling that only such a store would find. */
    void ask(Selector selector, Request request) throws ErrorResponse {
        UnaryOperator<Labels> restore = series -> FoldedLabels.restore(selector.metric(), series);
        Boolean known = mayBeIgnored.getAsBoolean() ? isIgnored : Boolean.FALSE;
        if (known != null) {
            request.send(selector, known ? restore : UnaryOperator.identity());
        } else if (request.send(misspelled(selector), restore)) {
            isIgnored = true;
        } else if (request.send(selector, UnaryOperator.identity())) {
            isIgnored = false;
        }
    }

    private static Selector misspelled(Selector selector) {
        String name = selector.metric();
        String last = name.substring(name.length() - 1);
        String head = name.substring(0, name.length() - 1);
        return Selector.of(
                        last.equals(last.toLowerCase(Locale.ROOT))
                                ? head.toUpperCase(Locale.ROOT) + last
                                : head.toLowerCase(Locale.ROOT) + last)
                .and(selector.matchers());
    }
}
