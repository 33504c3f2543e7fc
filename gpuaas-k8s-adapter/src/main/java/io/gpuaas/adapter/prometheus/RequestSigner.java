package io.gpuaas.adapter.prometheus;

import java.net.URI;
import java.util.Map;

/** Makes the credentials of each request anew, also for a retry. It is called on several threads at once. */
@FunctionalInterface
public interface RequestSigner {
    /** Returns the headers to add, such as {@code Authorization}. No message shows their values. */
    Map<String, String> sign(String method, URI uri, byte[] body);
}
