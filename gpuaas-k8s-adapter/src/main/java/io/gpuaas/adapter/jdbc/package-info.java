/** Keeps ledgers and closed books in PostgreSQL, through the host's own driver. */
@NullMarked
package io.gpuaas.adapter.jdbc;

import org.jspecify.annotations.NullMarked;
