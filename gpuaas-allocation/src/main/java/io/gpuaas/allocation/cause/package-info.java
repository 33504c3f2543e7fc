/** The causes into which GPU time is split, and the thresholds that tell them apart. */
@NullMarked
package io.gpuaas.allocation.cause;

import org.jspecify.annotations.NullMarked;
