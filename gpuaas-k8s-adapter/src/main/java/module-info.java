// Signatures name the types of fabric8, Micrometer and the AWS SDK, which have no module descriptors.
@SuppressWarnings("requires-transitive-automatic")
module io.gpuaas.adapter {
    requires transitive io.gpuaas.cost;
    requires transitive java.net.http;
    requires transitive java.sql;
    requires transitive kubernetes.model.core;
    requires transitive kubernetes.model.batch;
    requires kubernetes.model.common;
    requires aircompressor;
    requires org.apache.httpcomponents.core5.httpcore5;
    requires com.fasterxml.jackson.databind;
    requires com.fasterxml.jackson.dataformat.yaml;
    requires org.slf4j;
    requires org.yaml.snakeyaml;
    requires static kubernetes.client.api;
    requires static software.amazon.awssdk.http.auth.aws;
    requires static software.amazon.awssdk.http.auth.spi;
    requires static software.amazon.awssdk.http;
    requires static software.amazon.awssdk.identity.spi;
    requires static software.amazon.awssdk.utils;

    exports io.gpuaas.adapter.gitops;
    exports io.gpuaas.adapter.jdbc;
    exports io.gpuaas.adapter.kubernetes;
    exports io.gpuaas.adapter.monitoring;
    exports io.gpuaas.adapter.prometheus;
}
