package io.gpuaas.allocation.topology;

import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.text.Texts;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.Optional;
import org.immutables.value.Value;

/** How a pod's GPUs and CPUs would lie on a host. What the layout does not tell is empty. */
@Value.Immutable
public abstract class HostFit implements JsonResult {
    HostFit() {}

    /** The cards that were asked for. */
    public abstract int gpus();

    /** The CPUs that were asked for. */
    public abstract BigDecimal cpus();

    /** Whether the host has both free at all. */
    public abstract Optional<Boolean> fitsHost();

    /** Whether one NUMA node has both free. */
    public abstract Optional<Boolean> fitsOneNumaNode();

    /** The kubelet's policy. Under {@code NONE} a pod that fits one NUMA node may still be spread over several. */
    public abstract Optional<HostLayout.Policy> policy();

    /** Whether the kubelet admits the pod. If not, the pod fails with {@code TopologyAffinityError}. Empty with no policy. */
    public abstract Optional<Boolean> isAdmitted();

    /** Whether so many cards are all joined by NVLink, within one NUMA node if the pod fits one. Empty for a single card. */
    public abstract Optional<Boolean> sharesNvLink();

    /** The answer in sentences. */
    @Override
    public String toString() {
        String pod = "A pod of " + Texts.count(gpus(), "GPU")
                + (cpus().signum() == 0 ? "" : " and " + Texts.grouped(cpus()) + " CPUs");
        if (!fitsHost().orElse(true)) {
            return pod + " is more than the host has free.";
        }
        String rule = policy().map(it -> " Under the policy "
                        + it.name().toLowerCase(Locale.ROOT).replace('_', '-') + " the kubelet ")
                .orElse("");
        return pod
                + fitsOneNumaNode()
                        .map(it -> it ? " fits one NUMA node." : " does not fit one NUMA node.")
                        .orElse(" may or may not fit one NUMA node.")
                + isAdmitted()
                        .map(it -> rule
                                + (!it
                                        ? "rejects it."
                                        : policy().equals(Optional.of(HostLayout.Policy.NONE))
                                                ? "admits it, but does not align it."
                                                : "admits it."))
                        .orElse("")
                + sharesNvLink()
                        .map(it -> it ? " Its cards can share NVLink." : " Its cards do not all share NVLink.")
                        .orElse("");
    }
}
