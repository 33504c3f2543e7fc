/** What was agreed with each payer: rules, commitments, tiers, markup, minimum, tax and prepaid grants. */
@NullMarked
@ValueStyle
package io.gpuaas.cost.contract;

import io.gpuaas.model.value.ValueStyle;
import org.jspecify.annotations.NullMarked;
