/** Reads lifecycles from the raw samples of kube-state-metrics. Not API: it changes without notice. */
@NullMarked
package io.gpuaas.allocation.kubestate;

import org.jspecify.annotations.NullMarked;
