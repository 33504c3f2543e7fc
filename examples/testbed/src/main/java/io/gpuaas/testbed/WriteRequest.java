package io.gpuaas.testbed;

import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.WireFormat;
import io.airlift.compress.snappy.SnappyCompressor;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Encodes the body of a remote write. */
final class WriteRequest {
    private WriteRequest() {}

    static byte[] encode(List<Series> batch) {
        ByteArrayOutputStream request = new ByteArrayOutputStream();
        try {
            CodedOutputStream out = CodedOutputStream.newInstance(request);
            for (Series series : batch) {
                out.writeByteArray(1, encode(series));
            }
            out.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        byte[] plain = request.toByteArray();
        SnappyCompressor snappy = new SnappyCompressor();
        byte[] packed = new byte[snappy.maxCompressedLength(plain.length)];
        return Arrays.copyOf(packed, snappy.compress(plain, 0, plain.length, packed, 0, packed.length));
    }

    private static byte[] encode(Series series) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        CodedOutputStream out = CodedOutputStream.newInstance(bytes);
        for (Map.Entry<String, String> label : series.labels().entrySet()) {
            begin(
                    out,
                    1,
                    CodedOutputStream.computeStringSize(1, label.getKey())
                            + CodedOutputStream.computeStringSize(2, label.getValue()));
            out.writeString(1, label.getKey());
            out.writeString(2, label.getValue());
        }
        for (int i = 0; i < series.size(); i++) {
            begin(
                    out,
                    2,
                    CodedOutputStream.computeFixed64Size(1, 0) + CodedOutputStream.computeInt64Size(2, series.time(i)));
            out.writeFixed64(1, series.valueBits(i));
            out.writeInt64(2, series.time(i));
        }
        out.flush();
        return bytes.toByteArray();
    }

    private static void begin(CodedOutputStream out, int field, int size) throws IOException {
        out.writeTag(field, WireFormat.WIRETYPE_LENGTH_DELIMITED);
        out.writeUInt32NoTag(size);
    }
}
