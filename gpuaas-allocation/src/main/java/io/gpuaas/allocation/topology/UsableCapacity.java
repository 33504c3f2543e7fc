package io.gpuaas.allocation.topology;

import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.value.Internal;
import java.math.BigDecimal;
import java.util.Optional;
import org.immutables.value.Value;

/** The largest job that one flavor's free GPUs could take within a domain of one level. It goes by GPUs alone, whatever the quotas. */
@Value.Immutable
public abstract class UsableCapacity implements JsonResult {
    UsableCapacity() {}

    /** For the model of the queues. */
    @Internal
    public static UsableCapacity of(
            String flavor,
            String level,
            BigDecimal freeGpus,
            Optional<String> domain,
            BigDecimal largestJob,
            BigDecimal largestOnEmptyNodes) {
        return ImmutableUsableCapacity.builder()
                .flavor(flavor)
                .level(level)
                .freeGpus(freeGpus)
                .domain(domain)
                .largestJob(largestJob)
                .largestOnEmptyNodes(largestOnEmptyNodes)
                .build();
    }

    /** The ResourceFlavor's name. */
    public abstract String flavor();

    /** The level's node label. */
    public abstract String level();

    /** The free GPUs on all the flavor's nodes that give room. */
    public abstract BigDecimal freeGpus();

    /** The domain with the most free GPUs. Empty if none is free. */
    public abstract Optional<String> domain();

    /** The free GPUs in that domain, which a job of one-GPU pods could all use. */
    public abstract BigDecimal largestJob();

    /** The most GPUs in one domain on nodes where all are free, for a job whose pods take whole nodes. */
    public abstract BigDecimal largestOnEmptyNodes();

    @Override
    public String toString() {
        return SafeText.printable(flavor() + " has " + Texts.grouped(freeGpus()) + " free GPUs, and "
                + Texts.grouped(largestJob()) + " within one " + level());
    }
}
