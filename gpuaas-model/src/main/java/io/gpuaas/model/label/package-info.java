/** Sets of labels, as series and owners carry them. */
@NullMarked
package io.gpuaas.model.label;

import org.jspecify.annotations.NullMarked;
