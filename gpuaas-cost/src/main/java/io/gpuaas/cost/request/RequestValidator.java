package io.gpuaas.cost.request;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuaas.model.text.KubeNames;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.value.Lists;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds everything in a request that Kubernetes, KServe or the catalog would refuse, on any cluster. */
final class RequestValidator {
    private static final int MAX_QUANTITY = 10_000;
    private static final int MAX_TEXT_CHARS = 100_000;
    private static final Duration MAX_TIME_LIMIT = Duration.ofDays(366);
    private static final Pattern IMAGE = Pattern.compile("(?=.{1,400}$)(?:[A-Za-z0-9][-A-Za-z0-9.]*(?::\\d{1,5})?/)?"
            + "[a-z0-9]+(?:(?:[./]|__?|-+)[a-z0-9]+)*+(?::\\w[-\\w.]{0,127})?(?:@sha256:[0-9a-f]{64})?");
    private static final Pattern STOPS_VLLM_METRICS =
            Pattern.compile(" --(disable-log-s[a-z]*|backend[= ]huggingface) ");

    private final GpuRequest request;
    private final List<Objection> faults = new ArrayList<>();

    private RequestValidator(GpuRequest request) {
        this.request = request;
    }

    static List<Objection> of(GpuRequest request, Catalog catalog) {
        RequestValidator check = new RequestValidator(request);
        check.checkForm();
        if (request.kind() == GpuRequest.Kind.JOB) {
            check.checkJob();
        } else {
            check.checkEndpoint(catalog);
        }
        check.checkPolicy(catalog);
        return check.faults;
    }

    /** Whether the request can be sized and priced, whatever else is wrong with it. */
    static boolean hasSaneSize(GpuRequest request) {
        return IntStream.of(request.gpus(), request.minPods(), request.maxPods())
                        .allMatch(it -> it >= 1 && it <= MAX_QUANTITY)
                && Stream.of(request.cpus(), request.memoryGib())
                        .flatMap(Optional::stream)
                        .allMatch(RequestValidator::isSaneAmount);
    }

    private static boolean isSaneAmount(BigDecimal amount) {
        return amount.compareTo(BigDecimal.valueOf(MAX_QUANTITY)) <= 0
                && amount.signum() > 0
                && amount.stripTrailingZeros().scale() <= 3;
    }

    static Optional<Duration> saneTimeLimit(GpuRequest request) {
        return request.timeLimit().filter(it -> it.toSeconds() >= 1 && it.compareTo(MAX_TIME_LIMIT) <= 0);
    }

    private void require(boolean holds, String message) {
        if (!holds) {
            faults.add(Objection.of(Objection.Kind.FORM, message));
        }
    }

    private void allow(boolean holds, String message) {
        if (!holds) {
            faults.add(Objection.of(Objection.Kind.POLICY, message));
        }
    }

    private List<String> texts() {
        return Lists.concat(request.command(), request.env().values());
    }

    private void checkForm() {
        require(
                KubeNames.isDnsLabel(request.name()),
                "The name '" + Texts.excerpt(request.name())
                        + "' must be 1 to 63 lower-case letters, digits and inner dashes.");
        require(
                request.user().matches("[^\\p{C}]{1,253}") && !request.user().isBlank(),
                "The user must be 1 to 253 printable characters.");
        require(
                IMAGE.matcher(request.image()).matches(),
                "'" + Texts.excerpt(request.image()) + "' is no image, such as registry.example.com/train:1.4.");
        require(
                hasSaneSize(request),
                "GPUs, pods and replicas must be from 1 to 10,000, and CPUs and GiB from 0.001 to 10,000, with at most three decimals.");
        Set<String> names = request.env().keySet();
        for (String name : names) {
            require(name.matches("[A-Za-z_]\\w{0,252}"), "'" + Texts.excerpt(name) + "' is no name for a variable.");
        }
        // The container runtime reads these variables, and would expose cards that no queue granted.
        for (String name : names) {
            allow(!name.startsWith("NVIDIA_"), "The variable " + Texts.excerpt(name) + " is the platform's to set.");
        }
        require(
                texts().stream()
                        .allMatch(it -> it.indexOf(0) < 0 && UTF_8.newEncoder().canEncode(it)),
                "The command and variables must be Unicode text with no NUL.");
        long chars = Lists.concat(texts(), names).stream()
                .mapToLong(it -> it.length() + 20L)
                .sum();
        require(chars <= MAX_TEXT_CHARS, "The command and variables are over 100,000 characters.");
    }

    private void checkJob() {
        require(saneTimeLimit(request).isPresent(), "A job needs a time limit (hours), from a second to a year.");
        require(
                request.servedModel().isEmpty() && request.minReplicas() == 1 && request.maxReplicas() == 1,
                "A served model and replicas are for an endpoint.");
        // Each pod's host name ends in its index.
        require(
                request.pods() <= 1
                        || !KubeNames.isDnsLabel(request.name())
                        || KubeNames.isDnsLabel(request.name() + "-" + (request.pods() - 1)),
                "The name is too long for the host names of " + request.pods() + " pods.");
    }

    private void checkEndpoint(Catalog catalog) {
        require(
                request.topology().isEmpty(),
                "Only a job has a topology, since each replica of an endpoint is placed by itself.");
        require(
                request.servedModel()
                        .filter(it -> it.matches("\\w[-\\w.]{0,95}(/\\w[-\\w.]{0,95})?"))
                        .isPresent(),
                "An endpoint needs a servedModel, such as acme/chat-8b.");
        require(request.timeLimit().isEmpty() && request.pods() == 1, "A time limit and pods are for a job.");
        require(request.minReplicas() <= request.maxReplicas(), "minReplicas is above maxReplicas.");
        require(
                request.cpus().isPresent() && request.memoryGib().isPresent(),
                "An endpoint needs cpus and memoryGib, as KServe's defaults are too small for a model.");
        require(
                texts().stream().noneMatch(it -> it.contains("{{")),
                "KServe would read {{ in an argument or a variable as a template.");
        require(
                request.command().stream().noneMatch(RequestValidator::namesTheModel),
                "The model's name and id come from the form, and not from arguments.");
        String arguments = " " + String.join(" ", request.command()).replace('_', '-') + " ";
        require(
                request.minReplicas() >= request.maxReplicas()
                        || !STOPS_VLLM_METRICS.matcher(arguments).find(),
                "An endpoint is scaled by vLLM's metrics, which --disable-log-stats and --backend=huggingface turn off.");
        String namespace =
                catalog.team(request.team()).map(Catalog.Team::namespace).orElse("?");
        int room = 63 - ("-predictor-" + namespace).length();
        require(
                !KubeNames.isDnsLabel(request.name())
                        || (request.name().length() <= room
                                && Character.isLetter(request.name().charAt(0))),
                "An endpoint's name begins with a letter, and here has at most " + room + " characters.");
        require(
                request.image().matches(".*(@sha256:.*|:[^/]*-gpu)"),
                "KServe adds -gpu to an image's tag, so give a tag that ends in it, or a digest.");
    }

    /** The server accepts any prefix of a flag's name as that flag. */
    private static boolean namesTheModel(String argument) {
        String flag = argument.split("=", 2)[0].replace('_', '-');
        return flag.length() > 2
                && Stream.of("--model-name", "--model-id", "--model-dir", "--served-model-name")
                        .anyMatch(it -> it.startsWith(flag));
    }

    private void checkPolicy(Catalog catalog) {
        allow(catalog.allowsImage(request.image()), "The image is not one of " + Texts.some(catalog.images()) + ".");
        Optional<Catalog.Team> known = catalog.team(request.team());
        allow(known.isPresent(), "There is no team " + Texts.excerpt(request.team()) + ".");
        known.ifPresent(this::checkTeam);
    }

    private void checkTeam(Catalog.Team team) {
        List<String> users = team.users();
        allow(
                users.isEmpty() || users.contains(request.user()) || users.contains(KubeNames.loginOf(request.user())),
                Texts.excerpt(request.user()) + " is not in the team " + team.name() + ".");
        String queue = request.queue().orElse(team.queues().get(0));
        allow(
                team.queues().contains(queue),
                "The team's queues are " + Texts.some(team.queues()) + ", and not " + Texts.excerpt(queue) + ".");
        long asked = (long) request.gpus() * request.maxPods();
        team.maxGpus()
                .ifPresent(most -> allow(
                        asked <= most,
                        "It asks for up to " + asked + " GPUs, and the team may ask for " + most + " at a time."));
        Duration time = request.timeLimit().orElse(Duration.ZERO);
        team.maxTime()
                .ifPresent(most -> allow(
                        time.compareTo(most) <= 0,
                        "The team's jobs may run for at most " + Texts.duration(most) + "."));
    }
}
