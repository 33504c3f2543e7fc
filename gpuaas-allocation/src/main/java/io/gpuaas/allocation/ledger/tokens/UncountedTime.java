package io.gpuaas.allocation.ledger.tokens;

import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.ledger.table.LedgerData;
import io.gpuaas.allocation.ledger.table.MeteredPeriod;
import io.gpuaas.allocation.ledger.table.RowCopier;
import io.gpuaas.allocation.ledger.table.TokenKey;
import io.gpuaas.allocation.ledger.table.TokenRows;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Span;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The time in which models held cards but nothing counted their tokens, so that its cost cannot be attributed. */
public final class UncountedTime {
    /** The role of a marker row for the first scrape of an engine that had already been serving for a long time. */
    public static final String FIRST_SCRAPED = "first-scraped";

    /** Shorter delays are ignored, because targets are not all first scraped at the same instant. */
    private static final long MIN_UNSCRAPED_MILLIS = Duration.ofMinutes(5).toMillis();

    private final HoldingTable byModel;
    private final boolean hasCounters;

    /** The uncounted spans of each cluster. */
    private final Map<String, List<Span>> times = new HashMap<>();

    /** By model, the time before anything counted its tokens, if its engine was already serving then. */
    private final Map<String, Span> unscraped = new HashMap<>();

    /** {@code byModel} is the result of {@link ServedModels#byModel}. */
    public UncountedTime(LedgerData ledger, HoldingTable byModel, TokensByModel sums) {
        List<TokenRows> tokens = ledger.table().tokens();
        this.byModel = byModel;
        this.hasCounters = tokens.stream()
                .anyMatch(rows -> rows.mayHave(TokenKey.Source.ENGINE)
                        || rows.mayHave(TokenKey.Source.PICKER)
                        || rows.mayHave(TokenKey.Source.GATEWAY));
        Span window = Span.of(ledger.window());
        List<Span> logged = Span.union(tokens.stream()
                .filter(rows -> rows.mayHave(TokenKey.Source.LOG))
                .map(rows -> Span.ofDay(rows.day())));
        servingTimes(window).forEach((cluster, serving) -> {
            List<Span> own =
                    hasCounters ? unmetered(ledger, cluster, serving, logged) : unlogged(window, serving, logged);
            times.put(cluster, Span.joined(own, 0));
        });
        findUnscraped(tokens, window, sums);
    }

    private void findUnscraped(List<TokenRows> tokens, Span window, TokensByModel sums) {
        sums.counted.keySet().stream()
                .filter(key -> key.role().equals(FIRST_SCRAPED))
                .forEach(key -> unscraped.put(sums.modelOf(key), window));
        if (!unscraped.isEmpty()) {
            tokens.forEach(rows -> rows.forEach(window, (key, span, counts) -> {
                if (!key.role().equals(TokenKey.NEARBY)) {
                    unscraped.computeIfPresent(
                            sums.modelOf(key),
                            (model, before) -> new Span(before.start(), Math.min(before.end(), span.start() + 1)));
                }
            }));
            unscraped.values().removeIf(before -> before.length() < MIN_UNSCRAPED_MILLIS);
        }
    }

    /** The uncounted parts of a row. */
    private List<Span> timesOf(int row) {
        Labels owner = byModel.labels(row);
        if (owner == null || !servesAModel(row)) {
            return List.of();
        }
        List<Span> own =
                new ArrayList<>(times.getOrDefault(byModel.cardShareOf(row).cluster(), List.of()));
        Optional.ofNullable(unscraped.get(owner.getOrEmpty(ServedModels.MODEL_LABEL)))
                .ifPresent(own::add);
        return byModel.span(row).within(Span.joined(own, 0));
    }

    private Map<String, List<Span>> servingTimes(Span window) {
        Map<String, List<Span>> serving = new HashMap<>();
        for (int row = 0; row < byModel.rows(); row++) {
            if (servesAModel(row)) {
                serving.computeIfAbsent(byModel.cardShareOf(row).cluster(), key -> new ArrayList<>())
                        .add(byModel.span(row).within(window));
            }
        }
        serving.replaceAll((cluster, spans) -> Span.joined(spans, 0));
        return serving;
    }

    private boolean servesAModel(int row) {
        Labels owner = byModel.labels(row);
        return owner != null && owner.get(ServedModels.MODEL_LABEL) != null;
    }

    private static List<Span> unmetered(LedgerData ledger, String cluster, List<Span> serving, List<Span> logged) {
        return ledger.periods().stream()
                .filter(it -> it.kind() == MeteredPeriod.Kind.CARDS
                        && !it.hasTokens()
                        && it.cluster().equals(cluster))
                .flatMap(it -> it.span().within(serving).stream())
                .flatMap(span -> span.without(logged).stream())
                .toList();
    }

    /**
     * The serving time for which a log seems to be missing. Only UTC days with no record count, because a shorter
     * silence may be a quiet night. Within those days, serving counts if it lasts a day or more, or lies wholly inside
     * them. A few hours that run over from a logged day may just have had no request.
     */
    private static List<Span> unlogged(Span window, List<Span> serving, List<Span> logged) {
        List<Span> silent = window.without(logged).stream()
                .filter(span -> !logged.isEmpty() && span.length() >= Span.DAY)
                .toList();
        return serving.stream()
                .flatMap(held ->
                        held.within(silent).stream().filter(span -> span.length() >= Span.DAY || span.equals(held)))
                .toList();
    }

    /** Empty if there is no such time. */
    public Optional<Finding> finding() {
        Stream<Span> ofRows =
                IntStream.range(0, byModel.rows()).mapToObj(this::timesOf).flatMap(List::stream);
        List<String> spans = Span.union(ofRows).stream().map(Span::toString).toList();
        return Optional.of(Finding.of(
                        Finding.Code.UNCOUNTED_TIME,
                        "Models held cards while "
                                + (hasCounters ? "tokens were not metered" : "the logs have no record") + ": "
                                + Texts.some(spans) + ". The cost of that time is unattributed.",
                        hasCounters
                                ? "If the engines were scraped then, run meter for that time again. Otherwise give its logs."
                                : "Give the logs of that time. If nothing was served, the engines' counters prove it."))
                .filter(it -> !spans.isEmpty());
    }

    /** Returns the table in which holders keep their model label only during uncounted time. */
    public HoldingTable table() {
        HoldingTable table = new HoldingTable();
        RowCopier copier = new RowCopier(byModel, table);
        for (int row = 0; row < byModel.rows(); row++) {
            List<Span> own = timesOf(row);
            for (Span span : own) {
                copier.copy(row, span);
            }
            if (servesAModel(row)) {
                for (Span span : byModel.span(row).without(own)) {
                    table.add(byModel.cardShareOf(row), Labels.of(), span.start(), span.end());
                }
            } else {
                copier.copy(row);
            }
        }
        return table;
    }
}
