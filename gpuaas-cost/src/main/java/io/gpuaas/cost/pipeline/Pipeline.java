package io.gpuaas.cost.pipeline;

import io.gpuaas.allocation.topology.HostLayout;
import io.gpuaas.cost.amount.Require;
import io.gpuaas.cost.pipeline.metrics.PodMetrics;
import io.gpuaas.cost.pipeline.metrics.StageLoad;
import io.gpuaas.cost.pipeline.metrics.StagePods;
import io.gpuaas.cost.pipeline.traces.OtlpReader;
import io.gpuaas.cost.pipeline.traces.SpanNames;
import io.gpuaas.cost.pipeline.traces.StageSpans;
import io.gpuaas.cost.pipeline.traces.TracedRequests;
import io.gpuaas.cost.pipeline.traces.Traces;
import io.gpuaas.metrics.exporter.Dialects;
import io.gpuaas.metrics.series.SampleSource;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Window;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.immutables.value.Value;

/**
 * The stages that a request passes, in order. The slowest sets the throughput, and more GPUs help only if it is the GPU.
 *
 * <pre>{@code
 * Pipeline pipeline = Pipeline.read(Path.of("pipeline.yaml")).withTarget(300);
 * pipeline.judgeRates();
 * pipeline.judgeMetrics(prometheus, window);
 * pipeline.judgeTraces(List.of(Path.of("traces.jsonl")));
 * }</pre>
 */
@Value.Immutable
public abstract class Pipeline {
    static final int MAX_STAGES = 32;
    private static final double DEFAULT_HEADROOM = 0.25;

    Pipeline() {}

    /**
     * Takes up to 32 stages.
     *
     * @throws BadInputException if two share a name, none is on GPUs, or one has a concurrency and no latency
     */
    public static Pipeline of(Stage... stages) {
        Require.within("The number of stages", stages.length, 1, MAX_STAGES);
        Set<String> names = new HashSet<>();
        for (Stage stage : stages) {
            stage.requireComplete();
            if (!names.add(stage.name())) {
                throw new BadInputException("Two stages are named " + stage + "; give each its own name");
            }
        }
        if (Stream.of(stages).noneMatch(Stage::isGpu)) {
            throw new BadInputException("No stage is on GPUs; give one the kind gpu");
        }
        return ImmutablePipeline.builder()
                .addStages(stages)
                .headroom(DEFAULT_HEADROOM)
                .build();
    }

    /** Reads JSON if the name ends in {@code .json}, and otherwise YAML. It throws every fault of the file at once. */
    public static Pipeline read(Path file) {
        return PipelineFile.read(file);
    }

    /** The stages {@code gateway}, {@code picker} and {@code engine}, with the spans of Envoy AI Gateway, llm-d's Endpoint Picker and vLLM. */
    public static Pipeline llmServing() {
        return of(
                Stage.cpu("gateway").withSpans(SpanNames.GATEWAY.toArray(String[]::new)),
                Stage.cpu("picker").withSpans(SpanNames.PICKER.toArray(String[]::new)),
                Stage.gpu("engine").withSpans(SpanNames.ENGINE));
    }

    abstract List<Stage> stages();

    abstract Optional<Throughput> target();

    abstract double headroom();

    abstract Optional<Throughput> served();

    abstract Optional<Duration> hop();

    abstract Optional<HostLayout> host();

    /** Sets the layout of the GPU hosts, so that a report says whether the stages' cards and cores fit one NUMA node and share NVLink. */
    public Pipeline withHost(HostLayout host) {
        return copy().host(host).build();
    }

    /** Sizes the pools for so many requests a second. */
    public Pipeline withTarget(double perSecond) {
        return copy().target(Throughput.perSecond("The target", perSecond)).build();
    }

    /** Sets the fraction that is added to the target before sizing. The default is 0.25. */
    public Pipeline withHeadroom(double share) {
        return copy().headroom(Require.within("The headroom", share, 0, 10)).build();
    }

    /** Sets the mean requests a second that were completed in the measured time. Metrics and traces do not show that. */
    public Pipeline withServed(double perSecond) {
        return copy().served(Throughput.perSecond("The served rate", perSecond)).build();
    }

    /** Sets how long a request takes to cross between the CPU and GPU pools, where no transfer stage models that. */
    public Pipeline withHop(Duration hop) {
        Require.within("The hop in seconds", Throughput.seconds(hop).doubleValue(), 0, 3600);
        return copy().hop(hop).build();
    }

    /** Judges by the stages' stated rates and replicas. A served rate plays no part. */
    public PipelineReport judgeRates() {
        return new PipelineReport(this, RateAnalysis.judge(this));
    }

    /**
     * Judges by cAdvisor's CPU throttling and DCGM's activity of the stages' pods, over at most 7 days.
     *
     * @throws SourceException if the source fails, or has nothing on any of the pods
     */
    public PipelineReport judgeMetrics(SampleSource source, Window window) {
        return judgeMetrics(source, window, Dialects.standard());
    }

    /** The same with a site's own dialects. */
    public PipelineReport judgeMetrics(SampleSource source, Window window, Dialects dialects) {
        Map<StagePods, StageLoad> loads =
                PodMetrics.read(stages().stream().map(Stage::podSelector).toList(), source, window, dialects);
        return new PipelineReport(this, new MetricAnalysis(stages(), loads, window).evidence());
    }

    /**
     * Judges by where requests queue in files of OTLP JSON, which are gzipped if their names end in {@code .gz}.
     *
     * @throws BadInputException if a file is malformed or nested over 64 deep, or they hold over 2 GiB or a million spans
     */
    public PipelineReport judgeTraces(List<Path> files) {
        return judge(OtlpReader.read(spanSelectors(), files));
    }

    PipelineReport judge(Traces traces) {
        Optional<Double> servedRate = served().map(it -> it.value().doubleValue());
        return new PipelineReport(this, TraceAnalysis.judge(stages(), new TracedRequests(traces), servedRate));
    }

    List<StageSpans> spanSelectors() {
        return stages().stream().map(Stage::spanSelector).toList();
    }

    private ImmutablePipeline.Builder copy() {
        return ImmutablePipeline.builder().from(this);
    }

    @Override
    public String toString() {
        return "Pipeline of " + Texts.some(stages());
    }
}
