package io.gpuaas.cost.pipeline;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.allocation.topology.HostFit;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.output.Rows;
import io.gpuaas.model.document.Choices;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.value.Lists;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Which stage limits a pipeline, whether more GPUs would help, and the pools that its target needs. */
public final class PipelineReport implements JsonResult {
    /** Whether more GPUs, with nothing else changed, would raise the most that the pipeline can serve. */
    public enum MoreGpus {
        /** The GPUs are the limit. */
        WOULD_HELP,
        /** Something other than the GPUs is the limit. */
        WOULD_NOT_HELP,
        /** The data does not tell. A finding says what would. */
        UNKNOWN
    }

    private final Pipeline pipeline;
    private final StageEvidence evidence;
    private final PoolSizing pools;

    PipelineReport(Pipeline pipeline, StageEvidence evidence) {
        this.pipeline = pipeline;
        this.evidence = RateAnalysis.crossCheck(pipeline, evidence);
        this.pools = new PoolSizing(pipeline, this.evidence);
    }

    /** The stage that limits throughput. Empty if the data cannot name one. */
    public Optional<Stage> limit() {
        return evidence.verdict().limit();
    }

    /** Whether more GPUs would help. This may be known even if the limiting stage is not. */
    public MoreGpus moreGpus() {
        return evidence.verdict().moreGpus();
    }

    /** What the verdict rests on, in a sentence or two. */
    public String reason() {
        return evidence.verdict().reason();
    }

    /**
     * The maximum requests a second: the lowest stated capacity or, from metrics and traces, the served rate if the
     * limiting stage was always full.
     */
    public Optional<BigDecimal> throughput() {
        return capacity().map(Throughput::value);
    }

    private Optional<Throughput> capacity() {
        return evidence.basis().equals(RateAnalysis.BASIS)
                ? RateAnalysis.throughput(pipeline.stages())
                : pipeline.served().filter(it -> evidence.isLimitAlwaysFull());
    }

    /** A line for each stage, in the pipeline's order. */
    public List<StageLine> lines() {
        return evidence.readings().stream().map(pools::sized).toList();
    }

    /** The CPU pool for the target. Empty unless every CPU stage could be sized. */
    public Optional<BigDecimal> cores() {
        return pools.cores();
    }

    /** The GPU pool for the target. Empty unless every GPU stage could be sized. */
    public Optional<BigDecimal> cards() {
        return pools.cards();
    }

    /** The cards for the target if each pod held a replica of every stage. Empty unless all their replicas could be sized. */
    public Optional<BigDecimal> unsplitCards() {
        return pools.unsplitCards();
    }

    /** Findings on the verdict and the sizes, each with advice on how to resolve it. */
    public List<Finding> findings() {
        return Lists.concat(
                evidence.verdict().findings(),
                evidence.findings(),
                pools.findings(),
                new HostAdvice(pipeline).findings());
    }

    /** How a replica of each GPU stage lies on the host, by the stage's name, and then "every stage in one pod". Empty with no host. */
    public Map<String, HostFit> hostFits() {
        return Collections.unmodifiableMap(new HostAdvice(pipeline).fits());
    }

    /** The stated latencies and the hops, with no waiting. Empty unless all are stated. */
    public Optional<Duration> latency() {
        return pipeline.stages().stream()
                .map(Stage::latency)
                .reduce(pools.hops(), (sum, more) -> sum.flatMap(it -> more.map(it::plus)));
    }

    private Rows rows(List<Column> more) {
        List<Column> columns = Lists.concat(Column.GIVEN, evidence.columns(), more);
        Rows rows =
                new Rows(List.of("stage"), columns.stream().map(Column::name).toArray(String[]::new));
        lines().forEach(line -> rows.add(
                Map.of("stage", line.stage().name()),
                columns.stream().map(it -> it.cell().apply(line)).toArray()));
        return rows;
    }

    /** A row for each stage, and the verdict and the pools below. */
    public String toTable() {
        StringJoiner text = new StringJoiner("\n", "", "\n");
        // With no target all sizes are unknown, so omit their columns.
        text.add(rows(pipeline.target().isPresent() ? Column.SIZES : List.of()).table());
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
        hostFits().forEach((name, fit) -> text.add(SafeText.printable("For " + name + ": " + fit)));
        return text.toString();
    }

    private static String shown(Optional<BigDecimal> number) {
        return number.map(Texts::grouped).orElse("unknown");
    }

    private static @Nullable BigDecimal seconds(Optional<Duration> time) {
        return time.map(Throughput::seconds).map(Texts::trimmed).orElse(null);
    }

    private static String millis(Duration duration) {
        return Texts.grouped(Column.millis(duration)) + " ms";
    }

    /** One object, in which unknown is {@code null}. */
    @Override
    public String toJson() {
        ObjectNode tree = Json.object()
                .put("basis", evidence.basis())
                .put("limit", limit().map(Stage::name).orElse(null))
                .put("moreGpus", Choices.nameOf(moreGpus()))
                .put("reason", reason())
                .put("throughput", throughput().orElse(null))
                .put("latencySeconds", seconds(latency()))
                .put("hopSeconds", seconds(pools.hops()))
                .put("target", pipeline.target().map(Throughput::value).orElse(null))
                .put("headroom", Sums.plain(pipeline.headroom()))
                .put("cores", cores().orElse(null))
                .put("cards", cards().orElse(null))
                .put("unsplitCards", pools.unsplitCards().orElse(null));
        hostFits()
                .forEach((name, fit) -> tree.withArrayProperty("host")
                        .addObject()
                        .put("pod", name)
                        .put("gpus", fit.gpus())
                        .put("cpus", fit.cpus())
                        .put("fitsOneNumaNode", fit.fitsOneNumaNode().orElse(null))
                        .put("admitted", fit.isAdmitted().orElse(null))
                        .put("sharesNvLink", fit.sharesNvLink().orElse(null)));
        return Json.print(Json.withFindings(rows(Column.SIZES).putIn(tree, "stages"), findings()));
    }

    /** A row for each stage. The verdict is in every row. */
    public String toCsv() {
        List<Column> verdict = List.of(
                new Column("limit", it -> limit().map(Stage::name)),
                new Column("moreGpus", it -> Optional.of(Choices.nameOf(moreGpus()))));
        return rows(Lists.concat(Column.SIZES, verdict)).csv(Optional.empty());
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
