package io.gpuaas.adapter.kubernetes;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeCondition;
import io.fabric8.kubernetes.api.model.Pod;
import io.gpuaas.adapter.kubernetes.objects.Dumps;
import io.gpuaas.adapter.kubernetes.objects.ObjectFields;
import io.gpuaas.adapter.kubernetes.objects.ObjectHistory;
import io.gpuaas.adapter.kubernetes.objects.PodState;
import io.gpuaas.allocation.ledger.table.DatedFinding;
import io.gpuaas.allocation.meter.HoldingRecords;
import io.gpuaas.allocation.meter.lifecycle.Lifecycles;
import io.gpuaas.allocation.meter.lifecycle.NodeHistory;
import io.gpuaas.allocation.meter.lifecycle.SiteResources;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import io.gpuaas.model.value.Internal;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot of a cluster's Nodes, Pods, Namespaces, ResourceClaims and ResourceSlices. Each pod holds its GPUs from
 * its binding until it finished, or else until the end of the window. Pods that were deleted before the snapshot are
 * missing, so for invoices use kube-state-metrics or the {@link Recorder}. Immutable.
 *
 * <pre>{@code
 * Ledger ledger = Meter.standard().read(KubeObjects.of(nodesAndPods), window);
 * }</pre>
 */
public final class KubeObjects extends HoldingRecords {
    private final ObjectHistory history = new ObjectHistory();
    private final Map<String, String> versions = new HashMap<>();
    private final Set<String> kinds = new TreeSet<>();

    /** The newest timestamp in the objects. A dump does not record when it was taken, but it cannot be earlier. */
    private long newest = ObjectFields.EARLIEST;

    private KubeObjects(Consumer<Consumer<HasMetadata>> source) {
        source.accept(this::add);
        history.assumeAllNodesExist();
    }

    /** Takes fabric8's typed objects, and generic ones for DRA. Other kinds are ignored. */
    public static KubeObjects of(Collection<? extends HasMetadata> objects) {
        return new KubeObjects(objects::forEach);
    }

    /**
     * Reads the output of {@code kubectl get -o json} or {@code -o yaml}, in one file or a file for each kind.
     *
     * @throws BadInputException if a file is not such output, or they hold two states of one pod
     */
    public static KubeObjects read(Path... dumps) {
        return new KubeObjects(each -> Stream.of(dumps).forEach(file -> Dumps.read(file, each)));
    }

    private void add(HasMetadata object) {
        String version = ObjectFields.text(ObjectFields.metadata(object).getResourceVersion());
        String other = versions.put(ObjectFields.identity(object), version);
        if (other != null && !other.equals(version)) {
            throw new BadInputException(
                    Texts.excerpt(ObjectFields.identity(object)) + " is there in two states. Give the objects of"
                            + " one moment: of several, a pod that was deleted between them would seem to run on.");
        }
        kinds.add(ObjectFields.text(object.getKind()));
        history.observe(object, ObjectFields.FOREVER, ObjectFields.EARLIEST);
        newest = Math.max(newest, newestTimeIn(object));
    }

    private static long newestTimeIn(HasMetadata object) {
        Stream<@Nullable String> times = Stream.empty();
        if (object instanceof Node node && node.getStatus() != null) {
            times = ObjectFields.list(node.getStatus().getConditions()).stream()
                    .map(NodeCondition::getLastHeartbeatTime);
        } else if (object instanceof Pod pod) {
            PodState state = PodState.of(pod);
            return Math.max(state.boundAt(), state.finishedAt().orElse(ObjectFields.EARLIEST));
        }
        return times.flatMap(time -> ObjectFields.time(time).stream())
                .reduce(ObjectFields.createdAt(object), Math::max);
    }

    @Override
    @Internal
    protected Lifecycles lifecycles(Window window, SiteResources site) {
        Span span = Span.of(window);
        List<Span> always = List.of(new Span(ObjectFields.EARLIEST, ObjectFields.FOREVER));
        List<NodeHistory> nodes = history.nodes(always, List.of(new Span(ObjectFields.EARLIEST, newest))).stream()
                .map(node -> node.withOnlyGpus(site))
                .toList();
        List<DatedFinding> findings = new ArrayList<>();
        findings.add(DatedFinding.of(
                span,
                Finding.Code.ONE_MOMENT,
                "These objects are of one moment. "
                        + (kinds.contains("Pod")
                                ? "Pods that were deleted before it are missing"
                                : "No pod is among them")
                        + ", and their time counts as unallocated. Labels and nodes are as they were then.",
                "For invoices, bill from kube-state-metrics or from the recorder (Recorder)."));
        if (newest < span.end()) {
            findings.add(DatedFinding.of(
                    new Span(Math.max(newest, span.start()), span.end()),
                    Finding.Code.PROVISIONAL,
                    (newest == ObjectFields.EARLIEST
                                    ? "The objects have no times"
                                    : "The objects' newest time is " + Instant.ofEpochMilli(newest))
                            + ". Pods that had not finished are estimated to hold until the window's end.",
                    "End the window at the time at which the objects were read."));
        }
        if (nodes.stream()
                .noneMatch(node -> node.showsGpus() || !node.lifetimes().isEmpty())) {
            findings.add(DatedFinding.of(
                    span,
                    Finding.Code.NO_CARDS,
                    "No node has a GPU, and no pod asks for one.",
                    "Include the Nodes, and the Pods of all namespaces."));
        }
        return new Lifecycles(nodes, List.of(), List.of(span), Set.of(), Map.of(), findings, Lifecycles.Kind.OBJECTS);
    }

    @Override
    public String toString() {
        return "KubeObjects: " + Texts.count(versions.size(), "object") + " of " + kinds;
    }
}
