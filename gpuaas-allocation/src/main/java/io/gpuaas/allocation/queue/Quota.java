package io.gpuaas.allocation.queue;

import io.gpuaas.model.internal.Texts;
import java.math.BigDecimal;
import java.util.Optional;
import org.immutables.value.Value;

/** What a queue or a cohort has of one resource in one flavor. Amounts are devices, cores or bytes. */
@Value.Immutable
public abstract class Quota {
    Quota() {}

    /** A quota of {@code nvidia.com/gpu}. */
    public static Quota gpus(String flavor, double nominal) {
        return of(flavor, Amounts.GPU, Amounts.of(nominal));
    }

    public static Quota of(String flavor, String resource, BigDecimal nominal) {
        return ImmutableQuota.builder()
                .flavor(flavor)
                .resource(resource)
                .nominal(nominal)
                .build();
    }

    public Quota withBorrowingLimit(double limit) {
        return withBorrowingLimit(Amounts.of(limit));
    }

    public Quota withBorrowingLimit(BigDecimal limit) {
        return ImmutableQuota.builder().from(this).borrowingLimit(limit).build();
    }

    public Quota withLendingLimit(double limit) {
        return withLendingLimit(Amounts.of(limit));
    }

    public Quota withLendingLimit(BigDecimal limit) {
        return ImmutableQuota.builder().from(this).lendingLimit(limit).build();
    }

    public abstract String flavor();

    public abstract String resource();

    public abstract BigDecimal nominal();

    public abstract Optional<BigDecimal> borrowingLimit();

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
}
