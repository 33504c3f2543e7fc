package io.gpuaas.allocation.meter.counters;

import io.gpuaas.allocation.ledger.table.DatedFinding;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Span;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** The processes whose counts are uncertain, each with the time affected. */
final class CounterFindings {
    enum Kind {
        LEFT_OUT(
                Finding.Code.UNDATED_TOKENS,
                "Some servers had run for long when they were first scraped, so what they had counted by then is left out: ",
                "Their tokens since the window's start are missing. Bill that time from access logs."),
        COUNTED_LATE(
                Finding.Code.UNDATED_TOKENS,
                "Some servers had run for hours when they were first scraped, and all their tokens until then count at that scrape: ",
                "Some of those may be of an earlier window. Scrape servers from their start."),
        REBASED(
                Finding.Code.UNDATED_TOKENS,
                "The store drops what a counter had at its first scrape, so the first tokens of some new series are missing: ",
                "That is up to one scrape interval of a new server or tenant. For exact counts, bill from access logs."),
        DISAGREE(
                Finding.Code.COPIES_DISAGREE,
                "Some series were taken for copies of one counter and keep differing, so only the highest counts: ",
                "If they are separate engines, relabel what tells them apart as engine, or bill from access logs."),
        UNKNOWN_UNIT(
                Finding.Code.TOKEN_GAP,
                "Some engines may count cache hits in blocks or in tokens, and the series that would tell is missing, so their cached tokens are in doubt: ",
                "Keep vLLM's gpu_prefix_cache_queries_total and cache_config_info when you scrape it.");

        private final Finding.Code code;
        private final String message;
        private final String advice;

        Kind(Finding.Code code, String message, String advice) {
            this.code = code;
            this.message = message;
            this.advice = advice;
        }
    }

    private final Map<Kind, SortedMap<String, Span>> affected = new EnumMap<>(Kind.class);

    void add(Kind kind, Labels process, long time) {
        affected.computeIfAbsent(kind, key -> new TreeMap<>())
                .merge(Texts.excerpt(process.with("port", "").toString()), new Span(time - 1, time), Span::hull);
    }

    List<DatedFinding> notes() {
        List<DatedFinding> notes = new ArrayList<>();
        affected.forEach((kind, processes) -> notes.add(DatedFinding.of(
                processes.values().stream().reduce(Span::hull).orElseThrow(),
                kind.code,
                kind.message + Texts.some(processes.keySet()) + ".",
                kind.advice)));
        return notes;
    }
}
