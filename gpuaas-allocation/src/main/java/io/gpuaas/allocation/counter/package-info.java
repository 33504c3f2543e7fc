/** Turns the raw samples of counters into exact increases. Not API: it changes without notice. */
@NullMarked
package io.gpuaas.allocation.counter;

import org.jspecify.annotations.NullMarked;
