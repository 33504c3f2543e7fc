/** Where GPUs lie: in hosts, racks and blocks ({@link Topology}), and within a host ({@link HostLayout}). */
@NullMarked
@ValueStyle
package io.gpuaas.allocation.topology;

import io.gpuaas.model.value.ValueStyle;
import org.jspecify.annotations.NullMarked;
