/** Reads raw samples from Prometheus, or a store that speaks its API. Start at {@link Prometheus}. */
@NullMarked
package io.gpuaas.adapter.prometheus;

import org.jspecify.annotations.NullMarked;
