package io.gpuaas.cli;

import io.gpuaas.cost.pipeline.Pipeline;
import io.gpuaas.cost.pipeline.PipelineReport;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.SafeText;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "pipeline",
        description = "Names the stage that limits a pipeline, says whether more GPUs would help, and sizes its pools.",
        customSynopsis = "gpuaas pipeline [FILE] [--traces FILE | --prometheus URL --from T --to T] [OPTIONS]",
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class PipelineCommand implements Runnable {
    @Spec
    CommandSpec spec;

    @Parameters(
            arity = "0..1",
            paramLabel = "FILE",
            description =
                    "The stages, in YAML or JSON. Default for traces: Envoy AI Gateway, the Endpoint Picker and vLLM.")
    @Nullable
    Path file;

    @Option(names = "--traces", paramLabel = "FILE", description = "Spans as OTLP JSON. May be repeated.")
    List<Path> traces = new ArrayList<>();

    @Option(names = "--target", paramLabel = "RATE", description = "Sizes the pools for so many requests a second.")
    @Nullable
    Double target;

    @Option(names = "--headroom", paramLabel = "SHARE", description = "What is added to the target. Default: 25%%.")
    @Nullable
    String headroom;

    @Option(
            names = "--served",
            paramLabel = "RATE",
            description = "The mean requests a second that were finished in the time of the metrics or traces.")
    @Nullable
    Double served;

    @Option(
            names = "--match",
            paramLabel = "MATCHER",
            description = "Reads only some series, as with cluster=prod. May be repeated.")
    List<String> matchers = new ArrayList<>();

    @Option(names = "--format", paramLabel = "FORMAT", description = Format.HELP)
    Format format = Format.TABLE;

    @Mixin
    WindowFlags window;

    @Mixin
    PrometheusFlags prometheus;

    @Mixin
    DialectFlags dialects;

    @Override
    public void run() {
        PipelineReport report = report(pipeline());
        format.print(spec, report::toTable, report::toJson, report::toCsv);
        Format.printFindings(spec, report.findings());
    }

    private Pipeline pipeline() {
        if (file == null && traces.isEmpty()) {
            throw new BadInputException("Give a file of stages, such as examples/pipeline.yaml, or --traces.");
        }
        if (headroom != null && target == null) {
            throw new BadInputException("--headroom needs --target.");
        }
        if (served != null && traces.isEmpty() && !prometheus.isGiven()) {
            throw new BadInputException(
                    "A served rate belongs to metrics or traces. To size from stated rates, give a target.");
        }
        if (file != null && !traces.isEmpty() && looksLikeTraces(file)) {
            throw new BadInputException(SafeText.printable(file.toString())
                    + " stands where the file of stages does. Put --traces before each file of spans.");
        }
        Pipeline pipeline = file == null ? Pipeline.llmServing() : Pipeline.read(file);
        pipeline = target == null ? pipeline : pipeline.withTarget(target);
        pipeline = headroom == null ? pipeline : pipeline.withHeadroom(Flags.share(headroom));
        return served == null ? pipeline : pipeline.withServed(served);
    }

    /** A file of stages may be JSON too, but is never JSON lines or compressed. */
    private static boolean looksLikeTraces(Path file) {
        return file.toString().matches("(?is).*\\.(jsonl|ndjson|gz)");
    }

    private PipelineReport report(Pipeline pipeline) {
        if (!prometheus.isGiven()) {
            if (window.month != null || window.from != null || window.to != null || !matchers.isEmpty()) {
                throw new BadInputException("A window and --match need --prometheus. Traces are read whole.");
            }
            return traces.isEmpty() ? pipeline.judgeRates() : pipeline.judgeTraces(traces);
        }
        if (!traces.isEmpty()) {
            throw new BadInputException("Give either --prometheus or --traces.");
        }
        return pipeline.judgeMetrics(
                prometheus.source(matchers.stream().map(LabelMatcher::parse).toList()),
                window.window(),
                dialects.get());
    }
}
