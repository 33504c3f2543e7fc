/** A simulated fleet, for trying gpuaas with no server. */
@NullMarked
package io.gpuaas.cli.demo;

import org.jspecify.annotations.NullMarked;
