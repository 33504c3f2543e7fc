/** Turns a ledger into money. Start at {@link io.gpuaas.cost.statement.Statement}. Every public type is immutable. */
@NullMarked
package io.gpuaas.cost.statement;

import org.jspecify.annotations.NullMarked;
