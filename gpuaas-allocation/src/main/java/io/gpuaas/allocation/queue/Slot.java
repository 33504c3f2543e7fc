package io.gpuaas.allocation.queue;

/** What a quota is of. */
record Slot(String flavor, String resource) {}
