package io.gpuaas.allocation.accesslog;

/** 128 bits of hash that stand for a text, so that a record's texts need be neither made nor compared. */
final class Fingerprint {
    long high;
    long low;

    void take(char[] text, int from, int length) {
        long one = length;
        long other = 0x243f6a8885a308d3L;
        for (int i = from; i < from + length; i++) {
            one = Long.rotateLeft((one ^ text[i]) * 0x9e3779b97f4a7c15L, 29);
            other = Long.rotateLeft((other + text[i]) * 0xc2b2ae3d27d4eb4fL, 31);
        }
        high = (one ^ (one >>> 32)) * 0xd6e8feb86659fd93L;
        low = (other ^ (other >>> 32)) * 0xd6e8feb86659fd93L;
    }
}
