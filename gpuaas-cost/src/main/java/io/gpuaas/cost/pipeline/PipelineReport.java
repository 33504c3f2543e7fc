package io.gpuaas.cost.pipeline;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuaas.cost.file.Rows;
import io.gpuaas.cost.file.Sums;
import io.gpuaas.cost.file.Trees;
import io.gpuaas.cost.file.Typed;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.internal.Texts;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Stream;

/** Which stage limits a pipeline, whether more GPUs would help, and the pools that its target needs. */
public final class PipelineReport {
    /** Whether more GPUs, with nothing else changed, would raise the most that the pipeline can serve. */
    public enum MoreGpus {
        /** The GPUs are the limit. */
        WOULD_HELP,
        /** Something else is. */
        WOULD_NOT_HELP,
        /** The data does not tell. A finding says what would. */
        UNKNOWN
    }

    private final Pipeline pipeline;
    private final Evidence evidence;
    private final Pools pools;

    PipelineReport(Pipeline pipeline, Evidence evidence) {
        this.pipeline = pipeline;
        this.evidence = evidence;
        this.pools = new Pools(pipeline, evidence);
    }

    /** The stage that limits throughput. Empty if the data cannot name one. */
    public Optional<Stage> limit() {
        return evidence.verdict().limit();
    }

    /** It may be known where the limit is not. */
    public MoreGpus moreGpus() {
        return evidence.verdict().moreGpus();
    }

    /** What the verdict rests on, in a sentence or two. */
    public String reason() {
        return evidence.verdict().reason();
    }

    /** The most requests a second: the least stated capacity or, from metrics and traces, what was served while the limit was always full. */
    public Optional<BigDecimal> throughput() {
        return capacity().map(Pace::value);
    }

    private Optional<Pace> capacity() {
        return evidence.basis().equals(StatedRates.BASIS)
                ? StatedRates.throughput(pipeline.stages())
                : pipeline.served().filter(it -> evidence.isLimitAlwaysFull());
    }

    /**
     * The replicas of a stage that the target needs, with the headroom. Empty with no target, or no rate for the stage.
     *
     * @throws BadInputException if the pipeline has no such stage
     */
    public Optional<Long> replicas(String stage) {
        return pools.of(pipeline.stages().stream()
                        .filter(it -> it.name().equals(stage))
                        .findFirst()
                        .orElseThrow(() -> new BadInputException("There is no stage '" + Texts.excerpt(stage)
                                + "', only " + Stage.names(pipeline.stages()))))
                .replicas();
    }

    /** The CPU pool for the target. Empty unless every CPU stage could be sized. */
    public Optional<BigDecimal> cores() {
        return pools.cores();
    }

    /** The GPU pool for the target. Empty unless every GPU stage could be sized. */
    public Optional<BigDecimal> cards() {
        return pools.cards();
    }

    /** The doubts about the verdict and the sizes, each with what would settle it. */
    public List<Finding> findings() {
        return Stream.of(evidence.verdict().doubt().stream().toList(), evidence.findings(), pools.findings())
                .flatMap(List::stream)
                .toList();
    }

    /** The stated latencies and the hops, with no waiting. */
    private Optional<Duration> latency() {
        return pipeline.stages().stream()
                .map(Stage::latency)
                .reduce(pools.hops(), (sum, more) -> sum.flatMap(it -> more.map(it::plus)));
    }

    private List<String> columns() {
        return Stream.of(
                        List.of("kind", "replicas"),
                        evidence.columns(),
                        List.of("neededReplicas", "neededCores", "neededCards", "sizedBy"))
                .flatMap(List::stream)
                .toList();
    }

    private List<Object> cells(Stage stage) {
        Pools.Size size = pools.of(stage);
        List<Object> cells = new ArrayList<>(List.of(Typed.nameOf(stage.kind()), stage.replicas()));
        cells.addAll(Objects.requireNonNull(evidence.readings().get(stage)));
        cells.addAll(List.of(size.replicas(), size.cores(), size.cards(), size.basis()));
        return cells;
    }

    private Rows rows(List<String> columns, Function<Stage, List<Object>> cells) {
        Rows rows = new Rows(List.of("stage"), columns.toArray(String[]::new));
        pipeline.stages()
                .forEach(stage -> rows.add(
                        Map.of("stage", stage.name()), cells.apply(stage).toArray()));
        return rows;
    }

    /** A row for each stage, and the verdict and the pools below. */
    public String toTable() {
        // With no target the sizes are all unknown, and only take room.
        int shown = pipeline.target().isPresent()
                ? columns().size()
                : 2 + evidence.columns().size();
        StringJoiner text = new StringJoiner("\n", "", "\n");
        text.add(rows(columns().subList(0, shown), stage -> cells(stage).subList(0, shown))
                .table());
        text.add(toString()).add(reason());
        latency().ifPresent(it -> text.add("A request that never waits takes " + millis(it) + "."));
        pipeline.target().ifPresent(target -> {
            text.add("For " + target + " with " + Texts.percent(OptionalDouble.of(pipeline.headroom()))
                    + " headroom: CPU cores " + shown(cores()) + ", GPU cards " + shown(cards()) + ".");
            pools.unsplitCards()
                    .ifPresent(cards -> text.add(
                            "With a replica of every stage in each pod: GPU cards " + Texts.grouped(cards) + "."));
            pools.hops()
                    .filter(it -> !it.isZero())
                    .ifPresent(it -> text.add("Hops between the pools add " + millis(it) + " to a request."));
        });
        return text.toString();
    }

    private static String shown(Optional<BigDecimal> number) {
        return number.map(Texts::grouped).orElse("unknown");
    }

    private static String millis(Duration duration) {
        return Texts.grouped(Texts.trimmed(Pace.seconds(duration).movePointRight(3))) + " ms";
    }

    /** One object, in which unknown is {@code null}. */
    public String toJson() {
        ObjectNode tree = Trees.object()
                .put("basis", evidence.basis())
                .put("limit", limit().map(Stage::name).orElse(null))
                .put("moreGpus", Typed.nameOf(moreGpus()))
                .put("reason", reason())
                .put("throughput", throughput().orElse(null))
                .put(
                        "latencySeconds",
                        latency().map(Pace::seconds).map(Texts::trimmed).orElse(null))
                .put(
                        "hopSeconds",
                        pools.hops().map(Pace::seconds).map(Texts::trimmed).orElse(null))
                .put("target", pipeline.target().map(Pace::value).orElse(null))
                .put("headroom", Sums.plain(pipeline.headroom()))
                .put("cores", cores().orElse(null))
                .put("cards", cards().orElse(null))
                .put("unsplitCards", pools.unsplitCards().orElse(null));
        return Trees.json(Trees.withFindings(rows(columns(), this::cells).putIn(tree, "stages"), findings()));
    }

    /** A row for each stage. The verdict is in every row. */
    public String toCsv() {
        List<Object> verdict = List.of(limit().map(Stage::name), Typed.nameOf(moreGpus()));
        return rows(
                        Stream.concat(columns().stream(), Stream.of("limit", "moreGpus"))
                                .toList(),
                        stage -> Stream.concat(cells(stage).stream(), verdict.stream())
                                .toList())
                .csv(Optional.empty());
    }

    @Override
    public String toString() {
        return "Limit: " + limit().map(Stage::toString).orElse("unknown")
                + capacity().map(it -> ", at " + it).orElse("") + ". "
                + switch (moreGpus()) {
                    case WOULD_HELP -> "More GPUs would help.";
                    case WOULD_NOT_HELP -> "More GPUs would not help.";
                    case UNKNOWN -> "Whether more GPUs would help is unknown.";
                };
    }
}
