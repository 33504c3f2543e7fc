/** The vocabulary of gpuaas. Every type is immutable and safe to share between threads. */
@SuppressWarnings("module") // the modules named below are built after this one
module io.gpuaas.model {
    requires transitive org.apache.commons.io;
    requires transitive com.fasterxml.jackson.annotation;
    requires com.fasterxml.jackson.databind;
    requires com.fasterxml.jackson.dataformat.yaml;
    requires org.yaml.snakeyaml;
    requires static transitive org.jspecify;
    requires static org.immutables.value.annotations;
    requires static java.compiler;

    exports io.gpuaas.model.file;
    exports io.gpuaas.model.finding;
    exports io.gpuaas.model.hardware;
    exports io.gpuaas.model.json;
    exports io.gpuaas.model.label;
    exports io.gpuaas.model.party;
    exports io.gpuaas.model.quantity;
    exports io.gpuaas.model.store;
    exports io.gpuaas.model.time;
    exports io.gpuaas.model.document to
            io.gpuaas.metrics,
            io.gpuaas.cost,
            io.gpuaas.adapter;
    exports io.gpuaas.model.io to
            io.gpuaas.metrics,
            io.gpuaas.allocation,
            io.gpuaas.cost,
            io.gpuaas.adapter;
    exports io.gpuaas.model.text to
            io.gpuaas.metrics,
            io.gpuaas.allocation,
            io.gpuaas.cost,
            io.gpuaas.adapter;
    exports io.gpuaas.model.value to
            io.gpuaas.metrics,
            io.gpuaas.allocation,
            io.gpuaas.cost,
            io.gpuaas.adapter;
}
