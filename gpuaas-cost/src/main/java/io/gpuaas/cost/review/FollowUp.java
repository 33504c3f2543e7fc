package io.gpuaas.cost.review;

import com.fasterxml.jackson.databind.JsonNode;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.cost.output.Rows;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.io.SmallFiles;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.time.Window;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.stream.Stream;

/** A, U and E of a later window, beside what advice promised for them. Immutable. */
public final class FollowUp implements JsonResult {
    /** How much of the promised change was achieved. */
    public enum Verdict {
        /** Nine tenths or more. */
        KEPT,
        /** Over a tenth. */
        PARTLY,
        /** A tenth or less, or it moved the other way. */
        MISSED,
        /** The advice promised a change of under 0.1 percentage points. */
        NO_PROMISE,
        /** The figure is not known for one of the windows. */
        UNKNOWN
    }

    private static final int MAX_MEBIBYTES = 16;
    private static final double MIN_PROMISED_CHANGE = 0.001;
    private static final double MIN_SHARE_KEPT = 0.9;

    private final Window advised;
    private final Window window;
    private final Ratios before;
    private final Ratios promised;
    private final Ratios now;

    private FollowUp(Window advised, Window window, Ratios before, Ratios promised, Ratios now) {
        this.advised = advised;
        this.window = window;
        this.before = before;
        this.promised = promised;
        this.now = now;
    }

    static FollowUp read(Path file, Window window, Ratios now) {
        byte[] bytes = SmallFiles.read(file, MAX_MEBIBYTES);
        try {
            JsonNode tree = Json.readJson(bytes);
            if (tree.path("adviceFormat").asInt() != Advice.FORMAT) {
                throw new BadInputException(
                        tree.has("adviceFormat") ? "a later gpuaas wrote it" : "it has no adviceFormat");
            }
            Window advised = Window.parse(
                            tree.path("from").asText(), tree.path("to").asText())
                    .withZone(window.zone());
            if (advised.end().isAfter(window.start())) {
                throw new BadInputException("it is for " + advised + ", which is not before " + window);
            }
            return new FollowUp(advised, window, ratios(tree, "before"), ratios(tree, "promised"), now);
        } catch (IOException | BadInputException e) {
            throw new BadInputException(
                    file + " cannot be followed up: "
                            + (e instanceof IOException ? "it is not valid JSON" : e.getMessage())
                            + ". Give the advice for an earlier window, as JSON (Advice.toJson).",
                    e);
        }
    }

    private static Ratios ratios(JsonNode tree, String name) {
        return Ratios.of(Ratios.NAMES.stream()
                .map(figure -> {
                    JsonNode value = tree.path(name).path(figure);
                    if (!value.isNull() && !(value.isNumber() && value.asDouble() >= 0 && value.asDouble() <= 1)) {
                        throw new BadInputException(name + "." + figure + " is neither null nor a number from 0 to 1");
                    }
                    return value.isNull() ? OptionalDouble.empty() : OptionalDouble.of(value.asDouble());
                })
                .toList());
    }

    /** The window for which the advice was given. */
    public Window advised() {
        return advised;
    }

    /** A, U and E in the window for which the advice was given. */
    public Ratios before() {
        return before;
    }

    /** What the advice expected once its changes were made. */
    public Ratios promised() {
        return promised;
    }

    /** A, U and E in the later window. */
    public Ratios now() {
        return now;
    }

    /** Whether A moved as promised. */
    public Verdict allocationVerdict() {
        return verdictOn(Ratios::allocation);
    }

    /** Whether U moved as promised. */
    public Verdict utilizationVerdict() {
        return verdictOn(Ratios::utilization);
    }

    /** Whether E moved as promised. */
    public Verdict effectiveVerdict() {
        return verdictOn(Ratios::effective);
    }

    private Verdict verdictOn(Function<Ratios, OptionalDouble> figure) {
        double start = figure.apply(before).orElse(Double.NaN);
        double move = figure.apply(promised).orElse(Double.NaN) - start;
        double made = (figure.apply(now).orElse(Double.NaN) - start) / move;
        if (Math.abs(move) < MIN_PROMISED_CHANGE) {
            return Verdict.NO_PROMISE;
        }
        if (Double.isNaN(made)) {
            return Verdict.UNKNOWN;
        }
        return made >= MIN_SHARE_KEPT ? Verdict.KEPT : made > 1 - MIN_SHARE_KEPT ? Verdict.PARTLY : Verdict.MISSED;
    }

    /** The verdicts on A, U and E, as printed. */
    List<String> verdicts() {
        return Stream.of(allocationVerdict(), utilizationVerdict(), effectiveVerdict())
                .map(it -> it.name().toLowerCase(Locale.ROOT).replace('_', ' '))
                .toList();
    }

    private Rows rows() {
        Rows rows = new Rows(List.of(), "figure", "verdict", "before", "promised", "now");
        List<String> verdicts = verdicts();
        for (int i = 0; i < verdicts.size(); i++) {
            rows.add(
                    Map.of(),
                    Ratios.NAMES.get(i),
                    verdicts.get(i),
                    before.all().get(i),
                    promised.all().get(i),
                    now.all().get(i));
        }
        return rows;
    }

    /** Returns A, U and E, each with whether its promise was kept, aligned for a terminal. */
    public String toTable() {
        return window + ", against the advice for " + advised + "\n\n" + rows().table();
    }

    /** Returns the same figures as JSON. */
    @Override
    public String toJson() {
        return Json.print(rows().putIn(
                        Json.object()
                                .put("from", window.start().toString())
                                .put("to", window.end().toString()),
                        "figures"));
    }

    /** Returns a row for each of A, U and E. */
    public String toCsv() {
        return rows().csv(Optional.empty());
    }

    @Override
    public String toString() {
        return toTable();
    }
}
