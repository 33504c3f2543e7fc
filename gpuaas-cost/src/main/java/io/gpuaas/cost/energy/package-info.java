/** The energy that holders drew, and its emissions. */
@NullMarked
@ValueStyle
package io.gpuaas.cost.energy;

import io.gpuaas.model.value.ValueStyle;
import org.jspecify.annotations.NullMarked;
