package io.gpuaas.allocation.limit;

import io.github.bucket4j.Bandwidth;
import io.github.bucket4j.Bucket;
import io.github.bucket4j.BucketConfiguration;
import io.github.bucket4j.distributed.proxy.ProxyManager;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/**
 * One tenant's allowance in a back end that several gateways share. It keeps nothing itself.
 *
 * <p>A slot is a bucket of one token that refills when a request counts as abandoned. So a gateway that dies takes no
 * slot with it.
 */
final class SharedAllowance implements Allowance {
    private final ProxyManager<String> backEnd;
    private final String tenant;
    private final int slots;
    private final Duration abandonAfter;
    private final Clock clock;
    private final Rates rates;

    SharedAllowance(ProxyManager<String> backEnd, String tenant, Limits limits, Duration abandonAfter, Clock clock) {
        this.backEnd = backEnd;
        this.tenant = tenant;
        this.slots = limits.concurrency().orElse(0);
        this.abandonAfter = abandonAfter;
        this.clock = clock;
        this.rates = Rates.of(limits, (kind, limit) -> bucket(kind + limit.getCapacity(), limit));
    }

    /** A back end keeps a bucket's first settings, so they are part of its key. */
    private Bucket bucket(String kind, Bandwidth limit) {
        return backEnd.getProxy(
                "gpuaas:" + kind + ":" + tenant,
                () -> BucketConfiguration.builder().addLimit(limit).build());
    }

    private Bucket slot(int index) {
        return bucket("s" + index + "-" + abandonAfter.toMillis(), Rates.evenly(1, abandonAfter));
    }

    @Override
    public boolean decide(Permit permit) {
        if (slots > 0 && !takesASlot(permit)) {
            permit.refuseForLackOfASlot();
            rates.addWaits(permit);
            return true;
        }
        boolean isGranted = false;
        try {
            rates.take(permit);
            isGranted = permit.isGranted();
        } finally {
            if (!isGranted) {
                permit.close();
            }
        }
        return true;
    }

    private boolean takesASlot(Permit permit) {
        int first = ThreadLocalRandom.current().nextInt(slots);
        for (int i = 0; i < slots; i++) {
            permit.slot = (first + i) % slots;
            if (slot(permit.slot).tryConsume(1)) {
                permit.holder = this;
                return true;
            }
        }
        return false;
    }

    /** After that time the slot may be another request's. */
    @Override
    public void release(Permit permit) {
        if (clock.millis() - permit.start < abandonAfter.toMillis()) {
            slot(permit.slot).reset();
        }
    }

    @Override
    public boolean adjust(long tokens, long now) {
        rates.adjust(tokens);
        return true;
    }
}
