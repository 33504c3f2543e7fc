/** What makes a result data: its JSON, which any Jackson mapper writes with nothing to register. */
@NullMarked
package io.gpuaas.model.json;

import org.jspecify.annotations.NullMarked;
