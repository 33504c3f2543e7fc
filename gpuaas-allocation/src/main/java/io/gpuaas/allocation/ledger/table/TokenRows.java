package io.gpuaas.allocation.ledger.table;

import io.gpuaas.metrics.wire.WireReader;
import io.gpuaas.model.time.Span;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Some rows of token counts within one UTC day, packed into about twelve bytes each. Immutable. */
public final class TokenRows {
    /** The array is reused after the call. */
    public interface Visitor {
        void visit(TokenKey key, Span span, long[] counts);
    }

    private interface Numbered {
        void visit(int key, long start, long end, long[] counts);
    }

    record SourceInCluster(TokenKey.Source source, String cluster) {}

    /** The keys shared by all rows from one {@link TokenWriter}. */
    record Keys(List<TokenKey> all, Set<SourceInCluster> sources) {}

    private final Keys keys;
    private final Span span;
    private final byte[] packed;

    TokenRows(Keys keys, Span span, byte[] packed) {
        this.keys = keys;
        this.span = span;
        this.packed = packed;
    }

    public Span span() {
        return span;
    }

    public long day() {
        return span.firstDay();
    }

    /** A block has either tokens, or one other source. */
    boolean hasTokens() {
        return keys.sources().stream().anyMatch(it -> it.source().countsTokens());
    }

    public boolean mayHave(TokenKey.Source source) {
        return keys.sources().stream().anyMatch(it -> it.source() == source);
    }

    /** Visits the rows in the span. A partial row is prorated, and rounded so that its pieces sum to the whole. */
    public void forEach(Span within, Visitor visitor) {
        visit(within, (key, start, end, counts) -> visitor.visit(keys.all().get(key), new Span(start, end), counts));
    }

    private void visit(Span within, Numbered visitor) {
        WireReader in = new WireReader(packed, packed.length);
        long[] counts = new long[TokenCount.KINDS];
        long origin = day() * Span.DAY;
        try {
            while (span.overlaps(within) && !in.isAtEnd()) {
                int key = (int) in.varint();
                long start = origin + in.varint();
                long length = in.varint();
                long from = Math.max(start, within.start());
                long to = Math.min(start + length, within.end());
                int present = (int) in.varint();
                for (int i = 0; i < counts.length; i++) {
                    long count = ((present >> i) & 1) == 0 ? 0 : in.varint();
                    counts[i] = to - from == length
                            ? count
                            : HoldingTable.portion(count, to - start, length)
                                    - HoldingTable.portion(count, from - start, length);
                }
                if (from < to) {
                    visitor.visit(key, from, to, counts);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Outputs the sums of each key that has a row in the span. A key is output once for each writer that used it. */
    public static void sum(List<TokenRows> rows, Span within, BiConsumer<TokenKey, long[]> out) {
        IdentityHashMap<Keys, List<TokenRows>> byWriter = new IdentityHashMap<>();
        rows.forEach(some ->
                byWriter.computeIfAbsent(some.keys, it -> new ArrayList<>()).add(some));
        byWriter.forEach((keys, own) -> {
            TokenSums sums = new TokenSums(keys.all().size());
            own.forEach(some -> some.visit(within, (key, start, end, counts) -> sums.add(key, counts)));
            sums.forEach((counts, key) -> out.accept(keys.all().get(key), counts));
        });
    }

    /** Returns the rows of a metered period. Blocks that lie wholly within it are shared, not copied. */
    public static List<TokenRows> of(MeteredPeriod period, List<TokenRows> rows) {
        BiPredicate<TokenKey.Source, String> belongs =
                (source, cluster) -> source.kind() == period.kind() && cluster.equals(period.cluster());
        Map<Boolean, List<TokenRows>> byIsWhole = rows.stream()
                .filter(some -> some.span.overlaps(period.span()))
                .filter(some -> some.keys.sources().stream().anyMatch(it -> belongs.test(it.source(), it.cluster())))
                .collect(Collectors.partitioningBy(some -> period.span().covers(some.span)
                        && some.keys.sources().stream().allMatch(it -> belongs.test(it.source(), it.cluster()))));
        List<TokenRows> own = new ArrayList<>(byIsWhole.getOrDefault(true, List.of()));
        own.addAll(copy(
                byIsWhole.getOrDefault(false, List.of()),
                period.span(),
                key -> belongs.test(key.source(), key.cluster()) ? key : null));
        return own;
    }

    /** Copies the rows in the span with changed keys. Rows whose key becomes null are dropped. */
    static List<TokenRows> copy(List<TokenRows> rows, Span within, Function<TokenKey, @Nullable TokenKey> change) {
        Sorter copy = new Sorter();
        rows.forEach(some -> some.forEach(within, (key, span, counts) -> {
            TokenKey changed = change.apply(key);
            if (changed != null) {
                copy.addRow(changed, span, counts);
            }
        }));
        return copy.finish();
    }

    /** Packs finished rows, and keeps each source that is not tokens in blocks of its own. */
    public static final class Sorter {
        private final Map<TokenKey.Source, TokenWriter> writers = new EnumMap<>(TokenKey.Source.class);

        public void addRow(TokenKey key, Span span, long[] counts) {
            writers.computeIfAbsent(
                            key.source().countsTokens() ? TokenKey.Source.ENGINE : key.source(),
                            it -> new TokenWriter())
                    .addRow(key, span, counts);
        }

        public List<TokenRows> finish() {
            return writers.values().stream().flatMap(it -> it.finish().stream()).toList();
        }
    }
}
