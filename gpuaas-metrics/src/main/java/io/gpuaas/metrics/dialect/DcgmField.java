package io.gpuaas.metrics.dialect;

import java.util.List;

/** The DCGM gauges that do not show who holds a card. */
public enum DcgmField {
    TENSOR_ACTIVE(
            "DCGM_FI_PROF_PIPE_TENSOR_ACTIVE", "DCGM_FI_PROF_TENSOR_UTIL_RATIO", "dcgm_fi_prof_pipe_tensor_active"),
    DRAM_ACTIVE("DCGM_FI_PROF_DRAM_ACTIVE", "DCGM_FI_PROF_DRAM_UTIL_RATIO", "dcgm_fi_prof_dram_active"),
    /** The last XID code. It persists after the card recovers. A healthy card reads 0 or has no series. */
    XID("DCGM_FI_DEV_XID_ERRORS", "DCGM_FI_DEV_XID_ERROR", "dcgm_xid_errors"),
    SM_CLOCK("DCGM_FI_DEV_SM_CLOCK", "dcgm_sm_clock"),
    GPU_TEMP("DCGM_FI_DEV_GPU_TEMP", "dcgm_gpu_temp"),
    FB_FREE("DCGM_FI_DEV_FB_FREE", "dcgm_fb_free"),
    /** Only other exporters have this and the next. */
    FB_TOTAL(Translated.MEBIBYTES),

    FAULT(Translated.FAULT),
    PCIE_REPLAYS("DCGM_FI_DEV_PCIE_REPLAY_COUNTER", "DCGM_FI_DEV_PCIE_REPLAY_TOTAL", "dcgm_pcie_replay_counter"),
    /** In millijoules since the driver was loaded. */
    ENERGY("DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION", "dcgm_total_energy_consumption", Translated.MILLIJOULES),
    /** In bytes per second, like {@link #NVLINK_SENT}. */
    PCIE_SENT("DCGM_FI_PROF_PCIE_TX_BYTES"),
    NVLINK_SENT("DCGM_FI_PROF_NVLINK_TX_BYTES");

    /** The lowest of DCGM's sentinel values for "no data". Only byte rates and energy can really be this high. */
    public static final double BLANK = 2_147_483_632d;

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable
    private final List<String> names;

    DcgmField(String... names) {
        this.names = List.of(names);
    }

    /** The common name, then the names in DCGM 4.6 and in the 1.x compatibility list. */
    public List<String> names() {
        return names;
    }
}
