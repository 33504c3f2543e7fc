/**
 * The few PromQL operations that gpuaas's measures are made of. Each can print itself and work out its value, so a
 * measure's query and its calculator cannot drift apart. There is no parser. Not API: it changes without notice.
 */
@NullMarked
package io.gpuaas.metrics.promql;

import org.jspecify.annotations.NullMarked;
