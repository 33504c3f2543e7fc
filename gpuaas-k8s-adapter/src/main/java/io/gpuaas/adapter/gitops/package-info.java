/** Writes the manifests of self-service. Start at {@link RequestManifests}. */
@NullMarked
package io.gpuaas.adapter.gitops;

import org.jspecify.annotations.NullMarked;
