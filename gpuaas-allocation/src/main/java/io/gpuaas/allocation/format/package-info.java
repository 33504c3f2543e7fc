/** Tables, JSON and CSV, as every result writes them. Not API: it changes without notice. */
@NullMarked
package io.gpuaas.allocation.format;

import org.jspecify.annotations.NullMarked;
