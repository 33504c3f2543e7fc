/** Reads the files that people write, and lays out reports. It is not exported. */
@NullMarked
package io.gpuaas.cost.file;

import org.jspecify.annotations.NullMarked;
