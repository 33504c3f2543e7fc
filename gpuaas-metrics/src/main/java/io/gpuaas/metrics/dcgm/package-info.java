/** What dcgm-exporter's names and labels mean, in every version. Not API: it changes without notice. */
@NullMarked
package io.gpuaas.metrics.dcgm;

import org.jspecify.annotations.NullMarked;
