package io.gpuaas.metrics.wire;

import com.google.protobuf.CodedOutputStream;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.model.time.Window;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;

/** One query of a remote read. */
public record ReadQuery(Selector selector, Window window) {
    private static final int STREAMED_XOR_CHUNKS = 1;

    private interface Fields {
        void writeTo(CodedOutputStream out) throws IOException;
    }

    /** Returns a {@code ReadRequest} that asks for streamed chunks, not yet compressed. */
    public static byte[] request(List<ReadQuery> queries) {
        return message(out -> {
            for (ReadQuery query : queries) {
                out.writeByteArray(1, query.encode());
            }
            out.writeEnum(2, STREAMED_XOR_CHUNKS);
        });
    }

    private byte[] encode() {
        return message(out -> {
            out.writeInt64(1, window.start().toEpochMilli());
            // Remote read includes both ends.
            out.writeInt64(2, window.end().toEpochMilli() - 1);
            out.writeByteArray(
                    3, encode(LabelMatcher.of(Selector.NAME_LABEL, LabelMatcher.Operator.EQUAL, selector.metric())));
            for (LabelMatcher matcher : selector.matchers()) {
                out.writeByteArray(3, encode(matcher));
            }
        });
    }

    private static byte[] encode(LabelMatcher matcher) {
        int type = switch (matcher.operator()) {
            case EQUAL -> 0;
            case NOT_EQUAL -> 1;
            case MATCHES -> 2;
            case NOT_MATCHES -> 3;
        };
        return message(out -> {
            out.writeEnum(1, type);
            out.writeString(2, matcher.name());
            out.writeString(3, matcher.value());
        });
    }

    private static byte[] message(Fields fields) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        CodedOutputStream out = CodedOutputStream.newInstance(bytes);
        try {
            fields.writeTo(out);
            out.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }
}
