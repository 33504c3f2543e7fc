package io.gpuaas.allocation.lifecycle;

import java.util.List;
import java.util.Map;

/**
 * A container of a pod.
 *
 * @param requests of NVIDIA's resources, with those at zero left out
 * @param grants what HAMi gave it
 */
public record Container(String name, Kind kind, Map<String, Long> requests, List<Grant> grants) {
    /** An init container ends before the next begins, and a sidecar runs on. */
    public enum Kind {
        INIT,
        SIDECAR,
        MAIN
    }

    /** A part of one card, with its cores in percent. */
    public record Grant(String card, long mebibytes, long cores) {}

    public long request(String resource) {
        return requests.getOrDefault(resource, 0L);
    }

    public boolean wantsGpus() {
        return !requests.isEmpty() || !grants.isEmpty();
    }
}
