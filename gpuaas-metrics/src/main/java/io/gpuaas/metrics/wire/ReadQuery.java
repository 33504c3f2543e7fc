package io.gpuaas.metrics.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.model.time.Window;
import java.util.List;

/** One query of a remote read. */
public record ReadQuery(Selector selector, Window window) {
    private static final int STREAMED_XOR_CHUNKS = 1;

    /** Returns a {@code ReadRequest} that asks for streamed chunks, not yet compressed. */
    public static byte[] request(List<ReadQuery> queries) {
        WireWriter out = new WireWriter();
        queries.forEach(query -> out.field(1, query.encode()));
        return out.field(2, STREAMED_XOR_CHUNKS).toArray();
    }

    private byte[] encode() {
        // Remote read includes both ends.
        WireWriter out = new WireWriter()
                .field(1, window.start().toEpochMilli())
                .field(2, window.end().toEpochMilli() - 1);
        out.field(3, encode(LabelMatcher.of(Selector.NAME_LABEL, LabelMatcher.Operator.EQUAL, selector.metric())));
        selector.matchers().forEach(matcher -> out.field(3, encode(matcher)));
        return out.toArray();
    }

    private static byte[] encode(LabelMatcher matcher) {
        int type = switch (matcher.operator()) {
            case EQUAL -> 0;
            case NOT_EQUAL -> 1;
            case MATCHES -> 2;
            case NOT_MATCHES -> 3;
        };
        return new WireWriter()
                .field(1, type)
                .field(2, matcher.name().getBytes(UTF_8))
                .field(3, matcher.value().getBytes(UTF_8))
                .toArray();
    }
}
