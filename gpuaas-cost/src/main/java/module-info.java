/** What GPU time costs: rate cards, statements and fixtures. It opens no socket, starts no thread and reads no clock. */
// The adapter is built after this module, and a binder's signatures name Micrometer's types.
@SuppressWarnings({"module", "requires-transitive-automatic"})
module io.gpuaas.cost {
    requires transitive io.gpuaas.allocation;
    requires transitive micrometer.core;
    requires com.fasterxml.jackson.core;
    requires com.fasterxml.jackson.databind;
    requires com.fasterxml.jackson.dataformat.yaml;
    requires java.xml;
    requires static org.immutables.value.annotations;
    requires static java.compiler;

    exports io.gpuaas.cost.books;
    exports io.gpuaas.cost.budget;
    exports io.gpuaas.cost.capacity;
    exports io.gpuaas.cost.contract;
    exports io.gpuaas.cost.energy;
    exports io.gpuaas.cost.invoice;
    exports io.gpuaas.cost.fixture;
    exports io.gpuaas.cost.incident;
    exports io.gpuaas.cost.micrometer;
    exports io.gpuaas.cost.owning;
    exports io.gpuaas.cost.pipeline;
    exports io.gpuaas.cost.policy;
    exports io.gpuaas.cost.queueing;
    exports io.gpuaas.cost.rate;
    exports io.gpuaas.cost.request;
    exports io.gpuaas.cost.review;
    exports io.gpuaas.cost.serving;
    exports io.gpuaas.cost.statement;
    exports io.gpuaas.cost.token;
    exports io.gpuaas.cost.output to
            io.gpuaas.adapter;
}
