package io.gpuaas.testbed;

/** One pod's time on one device, {@code [start, end)}. A pod with no team has the empty one. */
record Stay(String namespace, String pod, String team, int replica, long start, long end, double activity) {}
