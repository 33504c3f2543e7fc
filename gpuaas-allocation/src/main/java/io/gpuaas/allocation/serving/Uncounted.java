package io.gpuaas.allocation.serving;

import io.gpuaas.allocation.store.Books;
import io.gpuaas.allocation.store.Contents;
import io.gpuaas.allocation.store.Extent;
import io.gpuaas.allocation.store.Span;
import io.gpuaas.allocation.store.TokenKey;
import io.gpuaas.allocation.store.TokenRows;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.internal.Texts;
import io.gpuaas.model.label.Labels;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Finds time in which models held cards and nothing counted their tokens, which makes a token seem dear. */
public final class Uncounted {
    private Uncounted() {}

    /** The books have each holder under its model. */
    public static List<Finding> findings(Contents ledger, Books byModel) {
        List<TokenRows> tokens = ledger.books().tokens();
        boolean hasCounters = tokens.stream()
                .anyMatch(rows -> rows.mayHave(TokenKey.Source.ENGINE) || rows.mayHave(TokenKey.Source.PICKER));
        Span window = Span.of(ledger.window());
        Map<String, List<Span>> serving = new HashMap<>();
        for (int row = 0; row < byModel.rows(); row++) {
            Labels owner = byModel.labels(row);
            if (owner != null && owner.get(Replicas.MODEL_LABEL) != null) {
                serving.computeIfAbsent(byModel.seatOf(row).cluster(), key -> new ArrayList<>())
                        .add(byModel.span(row).within(window));
            }
        }
        serving.replaceAll((cluster, spans) -> Span.joined(spans, 0));
        Stream<Span> uncounted;
        if (hasCounters) {
            uncounted = ledger.extents().stream()
                    .filter(it -> it.kind() == Extent.Kind.CARDS && !it.hasTokens())
                    .flatMap(it -> it.span().within(serving.getOrDefault(it.cluster(), List.of())).stream());
        } else {
            List<Span> logged =
                    tokens.stream().map(rows -> Span.ofDay(rows.day())).toList();
            uncounted = serving.values().stream()
                    .flatMap(List::stream)
                    .flatMap(span -> span.without(logged).stream())
                    // A window in another zone has a few hours of a UTC day at each end.
                    .filter(span -> !logged.isEmpty() && span.length() >= Span.DAY);
        }
        List<String> times =
                Span.joined(uncounted.toList(), 0).stream().map(Span::toString).toList();
        return times.isEmpty()
                ? List.of()
                : List.of(Finding.of(
                        Finding.Code.UNCOUNTED_TIME,
                        "Models held cards while "
                                + (hasCounters ? "tokens were not metered" : "the logs have no record") + ": "
                                + Texts.some(times) + ". The tokens of the other time bear that cost too.",
                        hasCounters
                                ? "Run meter for that time again, which adds its tokens, or narrow the window."
                                : "Give the logs of that time, unless nothing was served."));
    }
}
