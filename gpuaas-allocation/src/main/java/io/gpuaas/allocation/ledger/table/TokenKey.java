package io.gpuaas.allocation.ledger.table;

import java.util.List;
import java.util.Optional;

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

    /** Marks the counts of a frontend, which its engines may have counted too. */
    public static final String FRONTEND = "frontend";

    /** Begins the role of a row that names an engine's dialect. Its only count is {@link #REQUESTS}. */
    private static final String DIALECT = "dialect=";

    /** Such a row keeps the engine's finished requests in this slot. */
    public static final TokenCount REQUESTS = TokenCount.TRANSFERRED;

    public enum Source {
        ENGINE,
        /** The Endpoint Picker's counters. */
        PICKER,
        LOG,
        /** The counters of another gateway. */
        GATEWAY,
        /** Not tokens: see {@link EnergyRows}. */
        ENERGY,
        /** Not tokens: see {@link PodEndings}. */
        ENDING,
        /** Not tokens: see {@link NodeLabels}. */
        NODE;

        public static final List<Source> OTHERS = List.of(ENERGY, ENDING, NODE);

        public boolean isGatewayCounter() {
            return this == PICKER || this == GATEWAY;
        }

        public boolean countsTokens() {
            return !OTHERS.contains(this);
        }

        public MeteredPeriod.Kind kind() {
            return this == LOG ? MeteredPeriod.Kind.LOG : MeteredPeriod.Kind.CARDS;
        }
    }

    public TokenKey namingDialect(String name) {
        return withRole(DIALECT + name);
    }

    /** Empty unless it is the key of a row that names a dialect. */
    public Optional<String> dialect() {
        return source == Source.ENGINE && role.startsWith(DIALECT)
                ? Optional.of(role.substring(DIALECT.length()))
                : Optional.empty();
    }

    public TokenKey withRole(String other) {
        return new TokenKey(source, cluster, model, party, other);
    }
}
