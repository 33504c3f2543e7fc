package io.gpuaas.allocation.queue;

import io.gpuaas.metrics.dialect.NvidiaNames;
import io.gpuaas.metrics.exporter.CardResources;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.value.Internal;
import java.math.BigDecimal;
import java.util.Optional;
import org.immutables.value.Value;

/** What a queue or a cohort has of one resource in one flavor. Amounts are devices, cores or bytes. */
@Value.Immutable
public abstract class Quota {
    Quota() {}

    /** A quota of {@code nvidia.com/gpu}. */
    public static Quota gpus(String flavor, double nominal) {
        return of(flavor, NvidiaNames.GPU, Amounts.of(nominal));
    }

    /** A quota of any resource, such as {@code cpu}, with no borrowing or lending limit. It must not be negative. */
    public static Quota of(String flavor, String resource, BigDecimal nominal) {
        return ImmutableQuota.builder()
                .flavor(flavor)
                .resource(resource)
                .nominal(nominal)
                .build();
    }

    /** Returns a copy with a limit on what may be borrowed in addition. The queue must be in a cohort. */
    public Quota withBorrowingLimit(double limit) {
        return withBorrowingLimit(Amounts.of(limit));
    }

    /** As {@link #withBorrowingLimit(double)}, for an exact amount. */
    public Quota withBorrowingLimit(BigDecimal limit) {
        return ImmutableQuota.builder().from(this).borrowingLimit(limit).build();
    }

    /** Returns a copy with a limit on what may be lent. The queue must be in a cohort. */
    public Quota withLendingLimit(double limit) {
        return withLendingLimit(Amounts.of(limit));
    }

    /** As {@link #withLendingLimit(double)}, for an exact amount. */
    public Quota withLendingLimit(BigDecimal limit) {
        return ImmutableQuota.builder().from(this).lendingLimit(limit).build();
    }

    /** The name of a {@link Flavor}. */
    public abstract String flavor();

    /** As Kubernetes names it, such as {@code nvidia.com/gpu} or {@code memory}. */
    public abstract String resource();

    /** What may be used without borrowing. */
    public abstract BigDecimal nominal();

    /** The most that may be borrowed on top of the nominal quota. Empty for no limit. */
    public abstract Optional<BigDecimal> borrowingLimit();

    /** The most of the nominal quota that others may borrow. Empty if they may borrow all that is unused. */
    public abstract Optional<BigDecimal> lendingLimit();

    @Value.Check
    void check() {
        Amounts.require("nominalQuota", nominal());
        borrowingLimit().ifPresent(it -> Amounts.require("borrowingLimit", it));
        lendingLimit().ifPresent(it -> Amounts.require("lendingLimit", it));
    }

    @Override
    public String toString() {
        return Amounts.shown(resource(), nominal()) + " " + Texts.excerpt(resource()) + " of "
                + Texts.excerpt(flavor());
    }

    /** Whether it counts whole accelerators, of any make. */
    @Internal
    public boolean isOfGpus() {
        return CardResources.includes(resource());
    }
}
