package io.gpuaas.cost.request;

import io.gpuaas.allocation.queue.Flavor;
import io.gpuaas.allocation.queue.Preemption;
import io.gpuaas.allocation.queue.Waiting;
import io.gpuaas.allocation.topology.TopologyRequest;
import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.party.Queue;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Money;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.immutables.value.Value;

/** Where a request is to run, what that costs, and what Kueue would do with it now. */
@Value.Immutable
public abstract class Placement implements JsonResult {
    Placement() {}

    /** The cluster's name in the catalog. */
    public abstract String cluster();

    /** The LocalQueue, with its namespace. */
    public abstract Queue queue();

    /** The ResourceFlavor that is priced, and that the pods are pinned to. */
    public abstract Flavor flavor();

    /** What its pods ask of the flavor's topology. Empty if that has none. */
    public abstract Optional<TopologyRequest> topology();

    /** The model of that flavor's cards. */
    public abstract CardModel model();

    /** The Kubernetes resource that its pods request, such as {@code nvidia.com/gpu}. */
    public abstract String resource();

    /** What the catalog says of these cards. It is at least what was asked for. */
    public abstract Isolation isolation();

    /** The RuntimeClass for its pods. Empty if the catalog names none for these cards. */
    public abstract Optional<String> runtimeClass();

    /** The team's WorkloadPriorityClass. Empty if the catalog names none. */
    public abstract Optional<String> priorityClass();

    /** The Prometheus address that an endpoint's autoscaler queries. */
    public abstract Optional<String> prometheus();

    /** The cost of the next hour, for a job or for an endpoint's minimum replicas. */
    public abstract Money perHour();

    /**
     * The highest possible cost. A job runs to its time limit, from the costliest start within {@link #startsWithin} (a
     * year if that is empty). An endpoint runs its maximum replicas until {@link #pricedUntil}.
     */
    public abstract Money mostCost();

    /** The GPU-hours behind {@link #mostCost}, to six decimals. */
    public abstract GpuTime mostGpuTime();

    /** The end of the time that is priced. An endpoint goes on costing after it. */
    public abstract Instant pricedUntil();

    /** Why it would wait. Empty if it would start at once. */
    public abstract Optional<Waiting> waiting();

    /** The wait if all workloads run to their time limits and no others arrive. Empty if it waits for work with no limit. */
    public abstract Optional<Duration> startsWithin();

    /** The workloads that it would preempt if it were submitted now. */
    public abstract List<Preemption> preempts();

    @Override
    public String toString() {
        return SafeText.printable(flavor().name() + " of " + cluster() + " through " + queue()) + ", at most "
                + mostCost();
    }
}
