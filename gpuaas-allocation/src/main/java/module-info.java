/** Who holds a GPU: the meter and the ledger. It opens no socket and reads no clock, and only a read of saved ledgers starts threads. */
// The modules named below are built after this one, and a limiter's signatures name Bucket4j's types.
@SuppressWarnings({"module", "requires-transitive-automatic"})
module io.gpuaas.allocation {
    requires transitive io.gpuaas.metrics;
    requires transitive io.github.bucket4j.core;
    requires com.fasterxml.jackson.core;
    requires com.fasterxml.jackson.dataformat.csv;
    requires com.fasterxml.jackson.databind;
    requires com.fasterxml.jackson.dataformat.yaml;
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
    exports io.gpuaas.allocation.topology;
    exports io.gpuaas.allocation.cause.rules to
            io.gpuaas.cost;
    exports io.gpuaas.allocation.io to
            io.gpuaas.cost,
            io.gpuaas.adapter;
    exports io.gpuaas.allocation.ledger.table to
            io.gpuaas.cost,
            io.gpuaas.adapter;
    exports io.gpuaas.allocation.ledger.tokens to
            io.gpuaas.cost;
    exports io.gpuaas.allocation.meter.lifecycle to
            io.gpuaas.adapter;
}
