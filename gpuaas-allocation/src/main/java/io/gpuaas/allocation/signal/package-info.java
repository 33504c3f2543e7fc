/** Reduces raw samples, as they stream by, to what a diagnosis keeps of them. */
@NullMarked
package io.gpuaas.allocation.signal;

import org.jspecify.annotations.NullMarked;
