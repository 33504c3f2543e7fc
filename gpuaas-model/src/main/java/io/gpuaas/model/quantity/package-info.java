/** Exact quantities: shares of a card, GPU time and money. None of them is a {@code double}. */
@NullMarked
package io.gpuaas.model.quantity;

import org.jspecify.annotations.NullMarked;
