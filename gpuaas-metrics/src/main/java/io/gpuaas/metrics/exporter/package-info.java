/** Describes the exporters of accelerators and inference engines as data. Start at {@link Dialects}. */
@NullMarked
@ValueStyle
package io.gpuaas.metrics.exporter;

import io.gpuaas.model.value.ValueStyle;
import org.jspecify.annotations.NullMarked;
