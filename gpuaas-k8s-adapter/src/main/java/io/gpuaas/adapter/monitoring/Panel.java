package io.gpuaas.adapter.monitoring;

import static io.gpuaas.adapter.monitoring.Documents.map;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** One panel of the dashboard, as Grafana's JSON has it. */
record Panel(Kind kind, int width, String title, String description, String unit, List<Query> queries) {
    static final int HEIGHT = 8;
    static final Map<String, Object> DATA_SOURCE =
            Collections.unmodifiableMap(map("type", "prometheus", "uid", "${datasource}"));

    enum Kind {
        STAT,
        TIMESERIES,
        HEATMAP,
        TABLE
    }

    /** The legend may name labels, as {@code {{team}}} does. */
    record Query(String promQl, String legend) {}

    Map<String, Object> toJson(int id, int x, int y) {
        List<Map<String, Object>> targets = new ArrayList<>();
        for (Query query : queries) {
            boolean isInstant = kind == Kind.TABLE || kind == Kind.STAT;
            targets.add(map(
                    "refId",
                    Character.toString('A' + targets.size()),
                    "datasource",
                    DATA_SOURCE,
                    "expr",
                    query.promQl(),
                    "legendFormat",
                    query.legend(),
                    "format",
                    kind == Kind.TABLE ? "table" : "time_series",
                    "instant",
                    isInstant,
                    "range",
                    !isInstant));
        }
        Map<String, Object> panel = map(
                "id", id,
                "type", kind.name().toLowerCase(Locale.ROOT),
                "title", title,
                "description", description,
                "gridPos", map("x", x, "y", y, "w", width, "h", HEIGHT),
                "datasource", DATA_SOURCE,
                "targets", targets,
                "fieldConfig", map("defaults", defaults(), "overrides", List.of()),
                "options", options());
        if (kind == Kind.TABLE) {
            panel.put(
                    "transformations",
                    List.of(map("id", "organize", "options", map("excludeByName", map("Time", true)))));
        }
        return panel;
    }

    private Map<String, Object> defaults() {
        return switch (kind) {
            // Grafana's own colours would show every figure over 80 in red.
            case STAT -> map("unit", unit, "decimals", 1, "color", map("mode", "fixed", "fixedColor", "text"));
            case TIMESERIES -> map("unit", unit, "min", 0);
            case HEATMAP -> map();
            case TABLE -> map("noValue", "None");
        };
    }

    private Map<String, Object> options() {
        return switch (kind) {
            case STAT ->
                map(
                        "reduceOptions",
                        map("calcs", List.of("lastNotNull")),
                        "textMode",
                        "value_and_name",
                        "graphMode",
                        "none");
            case TIMESERIES -> map("tooltip", map("mode", "multi"));
            // Each series is a row, and an idle card must show as a cell too.
            case HEATMAP ->
                map(
                        "calculate", false,
                        "rowsFrame", map("layout", "unknown"),
                        "filterValues", map("le", -1),
                        "cellValues", map("unit", unit),
                        "color", map("mode", "scheme", "scheme", "Viridis", "steps", 32, "min", 0, "max", 1));
            case TABLE -> map();
        };
    }
}
