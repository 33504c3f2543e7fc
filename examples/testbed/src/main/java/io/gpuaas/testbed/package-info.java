/**
 * Seeded clusters whose true bill is known, and a real Prometheus to put their samples in. Nothing here uses gpuaas's
 * own code, so it is an independent check of it.
 */
@NullMarked
package io.gpuaas.testbed;

import org.jspecify.annotations.NullMarked;
