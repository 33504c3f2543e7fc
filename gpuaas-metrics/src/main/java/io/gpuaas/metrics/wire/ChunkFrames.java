package io.gpuaas.metrics.wire;

import static io.gpuaas.metrics.wire.LabelDecoder.CHUNK;
import static io.gpuaas.metrics.wire.LabelDecoder.LABEL;

import io.gpuaas.metrics.series.SeriesSink;
import io.gpuaas.model.time.Window;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.CRC32C;

/**
 * Reads a streamed remote-read response, one frame at a time. The format has no end marker, so a stream that was cut
 * between two frames looks complete. The caller must know what to expect last.
 */
public final class ChunkFrames {
    /** Prometheus aims at 1 MiB per frame, and its own client has this limit. */
    private static final int MAX_FRAME_BYTES = 50_000_000;

    private static final int XOR = 1;

    // Protobuf tags: the field number, shifted, and 0 for a number or 2 for bytes.
    private static final int SERIES = 1 << 3 | 2;
    private static final int QUERY_INDEX = 2 << 3;
    private static final int CHUNK_TYPE = 3 << 3;
    private static final int CHUNK_DATA = 4 << 3 | 2;

    private final InputStream in;
    private final SampleBuffer samples;
    private final CRC32C checksum = new CRC32C();
    private final LabelDecoder labels = new LabelDecoder();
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
        long claimed = WireReader.varint(first, in);
        if (claimed < 0 || claimed > MAX_FRAME_BYTES) {
            throw new IOException(
                    "a frame claims " + Long.toUnsignedString(claimed) + " bytes; the limit is " + MAX_FRAME_BYTES);
        }
        length = (int) claimed;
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
        // The buffer grows with the bytes that arrive, because the declared length cannot be trusted.
        for (int have = 0; have < count; ) {
            if (have == frame.capacity()) {
                frame = ByteBuffer.wrap(Arrays.copyOf(bytes(), 2 * frame.capacity()));
                words = new long[frame.capacity() / Long.BYTES];
            }
            int wanted = Math.min(count, frame.capacity()) - have;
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
        WireReader fields = new WireReader(bytes(), length);
        for (int tag = fields.tag(); tag != 0; tag = fields.tag()) {
            if (tag == QUERY_INDEX) {
                return (int) fields.varint();
            }
            fields.skipField(tag);
        }
        return 0;
    }

    /** Sends this frame's samples to the sink. */
    public void decode() throws IOException {
        frame.asLongBuffer().get(words, 0, (length + Long.BYTES - 1) / Long.BYTES);
        WireReader fields = new WireReader(bytes(), length);
        for (int tag = fields.tag(); tag != 0; tag = fields.tag()) {
            if (tag == SERIES) {
                int outer = fields.enter();
                decodeSeries(fields);
                fields.leave(outer);
            } else {
                fields.skipField(tag);
            }
        }
    }

    private void decodeSeries(WireReader fields) throws IOException {
        samples.begin(labels.decode(fields, bytes()));
        for (int tag = fields.lastTag(); tag != 0; tag = fields.tag()) {
            if (tag == CHUNK) {
                int outer = fields.enter();
                decodeChunk(fields);
                fields.leave(outer);
            } else if (tag == LABEL) {
                throw new IOException("a series has a label after its samples");
            } else {
                fields.skipField(tag);
            }
        }
        samples.flush();
    }

    private void decodeChunk(WireReader fields) throws IOException {
        int type = 0;
        int offset = 0;
        int size = 0;
        for (int tag = fields.tag(); tag != 0; tag = fields.tag()) {
            switch (tag) {
                case CHUNK_TYPE -> type = (int) fields.varint();
                case CHUNK_DATA -> {
                    size = fields.length();
                    offset = fields.position();
                    fields.skip(size);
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
