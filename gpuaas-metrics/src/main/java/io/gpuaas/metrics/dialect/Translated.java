package io.gpuaas.metrics.dialect;

/**
 * The metric names and labels that the series of other exporters get. No store has them: {@code TranslatingReader} makes them up.
 * Their other labels are those of dcgm-exporter or vLLM.
 */
public final class Translated {
    private static final String PREFIX = "gpuaas:translated:";

    /** From 0 to 1. */
    public static final String ACTIVITY = PREFIX + "activity";

    public static final String MEBIBYTES_USED = PREFIX + "mebibytes_used";
    public static final String MEBIBYTES = PREFIX + "mebibytes";
    public static final String WATTS = PREFIX + "watts";
    public static final String MILLIJOULES = PREFIX + "millijoules";

    /** 1 while the exporter reports a fault, and otherwise 0. */
    public static final String FAULT = PREFIX + "fault";

    /** It shows a device and its holder, and its value means nothing. */
    public static final String PRESENCE = PREFIX + "presence";

    /** Names the exporter's own gauge of activity. */
    public static final String GAUGE_LABEL = "gpuaas_gauge";

    /** Is set on the series of an exporter that knows neither pods nor jobs. */
    public static final String NO_HOLDERS_LABEL = "gpuaas_no_holders";

    /** The pod on a device whose exporter says only that several pods hold it. */
    public static final String SEVERAL_PODS = "(several pods)";

    private Translated() {}

    public static boolean includes(String metric) {
        return metric.startsWith(PREFIX);
    }

    /** What stands in place of {@code vllm:} in the names of a dialect's metrics. */
    public static String prefixOf(String engine) {
        return PREFIX + engine.replace('-', '_') + ":";
    }
}
