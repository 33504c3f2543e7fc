/** Turns a store's series into ordered samples or runs of equal values, under one set of gap settings. Internal. */
@NullMarked
package io.gpuaas.metrics.stream;

import org.jspecify.annotations.NullMarked;
