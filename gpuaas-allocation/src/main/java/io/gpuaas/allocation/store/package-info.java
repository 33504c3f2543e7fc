/** The columns behind a ledger, which every source writes. Not API: it changes without notice. */
@NullMarked
package io.gpuaas.allocation.store;

import org.jspecify.annotations.NullMarked;
