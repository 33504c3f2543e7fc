/** Publishes a statement's figures into the host's Micrometer registry. Start at {@link GpuMetrics}. */
@NullMarked
package io.gpuaas.cost.micrometer;

import org.jspecify.annotations.NullMarked;
