package io.gpuaas.allocation.meter.counters;

import io.gpuaas.allocation.ledger.table.ActivityCells;
import io.gpuaas.allocation.ledger.table.DatedFinding;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.ledger.table.TokenCount;
import io.gpuaas.allocation.ledger.table.TokenKey;
import io.gpuaas.allocation.ledger.table.TokenWriter;
import io.gpuaas.allocation.ledger.tokens.UncountedTime;
import io.gpuaas.metrics.dialect.ExportedLabels;
import io.gpuaas.metrics.dialect.GatewayMetrics;
import io.gpuaas.metrics.dialect.VllmMetric;
import io.gpuaas.metrics.exporter.Dialects;
import io.gpuaas.metrics.exporter.EngineDialect;
import io.gpuaas.metrics.exporter.Quantity;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.stream.SeriesReader;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Span;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Turns the token counters of engines and gateways into rows of a ledger. */
public final class TokenMeter {
    private static final Duration DEFAULT_SLICE = Duration.ofHours(12);

    private final ServingNames names;

    private final Engines others;
    private final long slice;

    /** The dialects that counted tokens in the window, each with its models. */
    private final Map<EngineDialect, SortedSet<String>> modelsByDialect = new LinkedHashMap<>();

    private final TokenWriter tokens = new TokenWriter();
    private final Map<TokenKey, Span> engines = new LinkedHashMap<>();
    private final List<Map.Entry<TokenKey, Span>> runs = new ArrayList<>();

    public TokenMeter(ServingNames names, Dialects dialects, Optional<Duration> slice) {
        this.others = new Engines(names, dialects);
        this.names = names;

        this.slice = slice.orElse(DEFAULT_SLICE).toMillis();
    }

    public List<String> metrics() {
        CacheBlocks blocks = new CacheBlocks(names, slice);
        return Stream.concat(
                        Stream.concat(blocks.families().stream(), families(blocks).stream())
                                .flatMap(family -> family.names().stream())
                                .map(Selector::metric),
                        Stream.of(Counters.START_TIME))
                .distinct()
                .toList();
    }

    /** Adds the tokens to the table, and returns the findings about them. */
    public List<DatedFinding> read(
            SeriesReader reader, Span window, Counters.SourceCoverage scraped, HoldingTable table) {
        Counters.Setting setting = new Counters.Setting(window, slice, scraped, names.partLabels());
        CacheBlocks blocks = new CacheBlocks(names, slice);
        List<Counters.Family> families =
                new ArrayList<>(reader.has(blocks.hitsMetric()) ? blocks.families() : List.of());
        families.addAll(families(blocks));
        List<DatedFinding> notes = new ArrayList<>(new Counters(reader, setting).read(families));
        notes.addAll(blocks.notes());
        modelsByDialect.forEach(
                (dialect, models) -> limitsOf(dialect, models, window).ifPresent(notes::add));
        engines.forEach((key, run) -> runs.add(Map.entry(key, run)));
        runs.forEach(run -> scraped.covered().forEach(covered -> addNearby(run.getKey(), run.getValue(), covered)));
        table.addCounts(tokens.finish());
        return notes;
    }

    private static Optional<DatedFinding> limitsOf(EngineDialect dialect, Set<String> models, Span window) {
        String limits = (dialect.giving(Quantity.CACHED_TOKENS).isEmpty()
                        ? " It has no count of cached tokens, so all its input is shown as uncached."
                        : "")
                + dialect.caveat().map(it -> " " + it).orElse("");
        return Optional.of(limits)
                .filter(it -> !it.isEmpty())
                .map(it -> DatedFinding.of(
                        window,
                        Finding.Code.ENGINE_LIMITS,
                        "Tokens of " + Texts.some(models) + " were counted by " + dialect.name() + "." + it,
                        "If your prices depend on that, bill tenants from a gateway's counts or logs."));
    }

    private void addNearby(TokenKey engine, Span run, Span window) {
        TokenKey nearby = engine.withRole(TokenKey.NEARBY);
        for (Span span : run.widened(Counters.LOOK_AHEAD, Counters.LOOK_AHEAD)
                .within(window)
                .without(List.of(run))) {
            for (long cell = ActivityCells.cellStart(span.start());
                    cell < span.end();
                    cell += ActivityCells.CELL_MILLIS) {
                tokens.addRow(
                        nearby,
                        new Span(cell, cell + ActivityCells.CELL_MILLIS).within(span),
                        new long[TokenCount.KINDS]);
            }
        }
    }

    private void addScrape(TokenKey engine, long time) {
        Span now = new Span(time, time + 1);
        engines.merge(engine, now, (run, it) -> {
            if (time - run.end() <= 2 * ActivityCells.CELL_MILLIS) {
                return run.hull(now);
            }
            runs.add(Map.entry(engine, run));
            return now;
        });
    }

    private List<Counters.Family> families(CacheBlocks blocks) {
        Counters.Family cached = ofEngine(
                others.after(ServingNames.of(VllmMetric.cachedTokens(names.vllmPrefix())), Quantity.CACHED_TOKENS),
                TokenCount.CACHED,
                1);
        return List.of(
                ofEngine(
                        others.after(names.of(VllmMetric.GENERATION_TOKENS), Quantity.OUTPUT_TOKENS),
                        TokenCount.OUTPUT,
                        1),
                ofEngine(others.after(names.of(VllmMetric.PROMPT_TOKENS), Quantity.INPUT_TOKENS), TokenCount.INPUT, 1),
                new Counters.Family(
                        cached.names(),
                        series -> series.getOrEmpty(Selector.NAME_LABEL).equals(blocks.hitsMetric())
                                ? blocks.inTokens(series, cached.growthOf().apply(series))
                                : cached.growthOf().apply(series)),
                ofEngine(names.transferredTokens(), TokenCount.TRANSFERRED, 1),
                ofEngine(names.ofVllm(VllmMetric.PREFILL_SECONDS), TokenCount.PREFILL_MILLIS, 1000),
                ofEngine(names.ofVllm(VllmMetric.DECODE_SECONDS), TokenCount.DECODE_MILLIS, 1000),
                ofPicker(GatewayMetrics.OUTPUT_TOKENS, TokenCount.OUTPUT),
                ofPicker(GatewayMetrics.INPUT_TOKENS, TokenCount.INPUT),
                ofPicker(GatewayMetrics.CACHED_TOKENS, TokenCount.CACHED),
                new Counters.Family(
                        others.after(List.of(), Quantity.REQUESTS),
                        series -> growthOf(
                                engineOf(series)
                                        .namingDialect(others.dialectOf(series)
                                                .orElseThrow()
                                                .name()),
                                TokenKey.REQUESTS,
                                1,
                                series)),
                ofGateway(Quantity.OUTPUT_TOKENS, TokenCount.OUTPUT),
                ofGateway(Quantity.INPUT_TOKENS, TokenCount.INPUT),
                ofGateway(Quantity.CACHED_TOKENS, TokenCount.CACHED));
    }

    private Counters.Family ofEngine(List<Selector> selectors, TokenCount what, double scale) {
        return new Counters.Family(selectors, series -> growthOf(engineOf(series), what, scale, series));
    }

    private TokenKey engineOf(Labels series) {
        String pod = ExportedLabels.ownValue(series, "pod");
        return new TokenKey(
                TokenKey.Source.ENGINE,
                series.getOrEmpty("cluster"),
                series.getOrEmpty(names.modelLabel()),
                pod.isEmpty() ? "" : ExportedLabels.ownValue(series, "namespace") + "/" + pod,
                others.roleOf(series));
    }

    private Counters.Family ofGateway(Quantity quantity, TokenCount what) {
        return new Counters.Family(
                others.ofGateways(quantity),
                series -> growthOf(
                        new TokenKey(
                                TokenKey.Source.GATEWAY,
                                series.getOrEmpty("cluster"),
                                series.getOrEmpty(names.modelLabel()),
                                names.tenant(series),
                                ""),
                        what,
                        1,
                        series));
    }

    private Counters.Family ofPicker(List<String> metrics, TokenCount what) {
        return new Counters.Family(ServingNames.of(metrics), series -> {
            String cluster = series.getOrEmpty("cluster");
            TokenKey key = new TokenKey(
                    TokenKey.Source.PICKER, cluster, names.modelOfPicker(series), names.tenant(series), "");
            return growthOf(key, what, 1, series);
        });
    }

    /**
     * An engine that generates no tokens still gets rows, because its cards cost money. Rounding the counter's values, and
     * not their difference, keeps the sums exact.
     */
    private Counters.Growth growthOf(TokenKey key, TokenCount what, double scale, Labels series) {
        Optional<EngineDialect> dialect = others.dialectOf(series).filter(it -> what == TokenCount.INPUT);
        boolean showsReplica = key.source() == TokenKey.Source.ENGINE && what == TokenCount.OUTPUT;
        return new Counters.Growth() {
            @Override
            public void grew(long time, double from, double to) {
                if (to > from && dialect.isPresent()) {
                    modelsByDialect
                            .computeIfAbsent(dialect.get(), it -> new TreeSet<>())
                            .add(key.model());
                    if (key.source() == TokenKey.Source.ENGINE) {
                        tokens.add(tokens.idOf(key.namingDialect(dialect.get().name())), time, TokenKey.REQUESTS, 0);
                    }
                }
                if (to > from || showsReplica) {
                    tokens.add(tokens.idOf(key), time, what, Math.round(to * scale) - Math.round(from * scale));
                }
            }

            @Override
            public void scraped(long time) {
                if (showsReplica) {
                    addScrape(key, time);
                }
            }

            @Override
            public void leftOut(long time) {
                if (showsReplica) {
                    tokens.addRow(
                            key.withRole(UncountedTime.FIRST_SCRAPED),
                            new Span(time, time + 1),
                            new long[TokenCount.KINDS]);
                }
            }
        };
    }
}
