/** Reads tables as people and programs save them. Not API: it changes without notice. */
@NullMarked
package io.gpuaas.allocation.sheet;

import org.jspecify.annotations.NullMarked;
