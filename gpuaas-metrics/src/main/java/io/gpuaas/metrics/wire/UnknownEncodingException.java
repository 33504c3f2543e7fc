package io.gpuaas.metrics.wire;

import java.io.IOException;

/** A chunk is in an encoding that gpuaas does not decode. The same samples can still be read as text. */
public final class UnknownEncodingException extends IOException {
    private static final long serialVersionUID = 1L;

    UnknownEncodingException(int type) {
        super("it sends chunks of type " + type + (type == 4 ? " (XOR2)" : ""));
    }
}
