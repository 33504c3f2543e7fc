/** Parses the prices, numbers and months that people type in files. Internal. */
@NullMarked
package io.gpuaas.cost.document;

import org.jspecify.annotations.NullMarked;
