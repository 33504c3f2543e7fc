package io.gpuaas.allocation.ledger.tokens;

import io.gpuaas.metrics.dialect.VllmMetric;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Predicate;

/** Finds the engines of one model that only prefill, so that bills and SLOs count a request once. */
public final class PrefillPool {
    /** Two counts of the same requests are not read atomically, and a few requests fail between the pools. */
    private static final double MAX_EXCESS = 1.03;

    /** Requests that are aborted after their prefill never reach the other pool. */
    private static final double MAX_ABORTED = 1.25;

    /** An engine's metrics in a window. */
    public interface Engine {
        /** The value of its role label, or "". */
        String role();

        /** Whether its own series prove that it never decodes. */
        boolean stopsAtFirstToken();

        /** Like {@link #stopsAtFirstToken}, but also true if it lacks the series that would show decoding. */
        boolean showsNoDecoding();

        /** Its requests or its prompt tokens, in one unit for all engines. */
        long load();

        /** The prompt tokens that it received already computed. Empty if it is not known to count them. */
        OptionalLong transferred();
    }

    private PrefillPool() {}

    /**
     * Returns the engines labelled as prefill, plus those with no role that stop at the first token if other engines
     * continue their requests. Transferred tokens prove that. If no engine counts transfers, the others must have at
     * least the pool's load.
     */
    public static <T extends Engine> List<T> among(List<T> engines) {
        boolean countsTransfers =
                engines.stream().anyMatch(it -> it.transferred().isPresent());
        List<T> labelled = engines.stream().filter(PrefillPool::isLabelled).toList();
        // Missing series are enough evidence only if no labelled engine can have sent the transferred prompts.
        Predicate<T> isShort =
                countsTransfers && labelled.isEmpty() ? Engine::showsNoDecoding : Engine::stopsAtFirstToken;
        Predicate<T> mayPrefill = it -> isLabelled(it) || (it.role().isEmpty() && isShort.test(it));
        List<T> pool = engines.stream().filter(mayPrefill).toList();
        List<T> others = engines.stream().filter(mayPrefill.negate()).toList();
        boolean isTakenOver = countsTransfers
                ? others.stream().anyMatch(it -> it.transferred().orElse(0) > 0)
                : (double) load(pool) <= MAX_ABORTED * (double) load(others);
        return isTakenOver ? pool : labelled;
    }

    /** Whether a count is at most another, within the tolerance for two counts of the same requests. */
    public static boolean isAtMostAbout(long count, long other) {
        return (double) count <= MAX_EXCESS * (double) other;
    }

    static boolean isLabelled(Engine engine) {
        return engine.role().equals(VllmMetric.PREFILL_ROLE);
    }

    private static long load(List<? extends Engine> engines) {
        return engines.stream().mapToLong(Engine::load).sum();
    }
}
