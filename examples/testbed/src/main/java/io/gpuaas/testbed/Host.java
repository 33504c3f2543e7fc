package io.gpuaas.testbed;

import java.util.List;
import java.util.NavigableSet;

/** A simulated node: its cards, how its series are labelled, and when each scraper reached it. */
record Host(String name, Dialect dialect, List<Gpu> gpus, List<NavigableSet<Long>> scrapes) {}
