package io.gpuaas.cost.pipeline;

import io.gpuaas.cost.amount.Require;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.pipeline.metrics.StagePods;
import io.gpuaas.cost.pipeline.traces.StageSpans;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.text.Texts;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.immutables.value.Value;

/**
 * One step of a pipeline. Set whatever is known: no default is assumed for the rest.
 *
 * <pre>{@code
 * Stage.cpu("decode").withReplicas(4).withRate(30).withCores(2);
 * Stage.gpu("model").withReplicas(2).withLatency(Duration.ofMillis(80)).withConcurrency(8).withCards(1);
 * }</pre>
 */
@Value.Immutable
public abstract class Stage {
    private static final String ONE_RATE = "a rate and a concurrency would give two rates; keep one";

    Stage() {}

    enum Kind {
        CPU,
        TRANSFER,
        GPU
    }

    /** A stage of the CPU pool, such as a gateway, preprocessing or postprocessing. */
    public static Stage cpu(String name) {
        return of(name, Kind.CPU);
    }

    /** A link or a copy, which is in neither pool. */
    public static Stage transfer(String name) {
        return of(name, Kind.TRANSFER);
    }

    /** A stage of the GPU pool. */
    public static Stage gpu(String name) {
        return of(name, Kind.GPU);
    }

    static Stage of(String name, Kind kind) {
        return ImmutableStage.builder()
                .name(Require.text("A stage's name", name))
                .kind(kind)
                .build();
    }

    /** The stage's name in results. */
    public abstract String name();

    abstract Kind kind();

    abstract Optional<Integer> replicas();

    abstract Optional<Throughput> rate();

    abstract Optional<Integer> concurrency();

    abstract Optional<Duration> latency();

    abstract Optional<BigDecimal> cores();

    abstract Optional<BigDecimal> cards();

    abstract Optional<String> namespace();

    abstract Optional<LabelMatcher> pods();

    abstract Optional<String> container();

    abstract List<String> spans();

    abstract Optional<String> service();

    /** Says how many replicas run now. */
    public Stage withReplicas(int replicas) {
        Require.within("The replicas", replicas, 1, 1e6);
        return copy().replicas(replicas).build();
    }

    /**
     * Says how many of the pipeline's requests one replica finishes in a second, at full load.
     *
     * @throws BadInputException if the stage has a concurrency, which gives another rate
     */
    public Stage withRate(double perSecond) {
        require(concurrency().isEmpty(), ONE_RATE);
        return copy().rate(Throughput.perSecond("The rate", perSecond)).build();
    }

    /** Says how long a request takes when it does not wait. By itself that gives no rate. */
    public Stage withLatency(Duration latency) {
        Require.within("The latency in seconds", Throughput.seconds(latency).doubleValue(), 1e-6, 86_400);
        return copy().latency(latency).build();
    }

    /**
     * Says how many requests a replica works on at once. It needs a latency, and then gives the rate by Little's law.
     *
     * @throws BadInputException if the stage has a rate
     */
    public Stage withConcurrency(int concurrency) {
        require(rate().isEmpty(), ONE_RATE);
        Require.within("The concurrency", concurrency, 1, 1e6);
        return copy().concurrency(concurrency).build();
    }

    /** Says how many cores a replica of a CPU stage has. */
    public Stage withCores(double cores) {
        require(kind() == Kind.CPU, "only a CPU stage has cores in the CPU pool");
        return copy().cores(Sums.plain(Require.within("The cores", cores, 0.001, 1e4)))
                .build();
    }

    /** Says how many cards a replica of a GPU stage has. It may be a fraction. */
    public Stage withCards(double cards) {
        require(kind() == Kind.GPU, "only a GPU stage has cards");
        return copy().cards(Sums.plain(Require.within("The cards", cards, 0.001, 1e4)))
                .build();
    }

    /** Names the stage's pods for cAdvisor and DCGM. The expression is in RE2 syntax, and must match a whole name. */
    public Stage withPods(String namespace, String regex) {
        return copy().namespace(Require.text("The namespace", namespace))
                .pods(LabelMatcher.of("pod", LabelMatcher.Operator.MATCHES, Require.text("The pods", regex)))
                .build();
    }

    /** Narrows the pods' CPU to one container, where stages share a pod. Name the pods first. */
    public Stage withContainer(String container) {
        require(pods().isPresent(), "a container needs pods");
        return copy().container(Require.text("The container", container)).build();
    }

    /** Gives the exact names of the stage's spans. */
    public Stage withSpans(String... names) {
        return copy().spans(Stream.of(names)
                        .map(it -> Require.text("A span's name", it))
                        .toList())
                .build();
    }

    /** Narrows the spans to one {@code service.name}. If no span is named, all of the service's are the stage's. */
    public Stage withService(String service) {
        return copy().service(Require.text("The service", service)).build();
    }

    boolean isGpu() {
        return kind() == Kind.GPU;
    }

    StageSpans spanSelector() {
        return new StageSpans(name(), spans(), service());
    }

    StagePods podSelector() {
        return new StagePods(name(), isGpu(), cores().map(BigDecimal::doubleValue), namespace(), pods(), container());
    }

    /** The stated throughput of one replica. */
    Optional<Throughput> replicaRate() {
        return rate().or(() -> concurrency()
                .flatMap(atOnce ->
                        latency().map(it -> new Throughput(BigDecimal.valueOf(atOnce), Throughput.seconds(it)))));
    }

    /** Checks what can be checked only after all settings are made, since they may come in any order. */
    void requireComplete() {
        require(concurrency().isEmpty() || latency().isPresent(), "a concurrency needs a latency");
    }

    /** The stated throughput of all replicas together. */
    Optional<Throughput> capacity() {
        return replicaRate()
                .flatMap(replicaRate -> replicas().map(BigDecimal::valueOf).map(replicaRate::times));
    }

    private void require(boolean holds, String rule) {
        if (!holds) {
            throw new BadInputException("In the stage " + this + ", " + rule);
        }
    }

    private ImmutableStage.Builder copy() {
        return ImmutableStage.builder().from(this);
    }

    @Override
    public String toString() {
        return Texts.excerpt(name());
    }
}
