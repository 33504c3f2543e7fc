package io.gpuaas.allocation.store;

import com.google.protobuf.CodedInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Some rows of token counts within one UTC day, packed into about twelve bytes each. Immutable. */
public final class TokenRows {
    /** The array is reused after the call. */
    public interface Visitor {
        void visit(TokenKey key, Span span, long[] counts);
    }

    private final List<TokenKey> keys;
    private final long day;
    private final byte[] packed;

    TokenRows(List<TokenKey> keys, long day, byte[] packed) {
        this.keys = keys;
        this.day = day;
        this.packed = packed;
    }

    public long day() {
        return day;
    }

    /** Visits what lies in the span. A row that it cuts gives in proportion, rounded so that its pieces still sum to it. */
    public void forEach(Span within, Visitor visitor) {
        CodedInputStream in = CodedInputStream.newInstance(packed);
        long[] counts = new long[TokenCount.KINDS];
        try {
            while (Span.ofDay(day).overlaps(within) && !in.isAtEnd()) {
                TokenKey key = keys.get(in.readUInt32());
                long start = day * Span.DAY + in.readUInt64();
                Span span = new Span(start, start + in.readUInt64());
                Span part = span.within(within);
                int present = in.readUInt32();
                for (int i = 0; i < counts.length; i++) {
                    long count = ((present >> i) & 1) == 0 ? 0 : in.readUInt64();
                    counts[i] = part.isEmpty()
                            ? 0
                            : Books.portion(count, part.end() - start, span.length())
                                    - Books.portion(count, part.start() - start, span.length());
                }
                if (!part.isEmpty()) {
                    visitor.visit(key, part, counts);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns the rows in the span, under other keys. Those whose key becomes null are dropped. */
    public static List<TokenRows> copy(
            List<TokenRows> rows, Span within, Function<TokenKey, @Nullable TokenKey> change) {
        TokenWriter copy = new TokenWriter();
        rows.forEach(some -> some.forEach(within, (key, span, counts) -> {
            TokenKey changed = change.apply(key);
            if (changed != null) {
                copy.addRow(changed, span, counts);
            }
        }));
        return copy.finish();
    }
}
