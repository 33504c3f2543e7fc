package io.gpuaas.adapter.monitoring;

import static io.gpuaas.adapter.monitoring.Panel.Kind.HEATMAP;
import static io.gpuaas.adapter.monitoring.Panel.Kind.STAT;
import static io.gpuaas.adapter.monitoring.Panel.Kind.TABLE;
import static io.gpuaas.adapter.monitoring.Panel.Kind.TIMESERIES;
import static io.gpuaas.adapter.monitoring.Panel.MEASURES;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.model.finding.BadInputException;
import java.util.List;

/**
 * A Grafana dashboard to import. It shows only series that the {@linkplain RuleFile rules} record, so it always agrees
 * with them and needs no label names or thresholds of its own.
 */
public final class Dashboard {
    private static final int FULL_WIDTH = 24;
    private static final int HALF = 12;
    private static final int THIRD = 8;
    private static final String RATIO = "percentunit";
    private static final String PLAIN = "short";
    private static final String HOLDINGS = "platform:gpu_sm_active:by_holding";
    private static final String REPLICA = "model_name, pod, instance, engine";
    private static final String CARD = "node, gpu, UUID";

    private Dashboard() {}

    /** Returns the JSON. Grafana asks for the data source, so nothing needs editing. Its id follows from the title. */
    public static String toJson(String title) {
        if (title.isBlank()) {
            throw new BadInputException("A dashboard needs a title");
        }

        ObjectNode tree =
                Json.object().put("title", title).put("uid", "gpuaas-" + Integer.toHexString(title.hashCode()));
        tree.putArray("tags").add("gpuaas");
        tree.put("schemaVersion", 39).put("graphTooltip", 1).put("refresh", "1m");
        tree.putObject("time").put("from", "now-6h").put("to", "now");
        addVariables(tree.putObject("templating").putArray("list"));
        ArrayNode panels = tree.putArray("panels");
        int y = addRow(panels, 0, "Fleet", fleet());
        y = addRow(panels, y, "Teams and jobs", teams());
        y = addRow(panels, y, "Queues", queues());
        y = addRow(panels, y, "Serving", serving());
        addRow(panels, y, "Card health", health());
        return Json.print(tree);
    }

    private static List<Panel> fleet() {
        String meaning =
                "A is the part of the cards that is held, U the activity of what is held, and E that of all cards.";
        String gaps = "1 - A was never handed out. A - E was, and did no work.";
        String gauges =
                "Judge training by TENSOR_ACTIVE and decoding by DRAM_ACTIVE. GPU_UTIL only says that a kernel ran.";
        return List.of(
                withRatios(new Panel(STAT, THIRD, "Now", meaning, RATIO)),
                withRatios(lines(2 * THIRD, "A, U and E", gaps, RATIO)),
                lines(THIRD, "Cards", "With none reporting, A, U and E read 0.", PLAIN)
                        .showing(MEASURES.cards().name(), "", "reporting")
                        .showing(MEASURES.allocatableCards().name(), "", "allocatable")
                        .showing(MEASURES.requestedCards().name(), "", "requested"),
                lines(
                                THIRD,
                                "Held cards, by the gauge behind U",
                                "Gauges of different makes measure different things. With several, U and E are a mix.",
                                PLAIN)
                        .showing(MEASURES.cardsByGauge().name(), "gauge", "{{gauge}}"),
                lines(THIRD, "Activity of held cards, by gauge", gauges, RATIO)
                        .showing("platform:gpu_activity:avg_by_gauge", "gauge", "{{gauge}}"));
    }

    private static Panel withRatios(Panel panel) {
        return panel.showing(MEASURES.allocation().name(), "", "A allocated")
                .showing(MEASURES.utilization().name(), "", "U utilization")
                .showing(MEASURES.effective().name(), "", "E effective");
    }

    private static List<Panel> teams() {
        String job = MEASURES.named(HOLDINGS).name() + "{namespace=~\"$namespace\", pod=~\"$pod\"}";
        String reading = "Pick its pods above. One dark row is a straggler, and a dark column a checkpoint or a stall.";
        return List.of(
                lines(HALF, "Cards by team", "A MIG instance or a shared card is a part of one.", PLAIN)
                        .showing(MEASURES.cardsByTeam().name(), "team", "team {{team}}"),
                lines(HALF, "Utilization by team", "Weighted by each holder's share.", RATIO)
                        .showing(MEASURES.utilizationByTeam().name(), "team", "team {{team}}"),
                new Panel(HEATMAP, FULL_WIDTH, "Activity of a job's cards", reading, RATIO)
                        .querying(
                                "max by (namespace, pod, hpc_job, UUID, GPU_I_ID) (" + job + ")",
                                "{{pod}}{{hpc_job}} {{UUID}} {{GPU_I_ID}}"));
    }

    private static List<Panel> queues() {
        String queue = "{{cluster_queue}}";
        return List.of(
                lines(THIRD, "Queue depth", "Inadmissible workloads wait for quota to be freed.", PLAIN)
                        .showing(
                                "platform:kueue_pending_workloads:max", "cluster_queue, status", queue + " {{status}}"),
                lines(THIRD, "Quota use", "Over 100% is borrowed.", RATIO)
                        .showing(MEASURES.quotaUsage().name(), "cluster_queue, resource", queue + " {{resource}}"),
                lines(THIRD, "Cards by queue", "By the local queue of each pod.", PLAIN)
                        .showing(MEASURES.cardsByQueue().name(), "queue", "queue {{queue}}"));
    }

    private static List<Panel> serving() {
        String replica = "{{model_name}} {{pod}} {{instance}} {{engine}}";
        return List.of(
                lines(HALF, "TTFT p95", "Time to first token, queueing included.", "s")
                        .byModel(MEASURES.timeToFirstTokenP95().name()),
                lines(HALF, "TPOT p95", "Time between output tokens.", "s").byModel("platform:vllm_tpot_seconds:p95"),
                lines(HALF, "Waiting requests by replica", "Scale out if they keep waiting.", PLAIN)
                        .showing("platform:vllm_requests_waiting:by_replica", REPLICA, replica),
                lines(HALF, "KV cache by replica", "Scale out over 80%.", RATIO)
                        .showing("platform:vllm_kv_cache_usage_ratio:by_replica", REPLICA, replica),
                lines(THIRD, "Output tokens a second", "Over 5 minutes.", PLAIN)
                        .byModel(MEASURES.tokenRate().name()),
                lines(THIRD, "Prefix cache hit rate", "In tokens, over 5 minutes.", RATIO)
                        .byModel("platform:vllm_prefix_cache_hit_ratio:rate5m"),
                lines(
                                THIRD,
                                "Output tokens by tenant",
                                "In the last hour. It is an estimate: do not bill from it.",
                                PLAIN)
                        .showing("platform:gateway_output_tokens:increase1h", "tenant", "tenant {{tenant}}"));
    }

    private static List<Panel> health() {
        return List.of(
                table("New XIDs", "A code stays here while its alert fires.")
                        .showing("platform:gpu_xid:new", CARD + ", xid", ""),
                table("Faults", "Cards whose exporter, if it is not DCGM's, reports a fault.")
                        .showing("platform:gpu_fault:group", "node, UUID", ""),
                table("Slow cards (MHz)", "Working cards whose SM clock is under the rules' limit.")
                        .showing("platform:gpu_sm_clock_mhz:slow", CARD, ""),
                table("Hot cards (C)", "Cards over the rules' limit.")
                        .showing("platform:gpu_temperature_celsius:hot", CARD, ""));
    }

    private static Panel lines(int width, String title, String description, String unit) {
        return new Panel(TIMESERIES, width, title, description, unit);
    }

    private static Panel table(String title, String description) {
        return new Panel(TABLE, HALF / 2, title, description, PLAIN);
    }

    private static void addVariables(ArrayNode variables) {
        variables
                .addObject()
                .put("name", "datasource")
                .put("label", "Prometheus")
                .put("type", "datasource")
                .put("query", "prometheus");
        variables.add(labelVariable("namespace", HOLDINGS));
        variables.add(labelVariable("pod", HOLDINGS + "{namespace=~\"$namespace\"}"));
    }

    private static ObjectNode labelVariable(String label, String selector) {
        return Json.object()
                .put("name", label)
                .put("type", "query")
                .putPOJO("datasource", Panel.dataSource())
                .put("query", "label_values(" + selector + ", " + label + ")")
                .put("refresh", 2)
                .put("sort", 1)
                .put("multi", true)
                .put("includeAll", true)
                .put("allValue", ".*")
                .set("current", Json.object().put("text", "All").put("value", "$__all"));
    }

    /** Returns where the next row begins. */
    private static int addRow(ArrayNode panels, int top, String title, List<Panel> row) {
        ObjectNode header = panels.addObject().put("id", panels.size()).put("type", "row");
        header.put("title", title).put("collapsed", false);
        header.putObject("gridPos")
                .put("x", 0)
                .put("y", top)
                .put("w", FULL_WIDTH)
                .put("h", 1);
        int x = 0;
        int y = top + 1;
        for (Panel panel : row) {
            panels.add(panel.toJson(panels.size() + 1, x, y));
            x = (x + panel.width()) % FULL_WIDTH;
            y += x == 0 ? Panel.HEIGHT : 0;
        }
        return y;
    }
}
