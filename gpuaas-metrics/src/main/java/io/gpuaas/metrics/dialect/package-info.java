/** The names and labels of vLLM, the Endpoint Picker, Kueue and kube-state-metrics. Not API: it changes without notice. */
@NullMarked
package io.gpuaas.metrics.dialect;

import org.jspecify.annotations.NullMarked;
