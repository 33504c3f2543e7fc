package io.gpuaas.metrics.wire;

import com.google.protobuf.CodedInputStream;
import io.gpuaas.metrics.series.SeriesSink;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Window;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * Reads the answer to a streamed remote read, a frame at a time. The format has no end marker, so a stream that was
 * cut between two frames looks whole here; the caller must know what it expects to come last.
 */
public final class ChunkFrames {
    /** Prometheus aims at 1 MiB a frame, and its own client stops at this size. */
    private static final int LARGEST_FRAME = 50_000_000;

    private static final int XOR = 1;

    // Protobuf tags: the field number, shifted, and 0 for a number or 2 for bytes.
    private static final int SERIES = 1 << 3 | 2;
    private static final int QUERY_INDEX = 2 << 3;
    private static final int LABEL = 1 << 3 | 2;
    private static final int CHUNK = 2 << 3 | 2;
    private static final int LABEL_NAME = 1 << 3 | 2;
    private static final int LABEL_VALUE = 2 << 3 | 2;
    private static final int CHUNK_TYPE = 3 << 3;
    private static final int CHUNK_DATA = 4 << 3 | 2;

    private final InputStream in;
    private final SampleBuffer samples;
    private final CRC32C checksum = new CRC32C();
    private final RecentTexts texts = new RecentTexts();
    private final List<String> namesAndValues = new ArrayList<>();
    private ByteBuffer frame = ByteBuffer.allocate(1 << 16);
    private long[] words = new long[frame.capacity() / Long.BYTES];
    private int length;

    public ChunkFrames(InputStream in, Window window, SeriesSink sink) {
        this.in = in;
        this.samples = new SampleBuffer(window, SampleBuffer.STALE_MARKER, sink);
    }

    /** Reads and checks the next frame; false at the end of the stream. */
    public boolean next() throws IOException {
        int first = in.read();
        if (first < 0) {
            return false;
        }
        length = CodedInputStream.readRawVarint32(first, in);
        if (length < 0 || length > LARGEST_FRAME) {
            throw new IOException(
                    "a frame claims " + Integer.toUnsignedString(length) + " bytes; the limit is " + LARGEST_FRAME);
        }
        fill(Integer.BYTES);
        int expected = frame.getInt(0);
        fill(length);
        checksum.reset();
        checksum.update(bytes(), 0, length);
        if ((int) checksum.getValue() != expected) {
            throw new IOException("a frame fails its checksum");
        }
        return true;
    }

    private void fill(int count) throws IOException {
        // It grows with what arrives, not with what is claimed.
        for (int have = 0; have < count; ) {
            if (have == frame.capacity() - XorChunk.PADDING) {
                frame = ByteBuffer.wrap(Arrays.copyOf(bytes(), 2 * frame.capacity()));
                words = new long[frame.capacity() / Long.BYTES];
            }
            int wanted = Math.min(count, frame.capacity() - XorChunk.PADDING) - have;
            if (in.readNBytes(bytes(), have, wanted) < wanted) {
                throw new IOException("the stream was cut inside a frame");
            }
            have += wanted;
        }
    }

    @SuppressWarnings("ByteBufferBackingArray") // allocated here, so it starts at offset 0
    private byte[] bytes() {
        return frame.array();
    }

    /** The position, in the request, of the query that this frame answers. */
    public int queryIndex() throws IOException {
        CodedInputStream fields = CodedInputStream.newInstance(bytes(), 0, length);
        for (int tag = fields.readTag(); tag != 0; tag = fields.readTag()) {
            if (tag == QUERY_INDEX) {
                return fields.readInt32();
            }
            fields.skipField(tag);
        }
        return 0;
    }

    /** Sends this frame's samples to the sink. */
    public void decode() throws IOException {
        frame.asLongBuffer().get(words, 0, (length + XorChunk.PADDING) / Long.BYTES);
        CodedInputStream fields = CodedInputStream.newInstance(bytes(), 0, length);
        for (int tag = fields.readTag(); tag != 0; tag = fields.readTag()) {
            if (tag == SERIES) {
                int outer = fields.pushLimit(fields.readRawVarint32());
                decodeSeries(fields);
                fields.popLimit(outer);
            } else {
                fields.skipField(tag);
            }
        }
    }

    private void decodeSeries(CodedInputStream fields) throws IOException {
        namesAndValues.clear();
        boolean begun = false;
        for (int tag = fields.readTag(); tag != 0; tag = fields.readTag()) {
            if (tag != LABEL && tag != CHUNK) {
                fields.skipField(tag);
                continue;
            }
            int outer = fields.pushLimit(fields.readRawVarint32());
            if (tag == LABEL) {
                if (begun) {
                    throw new IOException("a series has a label after its samples");
                }
                decodeLabel(fields);
            } else {
                if (!begun) {
                    samples.begin(Labels.of(namesAndValues.toArray(new String[namesAndValues.size()])));
                    begun = true;
                }
                decodeChunk(fields);
            }
            fields.popLimit(outer);
        }
        samples.flush();
    }

    private void decodeLabel(CodedInputStream fields) throws IOException {
        String name = "";
        String value = "";
        for (int tag = fields.readTag(); tag != 0; tag = fields.readTag()) {
            switch (tag) {
                case LABEL_NAME -> name = text(fields);
                case LABEL_VALUE -> value = text(fields);
                default -> fields.skipField(tag);
            }
        }
        QueryResult.requireRoomForALabel(namesAndValues);
        namesAndValues.add(name);
        namesAndValues.add(value);
    }

    private String text(CodedInputStream fields) throws IOException {
        int size = fields.readRawVarint32();
        int offset = fields.getTotalBytesRead();
        fields.skipRawBytes(size);
        return texts.decode(bytes(), offset, size);
    }

    private void decodeChunk(CodedInputStream fields) throws IOException {
        int type = 0;
        int offset = 0;
        int size = 0;
        for (int tag = fields.readTag(); tag != 0; tag = fields.readTag()) {
            switch (tag) {
                case CHUNK_TYPE -> type = fields.readEnum();
                case CHUNK_DATA -> {
                    size = fields.readRawVarint32();
                    offset = fields.getTotalBytesRead();
                    fields.skipRawBytes(size);
                }
                default -> fields.skipField(tag);
            }
        }
        if (type != XOR) {
            throw new UnknownEncodingException(type);
        }
        XorChunk.decode(words, offset, size, samples);
    }
}
