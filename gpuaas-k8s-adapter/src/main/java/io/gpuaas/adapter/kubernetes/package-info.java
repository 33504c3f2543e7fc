/**
 * Meters Kubernetes from its own objects. {@link KubeObjects} takes fabric8's model objects or kubectl's dumps, and needs
 * no client. {@link Recorder} watches an API server, and needs {@code io.fabric8:kubernetes-client}.
 */
@NullMarked
package io.gpuaas.adapter.kubernetes;

import org.jspecify.annotations.NullMarked;
