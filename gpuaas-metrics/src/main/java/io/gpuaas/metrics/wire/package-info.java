/** The formats in which Prometheus sends samples. Not API: it changes without notice. */
@NullMarked
package io.gpuaas.metrics.wire;

import org.jspecify.annotations.NullMarked;
