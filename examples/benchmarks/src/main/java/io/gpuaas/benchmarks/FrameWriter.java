package io.gpuaas.benchmarks;

import com.google.protobuf.CodedOutputStream;
import io.gpuaas.metrics.series.SeriesSink;
import io.gpuaas.model.label.Labels;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.zip.CRC32C;

/** Writes series as Prometheus streams them: a frame each, with XOR chunks of 120 samples. */
final class FrameWriter implements SeriesSink {
    private static final int CHUNK = 120;

    private final ByteArrayOutputStream stream = new ByteArrayOutputStream();

    byte[] bytes() {
        return stream.toByteArray();
    }

    private interface Fields {
        void writeTo(CodedOutputStream out) throws IOException;
    }

    private static byte[] message(Fields fields) {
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
            for (int start = 0; start < count; start += CHUNK) {
                int from = start;
                int to = Math.min(count, start + CHUNK);
                series.writeByteArray(2, message(out -> {
                    out.writeInt64(1, times[from]);
                    out.writeInt64(2, times[to - 1]);
                    out.writeEnum(3, 1);
                    out.writeByteArray(4, chunk(times, values, from, to));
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

    private static final class Bits {
        private final byte[] bytes = new byte[20 * CHUNK];
        private int size;

        Bits put(long value, int width) {
            for (int bit = width - 1; bit >= 0; bit--, size++) {
                bytes[size / 8] |= (byte) (((value >>> bit) & 1) << (7 - size % 8));
            }
            return this;
        }

        void putChangeOfSpacing(long change) {
            for (int ones = 1, width = 14; width <= 20; ones++, width += 3) {
                if (change > -(1L << (width - 1)) && change <= 1L << (width - 1)) {
                    put(-2, ones + 1).put(change, width);
                    return;
                }
            }
            put(0b1111, 4).put(change, 64);
        }

        Bits putVarint(long value) {
            for (byte next : message(out -> out.writeUInt64NoTag(value))) {
                put(next, 8);
            }
            return this;
        }
    }

    private static byte[] chunk(long[] times, double[] values, int from, int to) {
        Bits bits = new Bits()
                .put(to - from, 16)
                .putVarint(times[from] << 1)
                .put(Double.doubleToLongBits(values[from]), 64);
        int leading = -1;
        int trailing = 0;
        for (int i = from + 1; i < to; i++) {
            long step = times[i] - times[i - 1];
            if (i == from + 1) {
                bits.putVarint(step);
            } else if (step == times[i - 1] - times[i - 2]) {
                bits.put(0, 1);
            } else {
                bits.putChangeOfSpacing(step - (times[i - 1] - times[i - 2]));
            }
            long change = Double.doubleToLongBits(values[i]) ^ Double.doubleToLongBits(values[i - 1]);
            int zeros = Math.min(31, Long.numberOfLeadingZeros(change));
            if (change == 0) {
                bits.put(0, 1);
                continue;
            }
            if (leading >= 0 && zeros >= leading && Long.numberOfTrailingZeros(change) >= trailing) {
                bits.put(0b10, 2);
            } else {
                leading = zeros;
                trailing = Long.numberOfTrailingZeros(change);
                bits.put(0b11, 2).put(leading, 5).put(64 - leading - trailing, 6);
            }
            bits.put(change >>> trailing, 64 - leading - trailing);
        }
        return Arrays.copyOf(bits.bytes, (bits.size + 7) / 8);
    }
}
