package io.gpuaas.metrics.wire;

import java.util.Arrays;

/** Writes what {@link WireReader} reads. */
public final class WireWriter {
    private static final int MAX_VARINT_BYTES = 10;

    private byte[] bytes = new byte[64];
    private int size;

    public WireWriter varint(long value) {
        makeRoom(MAX_VARINT_BYTES);
        long rest = value;
        for (; (rest & ~0x7fL) != 0; rest >>>= 7) {
            bytes[size++] = (byte) (rest | 0x80);
        }
        bytes[size++] = (byte) rest;
        return this;
    }

    /** Writes their length, and then the bytes. */
    public WireWriter bytes(byte[] more) {
        varint(more.length).makeRoom(more.length);
        System.arraycopy(more, 0, bytes, size, more.length);
        size += more.length;
        return this;
    }

    WireWriter field(int number, long value) {
        return varint((long) number << 3).varint(value);
    }

    WireWriter field(int number, byte[] value) {
        return varint((long) number << 3 | 2).bytes(value);
    }

    private void makeRoom(int more) {
        if (bytes.length - size < more) {
            bytes = Arrays.copyOf(bytes, Math.max(Math.addExact(size, more), size + size / 2));
        }
    }

    public byte[] toArray() {
        return Arrays.copyOf(bytes, size);
    }
}
