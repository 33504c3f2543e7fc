package io.gpuaas.adapter.monitoring;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.metrics.measure.Measures;
import io.gpuaas.model.value.Lists;
import java.util.List;
import java.util.Locale;

/** One panel of the dashboard, as Grafana's JSON has it. */
record Panel(Kind kind, int width, String title, String description, String unit, List<Query> queries) {
    static final int HEIGHT = 8;
    static final Measures MEASURES = Measures.standard();

    enum Kind {
        STAT,
        TIMESERIES,
        HEATMAP,
        TABLE
    }

    /** The legend may name labels, as {@code {{team}}} does. */
    record Query(String promQl, String legend) {}

    Panel(Kind kind, int width, String title, String description, String unit) {
        this(kind, width, title, description, unit, List.of());
    }

    Panel querying(String promQl, String legend) {
        List<Query> more = Lists.concat(queries, List.of(new Query(promQl, legend)));
        return new Panel(kind, width, title, description, unit, more);
    }

    /** Takes a rule's maximum by cluster, since in Thanos or Mimir each replica of an HA pair has recorded a copy. */
    Panel showing(String rule, String labels, String legend) {
        String by = labels.isEmpty() ? "cluster" : "cluster, " + labels;
        return querying("max by (" + by + ") (" + MEASURES.named(rule).name() + ")", (legend + " {{cluster}}").strip());
    }

    Panel byModel(String rule) {
        return showing(rule, "model_name", "{{model_name}}");
    }

    static ObjectNode dataSource() {
        return Json.object().put("type", "prometheus").put("uid", "${datasource}");
    }

    ObjectNode toJson(int id, int x, int y) {
        ObjectNode panel = Json.object()
                .put("id", id)
                .put("type", kind.name().toLowerCase(Locale.ROOT))
                .put("title", title)
                .put("description", description);
        panel.putObject("gridPos").put("x", x).put("y", y).put("w", width).put("h", HEIGHT);
        panel.set("datasource", dataSource());
        ArrayNode targets = panel.putArray("targets");
        boolean isInstant = kind == Kind.TABLE || kind == Kind.STAT;
        for (Query query : queries) {
            String refId = Character.toString('A' + targets.size());
            targets.addObject()
                    .put("refId", refId)
                    .putPOJO("datasource", dataSource())
                    .put("expr", query.promQl())
                    .put("legendFormat", query.legend())
                    .put("format", kind == Kind.TABLE ? "table" : "time_series")
                    .put("instant", isInstant)
                    .put("range", !isInstant);
        }
        ObjectNode fieldConfig = panel.putObject("fieldConfig");
        addStyle(panel, fieldConfig.putObject("defaults"), panel.putObject("options"));
        fieldConfig.putArray("overrides");
        return panel;
    }

    private void addStyle(ObjectNode panel, ObjectNode defaults, ObjectNode options) {
        switch (kind) {
            case STAT -> {
                defaults.put("unit", unit).put("decimals", 1);
                // Grafana's default colours would show every figure over 80 in red.
                defaults.putObject("color").put("mode", "fixed").put("fixedColor", "text");
                options.putObject("reduceOptions").putArray("calcs").add("lastNotNull");
                options.put("textMode", "value_and_name").put("graphMode", "none");
            }
            case TIMESERIES -> {
                defaults.put("unit", unit).put("min", 0);
                options.putObject("tooltip").put("mode", "multi");
            }
            case HEATMAP -> {
                // Each series is a row, and an idle card must show as a cell too.
                options.put("calculate", false).putObject("rowsFrame").put("layout", "unknown");
                options.putObject("filterValues").put("le", -1);
                options.putObject("cellValues").put("unit", unit);
                options.putObject("color")
                        .put("mode", "scheme")
                        .put("scheme", "Viridis")
                        .put("steps", 32)
                        .put("min", 0)
                        .put("max", 1);
            }
            case TABLE -> {
                defaults.put("noValue", "None");
                ObjectNode organize =
                        panel.putArray("transformations").addObject().put("id", "organize");
                organize.putObject("options").putObject("excludeByName").put("Time", true);
            }
        }
    }
}
