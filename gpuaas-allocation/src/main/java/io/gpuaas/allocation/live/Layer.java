package io.gpuaas.allocation.live;

/** The four layers of a GPU platform's telemetry, from the card up. */
public enum Layer {
    /** dcgm-exporter, or another maker's: which cards there are, and how hard they work. */
    HARDWARE,
    /** The exporter's pod mapping, or kube-state-metrics: who holds them. */
    POD,
    /** vLLM or another engine: tokens, latency and load, by model. */
    ENGINE,
    /** The Endpoint Picker or Envoy AI Gateway: requests and tokens, by tenant. */
    REQUEST
}
