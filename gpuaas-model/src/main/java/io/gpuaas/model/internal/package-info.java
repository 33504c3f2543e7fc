/** Shared by the gpuaas modules. Not API: it changes without notice. */
@NullMarked
package io.gpuaas.model.internal;

import org.jspecify.annotations.NullMarked;
