package io.gpuaas.allocation.live;

import io.gpuaas.metrics.scrape.Scrape;

/** Synthetic scrapes, written with single quotes and short metric names. */
final class Pages {
    private Pages() {}

    static Scrape of(String... lines) {
        return Scrape.parse(
                "page",
                String.join("\n", lines)
                        .replace('\'', '"')
                        .replace("SM{", "DCGM_FI_PROF_SM_ACTIVE{")
                        .replace("UTIL{", "DCGM_FI_DEV_GPU_UTIL{")
                        .replace("POWER{", "DCGM_FI_DEV_POWER_USAGE{"));
    }
}
