package io.gpuaas.metrics.wire;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/**
 * Reads the varints and fields of Protocol Buffers from an array. Google's two libraries for that have the same class
 * names, so either would shadow the other in a host that has it.
 */
public final class WireReader {
    private static final int TYPE_BITS = 3;
    private static final int MAX_VARINT_BYTES = 10;

    private final byte[] bytes;
    private int position;
    private int limit;
    private int lastTag;

    public WireReader(byte[] bytes, int length) {
        this.bytes = bytes;
        this.limit = length;
    }

    public long varint() throws IOException {
        long value = 0;
        for (int shift = 0; shift < Long.SIZE; shift += 7) {
            if (position == limit) {
                throw cut();
            }
            byte next = bytes[position++];
            value |= (next & 0x7fL) << shift;
            if (next >= 0) {
                return value;
            }
        }
        throw tooLong();
    }

    /** Reads a varint from a stream, whose first byte has been read. */
    static long varint(int first, InputStream in) throws IOException {
        byte[] bytes = new byte[MAX_VARINT_BYTES];
        int length = 0;
        for (int next = first; next >= 0; next = in.read()) {
            bytes[length++] = (byte) next;
            if (next < 0x80 || length == bytes.length) {
                break;
            }
        }
        return new WireReader(bytes, length).varint();
    }

    /** Reads the length of what follows, and checks that so much is left. */
    public int length() throws IOException {
        long length = varint();
        if (length < 0 || length > limit - position) {
            throw cut();
        }
        return (int) length;
    }

    /** Reads a length and that many bytes. */
    public byte[] bytes() throws IOException {
        int length = length();
        position += length;
        return Arrays.copyOfRange(bytes, position - length, position);
    }

    /** Reads a field's number and type, or returns 0 at the end of the message. */
    int tag() throws IOException {
        if (isAtEnd()) {
            lastTag = 0;
            return 0;
        }
        lastTag = (int) varint();
        if (lastTag >>> TYPE_BITS == 0) {
            throw new IOException("a message has a field with no number");
        }
        return lastTag;
    }

    int lastTag() {
        return lastTag;
    }

    void skipField(int tag) throws IOException {
        switch (tag & ((1 << TYPE_BITS) - 1)) {
            case 0 -> varint();
            case 1 -> skip(Long.BYTES);
            case 2 -> skip(length());
            case 5 -> skip(Integer.BYTES);
            default -> throw new IOException("a message has a field of an unknown type");
        }
    }

    void skip(int count) throws IOException {
        if (count > limit - position) {
            throw cut();
        }
        position += count;
    }

    /** Reads a nested message's length, and stops at its end until {@link #leave} gets what this returns. */
    int enter() throws IOException {
        int outer = limit;
        int length = length();
        limit = position + length;
        return outer;
    }

    void leave(int outer) {
        limit = outer;
    }

    int position() {
        return position;
    }

    int limit() {
        return limit;
    }

    public boolean isAtEnd() {
        return position == limit;
    }

    private static IOException cut() {
        return new IOException("a message ends in the middle of a field");
    }

    private static IOException tooLong() {
        return new IOException("a number has over " + MAX_VARINT_BYTES + " bytes");
    }
}
