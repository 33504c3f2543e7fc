/** What waiting in queues costs. Start at {@link io.gpuaas.cost.queueing.WhatIf}. */
@NullMarked
package io.gpuaas.cost.queueing;

import org.jspecify.annotations.NullMarked;
