package io.gpuaas.metrics.dialect;

import io.gpuaas.model.label.Labels;

/** Prometheus renames a series' own label with this prefix when its scrape target has a label of the same name. */
public final class ExportedLabels {
    static final String PREFIX = "exported_";

    private ExportedLabels() {}

    /** The name that a label has after such a clash. */
    public static String renamed(String label) {
        return PREFIX + label;
    }

    /** The value that the exporter gave to a label, whether or not it was renamed, or "". */
    public static String ownValue(Labels series, String label) {
        // This runs for every series, so it does not build the other name.
        for (int i = 0; i < series.size(); i++) {
            String name = series.name(i);
            if (name.length() == PREFIX.length() + label.length() && name.startsWith(PREFIX) && name.endsWith(label)) {
                return series.value(i);
            }
        }
        return series.getOrEmpty(label);
    }
}
