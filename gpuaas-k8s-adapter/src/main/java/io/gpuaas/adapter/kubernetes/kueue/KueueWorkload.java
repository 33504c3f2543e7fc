package io.gpuaas.adapter.kubernetes.kueue;

import io.gpuaas.allocation.queue.Admission;
import io.gpuaas.allocation.queue.PodSet;
import io.gpuaas.allocation.queue.Submission;
import io.gpuaas.allocation.queue.Workload;
import io.gpuaas.allocation.topology.PlacedPods;
import io.gpuaas.model.party.Queue;
import io.gpuaas.model.text.Texts;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.BinaryOperator;
import java.util.function.Function;

/** The current state and the run history of one Workload object. It keeps no reference to the JSON. */
public final class KueueWorkload {
    public final Instant created;
    public final Instant newest;

    /** Empty once the workload has finished, or has been deactivated and has released its quota. */
    public final Optional<Workload> present;

    public final Optional<Admission> admission;

    /** Whether it backs off, or has a node that Kueue is replacing. Either passes by itself. */
    public final boolean isUnsettled;

    private final Workload whole;
    private final Optional<Instant> started;
    private final Optional<Instant> finished;
    private final boolean isTimedOut;
    private final boolean wasEvicted;
    private final Instant waitingSince;

    /** Features that the model lacks are added to {@code ofAll}, and to {@code ofPresent} if it still takes part. */
    public KueueWorkload(ManifestNode object, UnsupportedFeatures ofAll, UnsupportedFeatures ofPresent) {
        Map<String, ManifestNode> conditions = new HashMap<>();
        object.at("status", "conditions")
                .items()
                .forEach(it -> conditions.put(it.at("type").text(), it));
        Function<String, Optional<Instant>> since = type -> Optional.ofNullable(conditions.get(type))
                .filter(it -> it.at("status").text("").equalsIgnoreCase("True"))
                .map(it -> it.at("lastTransitionTime").time());
        created = object.at("metadata", "creationTimestamp").time();
        newest = conditions.values().stream()
                .map(it -> it.at("lastTransitionTime").time())
                .reduce(created, BinaryOperator.maxBy(Comparator.naturalOrder()));
        started = since.apply("Admitted");
        finished = since.apply("Finished");
        ManifestNode eviction = conditions.get("Evicted");
        wasEvicted = eviction != null;
        waitingSince =
                eviction == null ? created : eviction.at("lastTransitionTime").time();
        boolean isEvicted = since.apply("Evicted").isPresent();
        isTimedOut =
                eviction != null && isEvicted && eviction.at("reason").text("").contains("MaximumExecutionTime");
        whole = object.withLocation(() -> workload(object, Map.of(), 0));

        // A finished workload keeps status.admission, and an evicted one holds quota until it has stopped.
        Map<String, Integer> reclaimable = byName(
                object.at("status", "reclaimablePods"), it -> it.at("count").integer());
        boolean isActive = !object.at("spec", "active").text("true").equalsIgnoreCase("false");
        admission = since.apply("QuotaReserved")
                .filter(it -> finished.isEmpty())
                .map(time -> Admission.of(
                                whole.name(),
                                object.at("status", "admission", "clusterQueue").text(),
                                usage(object, reclaimable),
                                time,
                                !isActive || isEvicted)
                        .withAssignment(placed(object)));
        int ran = isActive
                ? object.at("status")
                        .either("accumulatedPastExecutionTimeSeconds", "accumulatedPastExexcutionTimeSeconds")
                        .integer(0)
                : 0;
        present = Optional.of(object)
                .filter(it -> finished.isEmpty() && (isActive || admission.isPresent()))
                .map(it -> it.withLocation(() -> workload(object, reclaimable, ran)))
                .map(it -> isActive ? it : it.withTimeLimit(Duration.ZERO))
                .map(it -> object.at("metadata", "annotations", "kueue.x-k8s.io/admission-gated-by")
                                .isPresent()
                        ? it.gated()
                        : it);
        isUnsettled = present.isPresent()
                && (object.at("status", "requeueState", "requeueAt").isPresent()
                        || !object.at("status", "unhealthyNodes").items().isEmpty());
        addUnsupported(object, ofAll);
        if (present.isPresent()) {
            addUnsupported(object, ofPresent);
        }
    }

    private static <T> Map<String, T> byName(ManifestNode list, Function<ManifestNode, T> reader) {
        Map<String, T> all = new HashMap<>();
        list.items().forEach(it -> all.put(nameOf(it), reader.apply(it)));
        return all;
    }

    private static String nameOf(ManifestNode podSet) {
        return podSet.at("name").text("main");
    }

    private void addUnsupported(ManifestNode object, UnsupportedFeatures unsupported) {
        BiConsumer<String, ManifestNode> check =
                (feature, field) -> unsupported.addIfPresent(feature, field, whole.queue());
        check.accept("preemption gates", object.at("spec", "preemptionGates"));
        check.accept("elastic jobs", object.at("metadata", "annotations", "kueue.x-k8s.io/elastic-job"));
        check.accept("MultiKueue", object.at("status", "clusterName"));
        for (ManifestNode pods : object.at("spec", "podSets").items()) {
            ManifestNode spec = pods.at("template", "spec");
            check.accept("partial admission (minCount)", pods.at("minCount"));
            check.accept("devices that are claimed through DRA", spec.at("resourceClaims"));
            KueueTopologies.request(
                            pods.at("topologyRequest"),
                            it -> check.accept(it.path().replaceFirst(".*]\\.", ""), it))
                    .ifPresent(any -> KueuePods.terms(spec)
                            .forEach(term -> check.accept("node affinity by matchFields", term.at("matchFields"))));
        }
    }

    private static Workload workload(ManifestNode object, Map<String, Integer> reclaimable, int secondsRun) {
        ManifestNode spec = object.at("spec");
        Map<String, ManifestNode> asked = byName(object.at("status", "resourceRequests"), it -> it);
        Map<String, ManifestNode> given = byName(object.at("status", "admission", "podSetAssignments"), it -> it);
        boolean hasReclaimable = object.at("status", "reclaimablePods").isPresent();
        List<PodSet> podSets = new ArrayList<>();
        for (ManifestNode pods : spec.at("podSets").items()) {
            int count = pods.at("count").integer(1);
            // Prefer Kueue's totals to the template, as they reflect Kueue's configuration and any LimitRange.
            Map<String, BigDecimal> each = Optional.ofNullable(given.get(nameOf(pods)))
                    .flatMap(it -> perPod(it.at("resourceUsage"), it.at("count").integer(count)))
                    .or(() -> Optional.ofNullable(asked.get(nameOf(pods)))
                            .filter(it -> !hasReclaimable)
                            .flatMap(it -> perPod(it.at("resources"), count)))
                    .orElseGet(() -> KueuePods.requests(pods.at("template", "spec")));
            each.remove("pods");
            podSets.add(KueuePods.of(
                    Math.max(0, count - reclaimable.getOrDefault(nameOf(pods), 0)),
                    each,
                    pods.at("template", "spec"),
                    KueueTopologies.request(pods.at("topologyRequest"), it -> {})));
        }
        boolean hasClass = spec.either("priorityClassRef", "priorityClassName").isPresent();
        Workload workload = Workload.of(
                        object.namespace() + "/" + object.name(),
                        Queue.of(object.namespace(), spec.at("queueName").text("")),
                        podSets)
                .withPriority(
                        hasClass
                                ? spec.at("priority").integer()
                                : spec.at("priority").integer(0));
        return spec.at("maximumExecutionTimeSeconds")
                .optional(it -> workload.withTimeLimit(Duration.ofSeconds(Math.min(
                        Math.max(0, it.integer() - secondsRun),
                        Duration.ofDays(3650).toSeconds()))))
                .orElse(workload);
    }

    private static Optional<Map<String, BigDecimal>> perPod(ManifestNode totals, int pods) {
        return totals.optional(it -> it)
                .filter(it -> pods > 0)
                .map(all -> all.map(
                        it -> Texts.trimmed(it.quantity().divide(BigDecimal.valueOf(pods), MathContext.DECIMAL128))));
    }

    private static Map<String, Map<String, BigDecimal>> usage(ManifestNode object, Map<String, Integer> reclaimable) {
        Map<String, Integer> wanted =
                byName(object.at("spec", "podSets"), it -> it.at("count").integer(1));
        Map<String, Map<String, BigDecimal>> usage = new TreeMap<>();
        for (ManifestNode pods :
                object.at("status", "admission", "podSetAssignments").items()) {
            int asked = wanted.getOrDefault(nameOf(pods), 1);
            int count = pods.at("count").integer(asked);
            BigDecimal left =
                    BigDecimal.valueOf(Math.max(0, Math.min(count, asked - reclaimable.getOrDefault(nameOf(pods), 0))));
            Map<String, BigDecimal> each =
                    perPod(pods.at("resourceUsage"), count).orElse(Map.of());
            pods.at("flavors").map(ManifestNode::text).forEach((resource, flavor) -> {
                BigDecimal amount = each.getOrDefault(resource, BigDecimal.ZERO).multiply(left);
                usage.computeIfAbsent(flavor, it -> new TreeMap<>()).merge(resource, amount, BigDecimal::add);
            });
        }
        return usage;
    }

    private static List<PlacedPods> placed(ManifestNode object) {
        List<String> names = object.at("spec", "podSets").items().stream()
                .map(KueueWorkload::nameOf)
                .toList();
        List<PlacedPods> placed = new ArrayList<>();
        for (ManifestNode pods :
                object.at("status", "admission", "podSetAssignments").items()) {
            // A pod set is placed in only one flavor, which has all its resources.
            pods.at("flavors").map(ManifestNode::text).values().stream()
                    .findFirst()
                    .ifPresent(flavor -> placed.addAll(KueueTopologies.placed(
                            pods.at("topologyAssignment"), names.indexOf(nameOf(pods)), flavor)));
        }
        return placed;
    }

    /** Its wait so far, as a submission that starts now. Empty if it does not wait. */
    public Optional<Submission> waitUntil(Instant now) {
        return present.filter(it -> admission.isEmpty())
                .map(it -> Submission.of(it, waitingSince, Duration.ZERO).withStart(now));
    }

    public boolean isUnfinished() {
        return finished.isEmpty() && !isTimedOut;
    }

    /** The length is that of the last run, since an eviction erases earlier ones. Empty if that run has not started. */
    public Optional<Submission> submission(Instant now) {
        if (isTimedOut && whole.timeLimit().isPresent()) {
            return Optional.of(
                    Submission.of(whole, created, whole.timeLimit().get().plusSeconds(1)));
        }
        return started.map(start -> {
            Duration length = Duration.between(start, finished.orElse(now));
            Submission submission = Submission.of(whole, created, length.isNegative() ? Duration.ZERO : length);
            return wasEvicted || start.isBefore(created) ? submission : submission.withStart(start);
        });
    }
}
