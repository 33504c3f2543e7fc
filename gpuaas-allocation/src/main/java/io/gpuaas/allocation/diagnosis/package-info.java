/** Finds why each part of a ledger's time did no work. Start at {@link io.gpuaas.allocation.diagnosis.Diagnosis}. */
@NullMarked
package io.gpuaas.allocation.diagnosis;

import org.jspecify.annotations.NullMarked;
