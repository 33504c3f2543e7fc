package io.gpuaas.allocation.ledger.table;

import java.util.List;

/**
 * Identifies a count of tokens, or another count that is kept in the same rows. An unknown name is "".
 *
 * @param party an engine's pod as {@code namespace/name}, or else the tenant
 * @param role {@code prefill} or {@code decode} if an engine's series says so; or a marker, such as {@link #NEARBY} or
 *     the counts that a log's records lack
 */
public record TokenKey(Source source, String cluster, String model, String party, String role) {
    /** Marks time near an engine's scrapes, so that a window with only its start-up still knows its model. */
    public static final String NEARBY = "nearby";

    public enum Source {
        ENGINE,
        /** The Endpoint Picker's counters. */
        PICKER,
        LOG,
        /** Not tokens: see {@link EnergyRows}. */
        ENERGY,
        /** Not tokens: see {@link PodEndings}. */
        ENDING,
        /** Not tokens: see {@link NodeLabels}. */
        NODE;

        public static final List<Source> OTHERS = List.of(ENERGY, ENDING, NODE);

        public boolean countsTokens() {
            return !OTHERS.contains(this);
        }

        public MeteredPeriod.Kind kind() {
            return this == LOG ? MeteredPeriod.Kind.LOG : MeteredPeriod.Kind.CARDS;
        }
    }

    public TokenKey withRole(String other) {
        return new TokenKey(source, cluster, model, party, other);
    }
}
