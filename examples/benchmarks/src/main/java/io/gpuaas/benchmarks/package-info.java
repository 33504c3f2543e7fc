/** Benchmarks. Each reports a ratio from one run, so that it means the same on any machine. */
@NullMarked
package io.gpuaas.benchmarks;

import org.jspecify.annotations.NullMarked;
