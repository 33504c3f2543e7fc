/** Cuts ledgers into days, reconciles and joins those, and keeps them in files. Not API: it changes without notice. */
@NullMarked
package io.gpuaas.allocation.archive;

import org.jspecify.annotations.NullMarked;
