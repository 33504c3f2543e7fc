/** The command line. It parses flags, calls the library and prints. */
@NullMarked
package io.gpuaas.cli;

import org.jspecify.annotations.NullMarked;
