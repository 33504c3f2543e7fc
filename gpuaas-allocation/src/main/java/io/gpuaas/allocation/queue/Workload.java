package io.gpuaas.allocation.queue;

import io.gpuaas.allocation.topology.TopologyRequest;
import io.gpuaas.metrics.dialect.NvidiaNames;
import io.gpuaas.metrics.exporter.CardResources;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.party.Queue;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.value.Internal;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.immutables.value.Value;

/** A request to a queue for resources, which is admitted as a whole or not at all. */
@Value.Immutable
public abstract class Workload {
    Workload() {}

    /** One pod that requests this many {@code nvidia.com/gpu}. The queue is parsed by {@link Queue#parse}. */
    public static Workload of(String name, String queue, double gpus) {
        return of(
                name,
                Queue.parse(queue),
                List.of(PodSet.builder(1)
                        .putRequests(NvidiaNames.GPU, Amounts.of(gpus))
                        .build()));
    }

    /** Several pods, each of which requests this many {@code nvidia.com/gpu}. */
    public static Workload of(String name, String queue, int pods, int gpusPerPod) {
        return of(
                name,
                Queue.parse(queue),
                List.of(PodSet.builder(pods)
                        .putRequests(NvidiaNames.GPU, BigDecimal.valueOf(gpusPerPod))
                        .build()));
    }

    /** A workload of at most 64 pod sets, at priority 0 and with no time limit. It refuses a blank name. */
    public static Workload of(String name, Queue queue, List<PodSet> podSets) {
        return ImmutableWorkload.builder()
                .name(name)
                .queue(queue)
                .podSets(podSets)
                .build();
    }

    /** Returns this workload at another priority. The higher goes first. */
    public Workload withPriority(int priority) {
        return ImmutableWorkload.builder().from(this).priority(priority).build();
    }

    /** Returns a copy that is deactivated once its runs add up to this limit. */
    public Workload withTimeLimit(Duration limit) {
        return ImmutableWorkload.builder().from(this).timeLimit(limit).build();
    }

    /** Returns a copy that runs only on flavors whose name or label value names this model, if there is such a flavor. */
    public Workload withModel(CardModel model) {
        return ImmutableWorkload.builder().from(this).model(model).build();
    }

    /** Returns a copy in which each pod set that asks for GPUs has this topology request. */
    public Workload withTopology(TopologyRequest request) {
        return ImmutableWorkload.builder()
                .from(this)
                .podSets(podSets().stream()
                        .map(it -> it.requests().keySet().stream().anyMatch(CardResources::includes)
                                ? new PodSet.Builder()
                                        .from(it)
                                        .topology(request)
                                        .build()
                                : it)
                        .toList())
                .build();
    }

    /** Returns a copy that an admission gate keeps from being admitted. */
    @Internal
    public Workload gated() {
        return ImmutableWorkload.builder().from(this).isGated(true).build();
    }

    @Value.Default
    boolean isGated() {
        return false;
    }

    /** Never blank, and unique in a {@link QueueState}. */
    public abstract String name();

    /**
     * The LocalQueue. A name with no namespace means the LocalQueues of that name if they all lead to one ClusterQueue,
     * and otherwise the ClusterQueue of that name.
     */
    public abstract Queue queue();

    /** The pod sets, which are admitted together or not at all. */
    public abstract List<PodSet> podSets();

    /** The higher goes first. The default is 0, and it may be negative. */
    @Value.Default
    public int priority() {
        return 0;
    }

    /** Kueue's maximum execution time, over all its admissions. */
    public abstract Optional<Duration> timeLimit();

    /** The card model that the workload requires, as set by {@link #withModel}. Empty if any will do. */
    public abstract Optional<CardModel> model();

    /** What all its pods ask for of one resource. */
    public BigDecimal request(String resource) {
        return total(resource::equals);
    }

    /** Whole GPUs of any maker. MIG instances are resources of their own. */
    public BigDecimal gpus() {
        return total(CardResources::includes);
    }

    private BigDecimal total(Predicate<String> resources) {
        return Texts.trimmed(podSets().stream()
                .flatMap(set -> set.requests().entrySet().stream()
                        .filter(it -> resources.test(it.getKey()))
                        .map(it -> it.getValue().multiply(BigDecimal.valueOf(set.pods()))))
                .reduce(BigDecimal.ZERO, BigDecimal::add));
    }

    @Value.Check
    void check() {
        if (name().isBlank() || podSets().size() > 64) {
            throw new BadInputException("A workload needs a name, and has at most 64 pod sets");
        }
        timeLimit().ifPresent(it -> QueueSimulator.millis("A time limit", it));
    }

    @Override
    public String toString() {
        return SafeText.printable(name() + " in " + queue()) + ": " + Texts.grouped(gpus()) + " GPUs at priority "
                + priority();
    }
}
