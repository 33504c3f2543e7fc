package io.gpuaas.allocation.topology;

import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.io.SmallFiles;
import io.gpuaas.model.io.TextFiles;
import io.gpuaas.model.text.Texts;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Where a host's GPUs and CPUs lie, and which cards NVLink joins. Immutable.
 *
 * <pre>{@code
 * HostFit fit = HostLayout.read(Path.of("topo.txt")).withPolicy(HostLayout.Policy.SINGLE_NUMA_NODE).fit(4, 32);
 * }</pre>
 */
public final class HostLayout {
    /** Both searches below try sets of cards or NUMA nodes. */
    static final int MAX_PARTS = 20;

    private static final int MAX_MEBIBYTES = 2;

    /** The kubelet's {@code topologyManagerPolicy}. */
    public enum Policy {
        /** It admits the pod, and makes no attempt to align it. */
        NONE,
        /** It admits the pod, and aligns it if it can. */
        BEST_EFFORT,
        /** It admits the pod only on the fewest NUMA nodes that could hold it, and the same ones for its GPUs and CPUs. */
        RESTRICTED,
        /** It admits the pod only on one NUMA node. */
        SINGLE_NUMA_NODE
    }

    /** Empty if the source does not tie each card to one. */
    private final List<NumaNode> nodes;

    private final boolean knowsAllCpus;
    private final Optional<CardLinks> links;
    private final Optional<Policy> policy;

    HostLayout(List<NumaNode> nodes, boolean knowsAllCpus, Optional<CardLinks> links, Optional<Policy> policy) {
        if (nodes.size() > MAX_PARTS) {
            throw new BadInputException("The limit is " + MAX_PARTS + " NUMA nodes");
        }
        this.nodes = List.copyOf(nodes);
        this.knowsAllCpus = knowsAllCpus;
        this.links = links;
        this.policy = policy;
    }

    /**
     * Reads one NodeResourceTopology, in YAML or JSON, or what {@code nvidia-smi topo -m} prints. The first knows what is free and the
     * kubelet's policy, and the second knows NVLink, so one file of each may be given.
     */
    public static HostLayout read(Path... files) {
        return Stream.of(files)
                .map(HostLayout::readOne)
                .reduce(HostLayout::with)
                .orElseThrow(() ->
                        new BadInputException("Give a NodeResourceTopology, or the output of nvidia-smi topo -m"));
    }

    private static HostLayout readOne(Path file) {
        String text = SmallFiles.read(file, MAX_MEBIBYTES, in -> {
            StringWriter all = new StringWriter();
            TextFiles.reader(in).transferTo(all);
            return all.toString();
        });
        try {
            return parse(text);
        } catch (BadInputException e) {
            throw new BadInputException(file + ": " + e.getMessage(), e);
        }
    }

    /** Reads the text of one such file. */
    public static HostLayout parse(String text) {
        return text.toLowerCase(Locale.ROOT).contains("noderesourcetopology")
                ? NodeResourceTopologies.parse(text)
                : CardLinks.parse(text);
    }

    private HostLayout with(HostLayout other) {
        if (links.isPresent() == other.links.isPresent()) {
            throw new BadInputException("A layout is of one host, so give at most one file of each kind");
        }
        return links.isPresent() ? other.with(this) : new HostLayout(nodes, knowsAllCpus, other.links, policy);
    }

    /** Returns the host as it would be with no pods on it. */
    public HostLayout whenEmpty() {
        return new HostLayout(nodes.stream().map(NumaNode::whenEmpty).toList(), knowsAllCpus, links, policy);
    }

    /** Returns a copy under this policy. Only a NodeResourceTopology has one of its own. */
    public HostLayout withPolicy(Policy other) {
        return new HostLayout(nodes, knowsAllCpus, links, Optional.of(other));
    }

    /**
     * Says how a pod would lie on the host. The kubelet aligns CPUs only if they are whole, as it does for a Guaranteed pod under its static
     * CPU policy, which is assumed. Memory is not looked at.
     */
    public HostFit fit(int gpus, double cpus) {
        if (gpus < 1 || !(cpus >= 0 && cpus < 1e6)) {
            throw new BadInputException("A pod needs one GPU or more, and from zero to a million CPUs");
        }
        Optional<Boolean> fitsOne = Optional.of(fits(gpus, cpus, 1)).filter(it -> !nodes.isEmpty());
        Optional<Boolean> fitsHost = fitsHost(gpus, cpus);
        int aligned = cpus == Math.rint(cpus) ? (int) cpus : 0;
        return ImmutableHostFit.builder()
                .gpus(gpus)
                .cpus(Texts.trimmed(BigDecimal.valueOf(cpus)))
                .policy(policy)
                .fitsHost(fitsHost)
                .fitsOneNumaNode(fitsOne)
                .isAdmitted(policy.filter(it -> !nodes.isEmpty())
                        .flatMap(it -> admits(it, gpus, aligned) ? fitsHost : Optional.of(false)))
                .sharesNvLink(links.filter(it -> gpus > 1 && fitsHost.orElse(true))
                        .map(it -> it.joins(gpus, fitsOne.orElse(false))))
                .build();
    }

    /** The matrix shows only the CPUs that are near some card. */
    private Optional<Boolean> fitsHost(int gpus, double cpus) {
        boolean hasCards =
                gpus <= (nodes.isEmpty() ? links.map(CardLinks::cards).orElse(0) : sum(-1, NumaNode::freeGpus));
        boolean hasCpus = cpus <= sum(-1, NumaNode::freeCpus);
        return Optional.of(hasCards && hasCpus).filter(it -> !hasCards || hasCpus || knowsAllCpus);
    }

    private boolean admits(Policy rule, int gpus, int cpus) {
        int fewest = fewestFor(gpus, NumaNode::gpus);
        return switch (rule) {
            case NONE, BEST_EFFORT -> true;
            case RESTRICTED -> (cpus == 0 || fewestFor(cpus, NumaNode::cpus) == fewest) && fits(gpus, cpus, fewest);
            case SINGLE_NUMA_NODE -> fits(gpus, cpus, 1);
        };
    }

    /** The fewest NUMA nodes that have so many, free or not. */
    private int fewestFor(int wanted, ToIntFunction<NumaNode> size) {
        int[] sizes = nodes.stream().mapToInt(size).sorted().toArray();
        int taken = 0;
        for (long left = wanted; left > 0 && taken < sizes.length; taken++) {
            left -= sizes[sizes.length - 1 - taken];
        }
        return taken;
    }

    /** Whether some set of so many NUMA nodes has both free. */
    private boolean fits(int gpus, double cpus, int count) {
        return IntStream.range(1, 1 << nodes.size())
                .filter(set -> Integer.bitCount(set) == count)
                .anyMatch(set -> sum(set, NumaNode::freeGpus) >= gpus && sum(set, NumaNode::freeCpus) >= cpus);
    }

    private int sum(int set, ToIntFunction<NumaNode> amount) {
        return IntStream.range(0, nodes.size())
                .filter(i -> (set >> i & 1) == 1)
                .map(i -> amount.applyAsInt(nodes.get(i)))
                .sum();
    }

    @Override
    public String toString() {
        return "HostLayout: "
                + (nodes.isEmpty()
                        ? "no NUMA nodes are known"
                        : SafeText.printable(Texts.some(
                                nodes,
                                it -> it.name() + " has " + Texts.count(it.freeGpus(), "GPU") + " and "
                                        + Texts.count(it.freeCpus(), "CPU") + " free")));
    }
}
