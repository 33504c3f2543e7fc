package io.gpuaas.metrics.dialect;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The gauges that show who holds a card, in order of preference. The first four also measure its activity. Those of other exporters come under their {@link Translated} names. */
public enum DcgmGauge {
    SM_ACTIVE(1, "DCGM_FI_PROF_SM_ACTIVE", "DCGM_FI_PROF_SM_UTIL_RATIO", "dcgm_fi_prof_sm_active"),
    GR_ENGINE_ACTIVE(
            1, "DCGM_FI_PROF_GR_ENGINE_ACTIVE", "DCGM_FI_PROF_GR_ENGINE_UTIL_RATIO", "dcgm_fi_prof_gr_engine_active"),
    /** A percentage under all its names, even the one that ends in {@code RATIO}. */
    GPU_UTIL(100, "DCGM_FI_DEV_GPU_UTIL", "DCGM_FI_DEV_GPU_UTIL_RATIO", "dcgm_gpu_utilization"),
    /** Another exporter's own gauge. Like GPU_UTIL, it says for how much of the time anything ran. */
    TRANSLATED(1, Translated.ACTIVITY),
    FB_USED(0, "DCGM_FI_DEV_FB_USED", "dcgm_fb_used", Translated.MEBIBYTES_USED),
    POWER_USAGE(0, "DCGM_FI_DEV_POWER_USAGE", "DCGM_FI_DEV_BOARD_POWER_WATTS", "dcgm_power_usage", Translated.WATTS),
    PRESENCE(0, Translated.PRESENCE);

    /** A profiling gauge is steady if it keeps one value for this long, over at least the scrapes below. */
    public static final Duration STEADY_TIME = Duration.ofMinutes(15);

    public static final int MIN_STEADY_SCRAPES = 3;

    /** At this GPU_UTIL or above, a working profiling gauge does not read 0. */
    public static final double MIN_BUSY_GPU_UTIL = 0.2;

    /** How far a profiling gauge may exceed GPU_UTIL. It would never do so if both were sampled alike. */
    public static final double MAX_PROFILING_LEAD = 0.25;

    private final int fullScale;

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable
    private final List<String> names;

    DcgmGauge(int fullScale, String... names) {
        this.fullScale = fullScale;
        this.names = List.of(names);
    }

    /** All names of all gauges, in order of preference. */
    public static List<String> allNames() {
        return Stream.of(values()).flatMap(gauge -> gauge.names.stream()).toList();
    }

    public static Optional<DcgmGauge> named(String metric) {
        return Stream.of(values()).filter(gauge -> gauge.names.contains(metric)).findFirst();
    }

    /** Whether a steady profiling gauge is stuck. Arguments are from 0 to 1. StuckCards is the PromQL version. */
    public static boolean isStuck(double profiling, double gpuUtil) {
        return profiling == 0 ? gpuUtil >= MIN_BUSY_GPU_UTIL : profiling > gpuUtil + MAX_PROFILING_LEAD;
    }

    /** The common name, then the names in DCGM 4.6 and in the 1.x compatibility list. */
    public List<String> names() {
        return names;
    }

    /** The name under which most exporters report it. */
    public String metric() {
        return names.get(0);
    }

    public boolean showsActivity() {
        return fullScale > 0;
    }

    /** What a fully busy device reads. */
    public int fullScale() {
        return fullScale;
    }

    /** Without the translated ones. */
    public static List<String> dcgmNames() {
        return allNames().stream().filter(name -> !Translated.includes(name)).toList();
    }

    /** The gauge behind a ledger's name for one. */
    public static DcgmGauge shownAs(String name) {
        return Stream.of(SM_ACTIVE, GR_ENGINE_ACTIVE, GPU_UTIL)
                .filter(it -> it.name().equals(name))
                .findFirst()
                .orElse(TRANSLATED);
    }
}
