package io.gpuaas.cost.request;

import io.gpuaas.allocation.topology.TopologyRequest;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.document.Typed;
import io.gpuaas.model.document.Choices;
import io.gpuaas.model.document.Fields;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigProfile;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.stream.Collectors;
import org.immutables.value.Value;

/** A request for GPUs, as entered in the form. {@link Portal#decide} validates it. */
@Value.Immutable
public abstract class GpuRequest {
    private static final List<String> KEYS = List.of(
            "name",
            "team",
            "user",
            "kind",
            "gpus",
            "profile",
            "model",
            "pods",
            "topology",
            "cpus",
            "memoryGib",
            "image",
            "command",
            "env",
            "queue",
            "hours",
            "isolation",
            "servedModel",
            "minReplicas",
            "maxReplicas");

    GpuRequest() {}

    /** What is to run. */
    public enum Kind {
        /** Pods that run to their end, within a time limit. */
        JOB,
        /** A served model, whose replicas follow the load. */
        ENDPOINT
    }

    /** Begins a job of one pod with one GPU. The name, team, user and image must be set. */
    public static Builder builder() {
        return new Builder();
    }

    /** Builds a request. */
    public static final class Builder extends ImmutableGpuRequest.Builder {
        Builder() {}
    }

    /** Reads YAML or JSON of at most 2 MiB. */
    public static GpuRequest read(Path file) {
        return read(Fields.read(file, "a request", KEYS));
    }

    /** Reads the text of a YAML file, as {@link #read(Path)} does. */
    public static GpuRequest parse(String yaml) {
        return read(Fields.parse("request", yaml, "a request", KEYS));
    }

    private static GpuRequest read(Fields form) {
        Builder request = builder()
                .profile(form.optional("profile", MigProfile::of))
                .model(form.optional("model", CardModel::of))
                .topology(topologyOf(form))
                .cpus(form.optional("cpus", Typed::number).map(Sums::plain))
                .memoryGib(form.optional("memoryGib", Typed::number).map(Sums::plain))
                .command(form.exactTexts("command"))
                .env(form.exactPairs("env"))
                .queue(form.optional("queue", it -> it))
                .timeLimit(form.optional("hours", Typed::hours))
                .servedModel(form.optional("servedModel", it -> it));
        form.required("name", "fine-tune", it -> it).ifPresent(request::name);
        form.required("team", "search", it -> it).ifPresent(request::team);
        form.required("user", "ci-bot", it -> it).ifPresent(request::user);
        form.required("image", "registry.example.com/train:1.4", it -> it).ifPresent(request::image);
        form.optional("kind", Choices.parser(Kind.class)).ifPresent(request::kind);
        form.optional("isolation", Choices.parser(Isolation.class)).ifPresent(request::isolation);
        form.optional("gpus", Typed::count).ifPresent(request::gpus);
        form.optional("pods", Typed::count).ifPresent(request::pods);
        form.optional("minReplicas", Typed::count).ifPresent(request::minReplicas);
        form.optional("maxReplicas", Typed::count).ifPresent(request::maxReplicas);
        return form.finish(request::build);
    }

    /** It is one line, or a mapping as in Kueue's own objects. */
    private static Optional<TopologyRequest> topologyOf(Fields form) {
        if (!form.isMapping("topology")) {
            return form.optional("topology", TopologyRequest::parse);
        }
        String line = form.pairs("topology", String::strip).entrySet().stream()
                .map(Object::toString)
                .collect(Collectors.joining(" "));
        return form.build(() -> TopologyRequest.parse(line));
    }

    /** The name of the job or endpoint in Kubernetes, so it must be a DNS label. */
    public abstract String name();

    /** One of the catalog's teams. It gives the namespace, the queues and the budget. */
    public abstract String team();

    /** Who asks. It must come from the portal's login, and not from the form. */
    public abstract String user();

    /** The default is a job. */
    @Value.Default
    public Kind kind() {
        return Kind.JOB;
    }

    /** The cards for each pod or replica, or the MIG instances if there is a profile. */
    @Value.Default
    public int gpus() {
        return 1;
    }

    /** Present if it asks for MIG instances, and not for cards. */
    public abstract Optional<MigProfile> profile();

    /** The card model. If empty, any model will do. */
    public abstract Optional<CardModel> model();

    /** A job's pods, which start together. */
    @Value.Default
    public int pods() {
        return 1;
    }

    /** How close together a job's pods must or should be. A file has {@code required=LABEL} or {@code preferred=LABEL}. */
    public abstract Optional<TopologyRequest> topology();

    /** The CPUs for each pod or replica. */
    public abstract Optional<BigDecimal> cpus();

    /** The host's memory for each pod or replica, and not the card's. */
    public abstract Optional<BigDecimal> memoryGib();

    /** The container image, which the catalog must allow. */
    public abstract String image();

    /** A job's program and its arguments, or more arguments for an endpoint's server. No shell reads them. */
    public abstract List<String> command();

    /** The container's environment variables. A name that begins with {@code NVIDIA_} is refused. */
    @Value.NaturalOrder
    public abstract SortedMap<String, String> env();

    /** A LocalQueue in the team's namespace. With none, the team's first. */
    public abstract Optional<String> queue();

    /** The time limit, which a job must have. */
    public abstract Optional<Duration> timeLimit();

    /** The weakest isolation that is acceptable. */
    @Value.Default
    public Isolation isolation() {
        return Isolation.PARTITION;
    }

    /** What an endpoint serves: a Hugging Face id. */
    public abstract Optional<String> servedModel();

    /** The fewest replicas of an endpoint. The default is 1. */
    @Value.Default
    public int minReplicas() {
        return 1;
    }

    /** The most replicas of an endpoint, at which its cost is checked. The default is {@link #minReplicas}. */
    @Value.Default
    public int maxReplicas() {
        return minReplicas();
    }

    final int minPods() {
        return kind() == Kind.JOB ? pods() : minReplicas();
    }

    final int maxPods() {
        return kind() == Kind.JOB ? pods() : maxReplicas();
    }
}
