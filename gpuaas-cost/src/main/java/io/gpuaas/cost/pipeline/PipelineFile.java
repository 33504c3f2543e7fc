package io.gpuaas.cost.pipeline;

import io.gpuaas.allocation.topology.HostLayout;
import io.gpuaas.cost.document.Typed;
import io.gpuaas.model.document.Choices;
import io.gpuaas.model.document.Fields;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.text.Texts;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a pipeline from YAML or JSON. */
final class PipelineFile {
    private static final List<String> STAGE_KEYS = List.of(
            "name",
            "kind",
            "replicas",
            "rate",
            "latency",
            "concurrency",
            "cores",
            "cards",
            "namespace",
            "pods",
            "container",
            "spans",
            "service");
    private static final Pattern TIME = Pattern.compile("(?i)(.*?)\\h*(us|ms|s)");
    private static final Pattern MILLICORES = Pattern.compile("(\\d+)m");

    private PipelineFile() {}

    static Pipeline read(Path file) {
        Fields top = Fields.read(file, "a pipeline", List.of("stages", "namespace", "hop", "host", "topologyPolicy"));
        top.limit(Pipeline.MAX_STAGES, "stages");
        Optional<String> namespace = top.optional("namespace", String::strip);
        Optional<Duration> hop = top.optional("hop", PipelineFile::time);
        List<Stage> stages = top.list("stages", STAGE_KEYS, fields -> stage(fields, namespace));
        Path[] layouts =
                top.values("host", it -> file.resolveSibling(it.strip())).toArray(Path[]::new);
        Optional<HostLayout.Policy> policy = top.optional("topologyPolicy", Choices.parser(HostLayout.Policy.class));
        if (layouts.length == 0) {
            top.forbid("it needs a host", "topologyPolicy");
        }
        return top.finish(() -> {
            Pipeline pipeline = with(Pipeline.of(stages.toArray(Stage[]::new)), hop, Pipeline::withHop);
            return layouts.length == 0
                    ? pipeline
                    : pipeline.withHost(with(HostLayout.read(layouts), policy, HostLayout::withPolicy));
        });
    }

    private static Optional<Stage> stage(Fields fields, Optional<String> defaultNamespace) {
        Optional<String> name = fields.required("name", "preprocess", String::strip);
        Optional<Stage.Kind> kind = fields.required("kind", "cpu", Choices.parser(Stage.Kind.class));
        Optional<Integer> replicas = fields.optional("replicas", Typed::count);
        Optional<Double> rate = fields.optional("rate", Typed::number);
        Optional<Duration> latency = fields.optional("latency", PipelineFile::time);
        Optional<Integer> concurrency = fields.optional("concurrency", Typed::count);
        Optional<Double> cores = fields.optional("cores", PipelineFile::cores);
        Optional<Double> cards = fields.optional("cards", Typed::number);
        Optional<String> namespace = fields.optional("namespace", String::strip).or(() -> defaultNamespace);
        Optional<String> pods = fields.optional("pods", String::strip);
        Optional<String> container = fields.optional("container", String::strip);
        Optional<String> service = fields.optional("service", String::strip);
        String[] spans = fields.values("spans", String::strip).toArray(String[]::new);
        fields.requireFilled("spans", "container", "service");
        if (fields.has("rate")) {
            fields.forbid("it gives a second rate; keep rate, or latency with concurrency", "concurrency");
        } else if (!fields.has("latency")) {
            fields.forbid("it needs a latency", "concurrency");
        }
        if (namespace.isEmpty()) {
            fields.forbid("they need a namespace, here or at the top of the file", "pods");
        }
        return fields.build(() -> {
            Stage stage = Stage.of(name.orElseThrow(), kind.orElseThrow()).withSpans(spans);
            stage = with(stage, replicas, Stage::withReplicas);
            stage = with(stage, rate, Stage::withRate);
            stage = with(stage, latency, Stage::withLatency);
            stage = with(stage, concurrency, Stage::withConcurrency);
            stage = with(stage, cores, Stage::withCores);
            stage = with(stage, cards, Stage::withCards);
            stage = with(stage, pods, (it, regex) -> it.withPods(namespace.orElseThrow(), regex));
            stage = with(stage, container, Stage::withContainer);
            return with(stage, service, Stage::withService);
        });
    }

    private static <T, V> T with(T whole, Optional<V> value, BiFunction<T, V, T> setter) {
        return value.map(it -> setter.apply(whole, it)).orElse(whole);
    }

    /** Kubernetes writes half a core as 500m. */
    private static double cores(String text) {
        Matcher millis = MILLICORES.matcher(text.strip());
        return millis.matches() ? Typed.number(millis.group(1)) / 1000 : Typed.number(text);
    }

    private static Duration time(String text) {
        Matcher parts = TIME.matcher(text.strip());
        if (!parts.matches()) {
            throw new BadInputException(
                    "'" + Texts.excerpt(text) + "' is no time with a unit; write it as 500us, 80ms or 1.5s");
        }
        double nanosInUnit = switch (parts.group(2).toLowerCase(Locale.ROOT)) {
            case "us" -> 1e3;
            case "ms" -> 1e6;
            default -> 1e9;
        };
        return Duration.ofNanos(Math.round(Typed.number(parts.group(1)) * nanosInUnit));
    }
}
