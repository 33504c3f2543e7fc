/** Where ledgers and closed books are kept: the interface, and the folder that is its default. */
@NullMarked
package io.gpuaas.model.store;

import org.jspecify.annotations.NullMarked;
