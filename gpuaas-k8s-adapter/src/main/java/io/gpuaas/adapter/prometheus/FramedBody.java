package io.gpuaas.adapter.prometheus;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.ProtocolException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The body of an HTTP/1 answer. One that ends before its length, or before its last chunk, is an error. */
final class FramedBody extends InputStream {
    private static final Pattern CHUNK_SIZE = Pattern.compile("(\\p{XDigit}{1,15})[ \\t]*(;.*)?");

    private enum Framing {
        LENGTH,
        CHUNKS,
        UNTIL_CLOSED
    }

    private final InputStream in;
    private final Closeable connection;
    private Framing framing;

    /** Of the body, or of the present chunk. */
    private long left;

    private boolean hasHadChunk;

    private FramedBody(InputStream in, Closeable connection, Framing framing, long left) {
        this.in = in;
        this.connection = connection;
        this.framing = framing;
        this.left = left;
    }

    static FramedBody after(AnswerHead head, InputStream in, Closeable connection) throws ProtocolException {
        Optional<String> coding = head.field("Transfer-Encoding");
        Optional<String> length = head.field("Content-Length");
        if (coding.isPresent()) {
            if (!coding.get().equalsIgnoreCase("chunked")) {
                throw new ProtocolException("its transfer encoding is not chunked");
            }
            return new FramedBody(in, connection, Framing.CHUNKS, 0);
        }
        if (length.isEmpty()) {
            return new FramedBody(in, connection, Framing.UNTIL_CLOSED, Long.MAX_VALUE);
        }
        if (!length.get().matches("\\d{1,18}")) {
            throw new ProtocolException("its length is no number");
        }
        return new FramedBody(in, connection, Framing.LENGTH, Long.parseLong(length.get()));
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
        if (length == 0) {
            return 0;
        }
        if (left == 0 && framing == Framing.CHUNKS) {
            beginChunk();
        }
        if (left == 0) {
            return -1;
        }
        int count = in.read(bytes, offset, (int) Math.min(length, left));
        if (count < 0 && framing != Framing.UNTIL_CLOSED) {
            throw new EOFException("the connection was cut");
        }
        left -= Math.max(0, count);
        return count;
    }

    private void beginChunk() throws IOException {
        if (hasHadChunk && !AnswerHead.line(in).isEmpty()) {
            throw new ProtocolException("a chunk of the answer is longer than it says");
        }
        Matcher size = CHUNK_SIZE.matcher(AnswerHead.line(in));
        if (!size.matches()) {
            throw new ProtocolException("a chunk of the answer has no size");
        }
        hasHadChunk = true;
        left = Long.parseLong(size.group(1), 16);
        if (left == 0) {
            framing = Framing.LENGTH;
        }
    }

    @Override
    public void close() throws IOException {
        connection.close();
    }
}
