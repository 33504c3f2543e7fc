/** What the adapter's packages share. It is not API. */
@NullMarked
package io.gpuaas.adapter.internal;

import org.jspecify.annotations.NullMarked;
