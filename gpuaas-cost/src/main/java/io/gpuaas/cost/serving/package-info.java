/**
 * Plans serving before it is paid for: {@link ServingPlan} for the cost of a token, {@link Saturation} for what a replica
 * can take, and {@link Scaling} for how many there must be. Every type here is immutable.
 */
@NullMarked
package io.gpuaas.cost.serving;

import org.jspecify.annotations.NullMarked;
