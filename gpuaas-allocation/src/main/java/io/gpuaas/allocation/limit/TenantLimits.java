package io.gpuaas.allocation.limit;

import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import org.immutables.value.Value;

/** The limits of every tenant. Each has an allowance of its own. */
@Value.Immutable
public abstract class TenantLimits {
    TenantLimits() {}

    /** The same limits for each tenant. */
    public static TenantLimits of(Limits usual) {
        return of(usual, Map.of());
    }

    /** A tenant's own limits take the place of all the usual ones. */
    public static TenantLimits of(Limits usual, Map<String, Limits> byTenant) {
        return ImmutableTenantLimits.builder().usual(usual).byTenant(byTenant).build();
    }

    /** Returns these limits, with others in place of all the usual ones for one tenant. */
    public TenantLimits with(String tenant, Limits limits) {
        Map<String, Limits> all = new HashMap<>(byTenant());
        all.put(tenant, limits);
        return of(usual(), all);
    }

    /** The limits of a tenant that has none of its own. */
    public abstract Limits usual();

    /** The tenants that have limits of their own, by id. */
    @Value.NaturalOrder
    public abstract SortedMap<String, Limits> byTenant();

    /** The tenant's own limits, or else the usual ones. */
    public Limits limitsOf(String tenant) {
        return byTenant().getOrDefault(tenant, usual());
    }
}
