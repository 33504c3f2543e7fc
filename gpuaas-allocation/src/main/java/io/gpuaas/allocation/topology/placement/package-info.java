/** Places pods on nodes as Kueue's topology-aware scheduling does. It knows nothing of quota. */
@NullMarked
package io.gpuaas.allocation.topology.placement;

import org.jspecify.annotations.NullMarked;
