/** Lays a review out as an HTML page. It is not exported. */
@NullMarked
package io.gpuaas.cost.page;

import org.jspecify.annotations.NullMarked;
