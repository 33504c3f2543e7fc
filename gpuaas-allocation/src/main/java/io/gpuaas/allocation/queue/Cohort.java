package io.gpuaas.allocation.queue;

import java.util.List;
import java.util.Optional;
import org.immutables.value.Value;

/** Queues and cohorts that lend to each other. One that is only named by its members need not be listed. */
@Value.Immutable
public abstract class Cohort {
    Cohort() {}

    /** The quotas are its own, on top of what its members lend. */
    public static Cohort of(String name, Quota... quotas) {
        return ImmutableCohort.builder().name(name).addQuotas(quotas).build();
    }

    public Cohort withParent(String name) {
        return ImmutableCohort.builder().from(this).parent(name).build();
    }

    public abstract String name();

    public abstract Optional<String> parent();

    public abstract List<Quota> quotas();
}
