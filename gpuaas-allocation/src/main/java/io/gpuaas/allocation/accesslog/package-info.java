/** Streams a gateway's access logs, request by request. Not API: it changes without notice. */
@NullMarked
package io.gpuaas.allocation.accesslog;

import org.jspecify.annotations.NullMarked;
