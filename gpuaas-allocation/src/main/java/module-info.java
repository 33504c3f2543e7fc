/** Who holds a GPU: the meter and the ledger. It opens no socket and reads no clock, and only a read of saved ledgers starts threads. */
// The modules named below are built after this one, and a limiter's signatures name Bucket4j's types.
@SuppressWarnings({"module", "requires-transitive-automatic"})
module io.gpuaas.allocation {
    requires transitive io.gpuaas.metrics;
    requires transitive io.github.bucket4j.core;
    requires com.fasterxml.jackson.core;
    requires com.fasterxml.jackson.dataformat.csv;
    requires com.google.protobuf;
    requires org.yaml.snakeyaml;
    requires static org.immutables.value.annotations;
    requires static java.compiler;

    exports io.gpuaas.allocation.cause;
    exports io.gpuaas.allocation.ledger;
    exports io.gpuaas.allocation.limit;
    exports io.gpuaas.allocation.live;
    exports io.gpuaas.allocation.meter;
    exports io.gpuaas.allocation.mig;
    exports io.gpuaas.allocation.queue;
    exports io.gpuaas.allocation.slo;
    exports io.gpuaas.allocation.format to
            io.gpuaas.cost,
            io.gpuaas.adapter;
    exports io.gpuaas.allocation.store to
            io.gpuaas.cost,
            io.gpuaas.adapter;
    exports io.gpuaas.allocation.diagnosis to
            io.gpuaas.cost;
    exports io.gpuaas.allocation.signal to
            io.gpuaas.cost;
    exports io.gpuaas.allocation.sheet to
            io.gpuaas.cost;
    exports io.gpuaas.allocation.serving to
            io.gpuaas.cost;
    exports io.gpuaas.allocation.archive to
            io.gpuaas.adapter;
    exports io.gpuaas.allocation.lifecycle to
            io.gpuaas.adapter;
}
