/** Windows of time. Each includes its start and excludes its end. */
@NullMarked
package io.gpuaas.model.time;

import org.jspecify.annotations.NullMarked;
