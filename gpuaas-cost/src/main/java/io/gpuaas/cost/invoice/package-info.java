/** What each payer is charged under its contract, as documents and in the books. */
@NullMarked
@ValueStyle
package io.gpuaas.cost.invoice;

import io.gpuaas.model.value.ValueStyle;
import org.jspecify.annotations.NullMarked;
