package io.gpuaas.cost.pipeline;

import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.pipeline.StageLine.SizedBy;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.text.Texts;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Sizes each stage by itself for the target, and adds the stages up to a CPU pool and a GPU pool. */
final class PoolSizing {
    /** Not rounded, so that sevenths of a card add up to a whole one. */
    private record Size(
            Optional<SizedBy> basis, Optional<Long> replicas, Optional<BigDecimal> cores, Optional<BigDecimal> cards) {
        static final Size UNKNOWN = new Size(Optional.empty(), Optional.empty(), Optional.empty(), Optional.empty());
    }

    private final Pipeline pipeline;
    private final StageEvidence evidence;
    private final Map<Stage, Size> sizes = new HashMap<>();
    private final List<Finding> findings = new ArrayList<>();

    PoolSizing(Pipeline pipeline, StageEvidence evidence) {
        this.pipeline = pipeline;
        this.evidence = evidence;
        pipeline.target().ifPresent(target -> {
            Throughput demand = target.times(Sums.plain(pipeline.headroom()).add(BigDecimal.ONE));
            pipeline.stages().forEach(stage -> sizes.put(stage, size(stage, demand)));
            noteUnsized();
        });
    }

    private Size size(Stage stage, Throughput demand) {
        Optional<Throughput> measured = measuredRate(stage);
        if (measured.isPresent()) {
            stage.replicaRate()
                    .filter(it -> !it.isNear(measured.get()))
                    .ifPresent(stated -> findings.add(Finding.of(
                            Finding.Code.SIZE_UNCERTAIN,
                            "A full replica of " + stage + " served " + measured.get() + ", and is said to serve "
                                    + stated + ". It is sized by the first.",
                            "Check its replicas and the served rate, and then correct its rate.")));
            return replicas(SizedBy.SATURATION, stage, measured.get().neededFor(demand));
        }
        return stage.replicaRate()
                .map(replicaRate -> replicas(SizedBy.STATED, stage, replicaRate.neededFor(demand)))
                .orElseGet(() -> byUsage(stage, demand));
    }

    private Optional<Throughput> measuredRate(Stage stage) {
        return pipeline.served()
                .filter(it -> evidence.isLimitAlwaysFull()
                        && !evidence.miscounted().contains(stage)
                        && evidence.verdict().limit().equals(Optional.of(stage)))
                .flatMap(served -> stage.replicas().map(BigDecimal::valueOf).map(served::over));
    }

    /** CPU time grows in proportion to requests. GPU activity does not, because of batching. */
    private Size byUsage(Stage stage, Throughput demand) {
        BigDecimal used = Throughput.figure(evidence.usedCores().getOrDefault(stage, 0.0));
        if (stage.kind() != Stage.Kind.CPU
                || used.signum() <= 0
                || evidence.miscounted().contains(stage)
                || pipeline.served().isEmpty()) {
            return Size.UNKNOWN;
        }
        Throughput perCore = pipeline.served().get().over(used);
        if (stage.cores().isPresent()) {
            return replicas(
                    SizedBy.USAGE, stage, perCore.times(stage.cores().get()).neededFor(demand));
        }
        BigDecimal cores = BigDecimal.valueOf(perCore.neededFor(demand));
        return new Size(Optional.of(SizedBy.USAGE), Optional.empty(), Optional.of(cores), Optional.empty());
    }

    private static Size replicas(SizedBy basis, Stage stage, long replicas) {
        UnaryOperator<BigDecimal> all = each -> each.multiply(BigDecimal.valueOf(replicas));
        return new Size(
                Optional.of(basis),
                Optional.of(replicas),
                stage.cores().map(all),
                stage.cards().map(all));
    }

    private void noteUnsized() {
        List<Stage> unsized = pipeline.stages().stream()
                .filter(it -> it.kind() != Stage.Kind.TRANSFER
                        && of(it).cores().isEmpty()
                        && of(it).cards().isEmpty())
                .toList();
        if (!unsized.isEmpty()) {
            findings.add(
                    Finding.of(
                            Finding.Code.SIZE_UNCERTAIN,
                            "The cores or cards that the target needs are not known for " + Texts.some(unsized) + ".",
                            "Give each its rate, and its cores or cards. With the served rate, a stage that is always full needs only its replicas in place of a rate."));
        }
    }

    StageLine sized(StageLine readings) {
        Size size = of(readings.stage());
        return ImmutableStageLine.builder()
                .from(readings)
                .neededReplicas(size.replicas())
                .neededCores(size.cores().map(Throughput::figure))
                .neededCards(size.cards().map(Throughput::figure))
                .sizedBy(size.basis())
                .build();
    }

    private Size of(Stage stage) {
        return sizes.getOrDefault(stage, Size.UNKNOWN);
    }

    Optional<BigDecimal> cores() {
        return sum(Stage.Kind.CPU, Size::cores);
    }

    Optional<BigDecimal> cards() {
        return sum(Stage.Kind.GPU, Size::cards);
    }

    /** Empty if any stage is unsized, since a partial sum would be mistaken for the whole pool. */
    private Optional<BigDecimal> sum(Stage.Kind kind, Function<Size, Optional<BigDecimal>> part) {
        return pipeline.stages().stream()
                .filter(it -> it.kind() == kind)
                .map(it -> part.apply(of(it)))
                .reduce(
                        pipeline.target().map(it -> BigDecimal.ZERO),
                        (sum, more) -> sum.flatMap(it -> more.map(it::add)))
                .map(Throughput::figure);
    }

    /** The cards needed if each pod ran one replica of every CPU and GPU stage, so that all scale with the slowest. */
    Optional<BigDecimal> unsplitCards() {
        List<Stage> inPods = pipeline.stages().stream()
                .filter(it -> it.kind() != Stage.Kind.TRANSFER)
                .toList();
        if (cards().isEmpty()
                || inPods.stream().anyMatch(it -> of(it).replicas().isEmpty())) {
            return Optional.empty();
        }
        long pods = inPods.stream()
                .mapToLong(it -> of(it).replicas().orElseThrow())
                .max()
                .orElseThrow();
        return inPods.stream()
                .flatMap(it -> it.cards().stream())
                .reduce(BigDecimal::add)
                .map(each -> Throughput.figure(each.multiply(BigDecimal.valueOf(pods))));
    }

    /** The latency that separate pools add to a request. A crossing with a transfer stage needs no extra hop. */
    Optional<Duration> hops() {
        List<Stage> stages = pipeline.stages();
        long crossings = IntStream.range(1, stages.size())
                .filter(i -> EnumSet.of(stages.get(i - 1).kind(), stages.get(i).kind())
                        .equals(EnumSet.of(Stage.Kind.CPU, Stage.Kind.GPU)))
                .count();
        return crossings == 0 ? Optional.of(Duration.ZERO) : pipeline.hop().map(hop -> hop.multipliedBy(crossings));
    }

    List<Finding> findings() {
        return findings;
    }
}
