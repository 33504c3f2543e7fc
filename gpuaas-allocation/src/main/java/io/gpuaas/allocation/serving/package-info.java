/** Finds what model each holder served, and sums tokens by model and tenant. Not API: it changes without notice. */
@NullMarked
package io.gpuaas.allocation.serving;

import org.jspecify.annotations.NullMarked;
