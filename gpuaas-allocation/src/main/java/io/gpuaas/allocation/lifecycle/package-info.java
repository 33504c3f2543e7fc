/**
 * What Kubernetes and Slurm record of nodes, pods and jobs, in one form whatever the source. Not API: it changes without
 * notice.
 */
@NullMarked
package io.gpuaas.allocation.lifecycle;

import org.jspecify.annotations.NullMarked;
