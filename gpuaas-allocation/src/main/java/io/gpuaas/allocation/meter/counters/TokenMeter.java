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
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.stream.SeriesReader;
import io.gpuaas.model.time.Span;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Turns the token counters of vLLM and the Endpoint Picker into rows of a ledger. */
public final class TokenMeter {
    private static final Duration DEFAULT_SLICE = Duration.ofHours(12);

    private final ServingNames names;

    private final long slice;
    private final TokenWriter tokens = new TokenWriter();
    private final Map<TokenKey, Span> engines = new LinkedHashMap<>();
    private final List<Map.Entry<TokenKey, Span>> runs = new ArrayList<>();

    public TokenMeter(ServingNames names, Optional<Duration> slice) {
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
        engines.forEach((key, run) -> runs.add(Map.entry(key, run)));
        runs.forEach(run -> scraped.covered().forEach(covered -> addNearby(run.getKey(), run.getValue(), covered)));
        table.addCounts(tokens.finish());
        return notes;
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
        Counters.Family cached =
                ofEngine(ServingNames.of(VllmMetric.cachedTokens(names.vllmPrefix())), TokenCount.CACHED, 1);
        return List.of(
                ofEngine(names.of(VllmMetric.GENERATION_TOKENS), TokenCount.OUTPUT, 1),
                ofEngine(names.of(VllmMetric.PROMPT_TOKENS), TokenCount.INPUT, 1),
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
                ofPicker(GatewayMetrics.CACHED_TOKENS, TokenCount.CACHED));
    }

    private Counters.Family ofEngine(List<Selector> selectors, TokenCount what, double scale) {
        return new Counters.Family(selectors, series -> {
            String pod = ExportedLabels.ownValue(series, "pod");
            TokenKey key = new TokenKey(
                    TokenKey.Source.ENGINE,
                    series.getOrEmpty("cluster"),
                    series.getOrEmpty(names.modelLabel()),
                    pod.isEmpty() ? "" : ExportedLabels.ownValue(series, "namespace") + "/" + pod,
                    series.getOrEmpty(VllmMetric.ROLE_LABEL));
            return growthOf(key, what, scale);
        });
    }

    private Counters.Family ofPicker(List<String> metrics, TokenCount what) {
        return new Counters.Family(ServingNames.of(metrics), series -> {
            String cluster = series.getOrEmpty("cluster");
            TokenKey key = new TokenKey(
                    TokenKey.Source.PICKER, cluster, names.modelOfPicker(series), names.tenant(series), "");
            return growthOf(key, what, 1);
        });
    }

    /**
     * An engine that generates no tokens still gets rows, because its cards cost money. Rounding the counter's values, and
     * not their difference, keeps the sums exact.
     */
    private Counters.Growth growthOf(TokenKey key, TokenCount what, double scale) {
        boolean showsReplica = key.source() == TokenKey.Source.ENGINE && what == TokenCount.OUTPUT;
        return new Counters.Growth() {
            @Override
            public void grew(long time, double from, double to) {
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
