package io.gpuaas.allocation.live;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuaas.allocation.io.Csv;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.allocation.io.TextTable;
import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.scrape.VllmReading;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.quantity.Share;
import io.gpuaas.model.text.Texts;
import java.math.BigDecimal;
import java.util.List;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Writes a snapshot as JSON, CSV or tables. */
final class SnapshotFormats {
    private static final String NONE = "-";
    private static final List<String> HOLDER_FIELDS =
            List.of("namespace", "pod", "hpcJob", "team", "node", "card", "model", "profile", "share", "utilization");

    private SnapshotFormats() {}

    static String toJson(Snapshot snapshot) {
        boolean hasCards = snapshot.cards() > 0;
        ObjectNode tree = Json.object()
                .put("cards", hasCards ? BigDecimal.valueOf(snapshot.cards()) : null)
                .put("allocatedCards", hasCards ? snapshot.allocatedCards() : null)
                .put("allocation", Json.decimal(snapshot.allocation()))
                .put("utilization", Json.decimal(snapshot.utilization()))
                .put("effective", Json.decimal(snapshot.effective()))
                .put("activityMetric", snapshot.activityMetric().orElse(null))
                .put("powerWatts", Json.decimal(snapshot.powerWatts()))
                .put("memoryUsedMiB", Json.decimal(snapshot.memoryUsedMebibytes()));
        tree.set("holders", holders(snapshot));
        ArrayNode models = tree.putArray("models");
        snapshot.models().forEach(model -> models.add(toJson(model)));
        return Json.print(Json.withFindings(tree, snapshot.findings()));
    }

    static String toCsv(Snapshot snapshot) {
        return Csv.of(HOLDER_FIELDS, holders(snapshot));
    }

    private static ArrayNode holders(Snapshot snapshot) {
        ArrayNode holders = Json.object().arrayNode();
        for (Holder holder : snapshot.holders()) {
            double share = (double) holder.share().parts() / Share.PARTS_PER_CARD;
            holders.addObject()
                    .put("namespace", holder.owner().label("namespace").orElse(null))
                    .put("pod", holder.owner().label("pod").orElse(null))
                    .put("hpcJob", holder.owner().label(DcgmDialect.SLURM_JOB).orElse(null))
                    .put("team", holder.team().orElse(null))
                    .put("node", holder.card().node().orElse(null))
                    .put("card", holder.card().id().orElse(null))
                    .put("model", holder.card().model().map(CardModel::name).orElse(null))
                    .put("profile", holder.profile().map(MigProfile::toString).orElse(null))
                    .put("share", Json.decimal(OptionalDouble.of(share)))
                    .put("utilization", Json.decimal(holder.utilization()));
        }
        return holders;
    }

    private static ObjectNode toJson(VllmReading model) {
        return Json.object()
                .put("model", model.model())
                .put("server", model.server())
                .put("engine", model.engine())
                .put("runningRequests", orNull(model.runningRequests()))
                .put("waitingRequests", orNull(model.waitingRequests()))
                .put("kvCacheUsage", Json.decimal(model.kvCacheUsage()))
                .put("inputTokens", orNull(model.inputTokens()))
                .put("outputTokens", orNull(model.outputTokens()))
                .put("ttftP95Seconds", Json.decimal(model.timeToFirstToken(0.95)));
    }

    private static @Nullable Long orNull(OptionalLong count) {
        return count.isPresent() ? count.getAsLong() : null;
    }

    static String toTable(Snapshot snapshot) {
        StringJoiner text = new StringJoiner("\n");
        if (snapshot.cards() > 0) {
            String gauge = snapshot.activityMetric()
                    .map(it -> " (activity: " + it + ")")
                    .orElse("");
            text.add(snapshot + gauge + "\nPower: " + rounded(snapshot.powerWatts(), 0, " W")
                    + (snapshot.memoryUsedMebibytes().isEmpty()
                            ? ""
                            : "; memory in use: " + rounded(snapshot.memoryUsedMebibytes(), 0, " MiB"))
                    + "\n");
        }
        if (!snapshot.holders().isEmpty()) {
            text.add(holderTable(snapshot.holders()));
        }
        if (!snapshot.models().isEmpty()) {
            text.add(modelTable(snapshot.models()));
        }
        return text.toString();
    }

    private static String holderTable(List<Holder> holders) {
        TextTable table = TextTable.headed(5, "Holder", "Team", "Node", "Card", "Model", "Share", "Utilization");
        for (Holder holder : holders) {
            table.addRow(List.of(
                    holder.name(),
                    holder.team().orElse(NONE),
                    holder.card().node().orElse(NONE),
                    holder.card().id().orElse(NONE),
                    holder.card().model().map(CardModel::name).orElse(NONE)
                            + holder.profile().map(profile -> " " + profile).orElse(""),
                    holder.share().toString(),
                    Texts.percent(holder.utilization())));
        }
        return table.toString();
    }

    private static String modelTable(List<VllmReading> models) {
        TextTable table = TextTable.headed(
                2, "Model", "Server", "Running", "Waiting", "KV cache", "Tokens in", "Tokens out", "TTFT p95");
        for (VllmReading model : models) {
            table.addRow(List.of(
                    model.model(),
                    model.server(),
                    count(model.runningRequests()),
                    count(model.waitingRequests()),
                    Texts.percent(model.kvCacheUsage()),
                    count(model.inputTokens()),
                    count(model.outputTokens()),
                    rounded(model.timeToFirstToken(0.95), 3, " s")));
        }
        return table + "Tokens and TTFT are since each server started.\n";
    }

    private static String count(OptionalLong count) {
        return count.isEmpty() ? "unknown" : Texts.grouped(BigDecimal.valueOf(count.getAsLong()));
    }

    private static String rounded(OptionalDouble number, int decimals, String unit) {
        BigDecimal exact = Json.decimal(number);
        return exact == null ? "unknown" : Texts.fixed(exact, decimals) + unit;
    }
}
