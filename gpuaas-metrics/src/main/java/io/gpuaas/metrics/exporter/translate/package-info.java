/** Turns the series of any dialect into the labels and units of dcgm-exporter and vLLM, which the rest reads. Internal. */
@NullMarked
package io.gpuaas.metrics.exporter.translate;

import org.jspecify.annotations.NullMarked;
