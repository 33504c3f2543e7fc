package io.gpuaas.allocation.slo;

import io.gpuaas.allocation.ledger.tokens.PrefillPool;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/** One engine process's latencies and token counts for one model in the window. */
final class ReplicaLatencies implements PrefillPool.Engine {
    final ScrapedLatencies.Pair latencies = new ScrapedLatencies.Pair();
    final List<LoadPoint> points = new ArrayList<>();

    /** Each is empty if the process has no such counter. */
    OptionalLong outputTokens = OptionalLong.empty();

    OptionalLong transferredTokens = OptionalLong.empty();

    /** Whether the process exports only inter-token latency, and no time per output token for each request. */
    boolean isPerStep;

    private final String role;

    /** Its cluster and namespace. */
    final List<String> place;

    ReplicaLatencies(String role, List<String> place) {
        this.place = place;
        this.role = role;
    }

    @Override
    public String role() {
        return role;
    }

    @Override
    public boolean stopsAtFirstToken() {
        return showsNoDecoding()
                && (outputTokens.isPresent() || latencies.tpot().hasBuckets());
    }

    @Override
    public boolean showsNoDecoding() {
        return load() > 0
                && (outputTokens.isPresent()
                        ? PrefillPool.isAtMostAbout(outputTokens.getAsLong(), load())
                        : latencies.tpot().count() == 0);
    }

    @Override
    public long load() {
        return latencies.ttft().count();
    }

    @Override
    public OptionalLong transferred() {
        return transferredTokens;
    }
}
