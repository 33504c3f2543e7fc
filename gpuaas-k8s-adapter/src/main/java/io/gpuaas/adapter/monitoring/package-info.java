/** The files that set up Prometheus, Grafana and dcgm-exporter for gpuaas's measures. The same settings give the same bytes. */
@NullMarked
package io.gpuaas.adapter.monitoring;

import org.jspecify.annotations.NullMarked;
