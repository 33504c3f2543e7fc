/** Reads the output of Slurm's sacct. Not API: it changes without notice. */
@NullMarked
package io.gpuaas.allocation.slurm;

import org.jspecify.annotations.NullMarked;
