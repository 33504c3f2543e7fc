package io.gpuaas.benchmarks;

import com.google.protobuf.CodedOutputStream;
import io.gpuaas.metrics.series.SeriesSink;
import io.gpuaas.model.label.Labels;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.zip.CRC32C;

/** Writes series as Prometheus streams them: a frame each, with XOR chunks of 120 samples. */
final class FrameWriter implements SeriesSink {

    private final ByteArrayOutputStream stream = new ByteArrayOutputStream();

    byte[] bytes() {
        return stream.toByteArray();
    }

    interface Fields {
        void writeTo(CodedOutputStream out) throws IOException;
    }

    static byte[] message(Fields fields) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        CodedOutputStream out = CodedOutputStream.newInstance(bytes, 256);
        try {
            fields.writeTo(out);
            out.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    @Override
    public void accept(Labels labels, long[] times, double[] values, int count) {
        byte[] frame = message(response -> response.writeByteArray(1, message(series -> {
            for (Map.Entry<String, String> label : labels.asMap().entrySet()) {
                series.writeByteArray(1, message(out -> {
                    out.writeString(1, label.getKey());
                    out.writeString(2, label.getValue());
                }));
            }
            for (int start = 0; start < count; start += XorEncoder.CHUNK) {
                int from = start;
                int to = Math.min(count, start + XorEncoder.CHUNK);
                series.writeByteArray(2, message(out -> {
                    out.writeInt64(1, times[from]);
                    out.writeInt64(2, times[to - 1]);
                    out.writeEnum(3, 1);
                    out.writeByteArray(
                            4, XorEncoder.chunk(i -> times[i], i -> Double.doubleToLongBits(values[i]), from, to));
                }));
            }
        })));
        CRC32C checksum = new CRC32C();
        checksum.update(frame);
        stream.writeBytes(message(out -> out.writeUInt32NoTag(frame.length)));
        stream.writeBytes(ByteBuffer.allocate(Integer.BYTES)
                .putInt((int) checksum.getValue())
                .array());
        stream.writeBytes(frame);
    }
}
