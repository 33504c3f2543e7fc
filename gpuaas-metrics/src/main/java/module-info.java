/** Makes sense of samples. It opens no socket, starts no thread and reads no clock. */
@SuppressWarnings("module") // the modules named below are built after this one
module io.gpuaas.metrics {
    requires transitive io.gpuaas.model;
    requires com.fasterxml.jackson.core;
    requires com.google.protobuf;
    requires static org.immutables.value.annotations;
    requires static java.compiler;

    exports io.gpuaas.metrics.series;
    exports io.gpuaas.metrics.dcgm to
            io.gpuaas.allocation;
    exports io.gpuaas.metrics.wire to
            io.gpuaas.adapter;
}
