/** Decodes and interprets metric samples. It opens no socket, starts no thread and reads no clock. */
@SuppressWarnings("module") // the modules named below are built after this one
module io.gpuaas.metrics {
    requires transitive io.gpuaas.model;
    requires com.fasterxml.jackson.core;
    requires re2j;
    requires static org.immutables.value.annotations;
    requires static java.compiler;

    exports io.gpuaas.metrics.exporter;
    exports io.gpuaas.metrics.measure;
    exports io.gpuaas.metrics.scrape;
    exports io.gpuaas.metrics.series;
    exports io.gpuaas.metrics.dialect to
            io.gpuaas.allocation,
            io.gpuaas.cost,
            io.gpuaas.adapter;
    exports io.gpuaas.metrics.exporter.translate to
            io.gpuaas.allocation,
            io.gpuaas.cost,
            io.gpuaas.adapter;
    exports io.gpuaas.metrics.promql to
            io.gpuaas.allocation;
    exports io.gpuaas.metrics.stream to
            io.gpuaas.adapter,
            io.gpuaas.allocation,
            io.gpuaas.cost;
    exports io.gpuaas.metrics.wire to
            io.gpuaas.allocation,
            io.gpuaas.adapter;
}
