package io.gpuaas.allocation.queue;

import java.util.List;
import java.util.Optional;
import org.immutables.value.Value;

/** Queues and cohorts that lend quota to each other. A cohort with no quota or parent need not be declared. */
@Value.Immutable
public abstract class Cohort {
    Cohort() {}

    /** A cohort with quotas of its own, in addition to what its members lend. */
    public static Cohort of(String name, Quota... quotas) {
        return ImmutableCohort.builder().name(name).addQuotas(quotas).build();
    }

    /** Returns this cohort as a member of another. */
    public Cohort withParent(String name) {
        return ImmutableCohort.builder().from(this).parent(name).build();
    }

    /** What its members give as their cohort or parent. */
    public abstract String name();

    /** The cohort that it is a member of. Empty at the top of a tree. */
    public abstract Optional<String> parent();

    /** The cohort's own quotas, without what its members lend. */
    public abstract List<Quota> quotas();

    /** Its weight under {@link FairSharing}: with twice the weight it may borrow twice as much. The default is 1, and 0 is last in all. */
    @Value.Default
    public double weight() {
        return 1;
    }

    /** Returns this cohort with another weight. */
    public Cohort withWeight(double weight) {
        return ImmutableCohort.builder().from(this).weight(weight).build();
    }
}
