/** Reads hand-written YAML and JSON files, and reports each error with its position. Internal. */
@NullMarked
package io.gpuaas.model.document;

import org.jspecify.annotations.NullMarked;
