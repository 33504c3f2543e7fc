package io.gpuaas.adapter.gitops;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.gpuaas.allocation.limit.Limits;
import io.gpuaas.allocation.limit.TenantLimits;
import io.gpuaas.cost.output.Yaml;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.value.Lists;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;

/**
 * Tenant limits as policies for one HTTPRoute of Envoy Gateway 1.8.2 or later: API keys, requests a minute and tokens a
 * minute. Immutable.
 */
public final class GatewayPolicies {
    private static final String API = "gateway.envoyproxy.io/v1alpha1";
    private static final String TENANT_HEADER = "x-tenant-id";

    /** The most headers that every release accepts in one selector. A rule has up to eight selectors, which must all match. */
    private static final int MAX_HEADERS = 16;

    /**
     * The default rules match the header once, and once more to exclude each tenant. With two rules for each tenant,
     * that also gives Envoy Gateway's limit of 256 rules.
     */
    private static final int MAX_TENANTS = 8 * MAX_HEADERS - 1;

    private final TenantLimits limits;
    private final String namespace;
    private final String route;

    private GatewayPolicies(TenantLimits limits, String namespace, String route) {
        this.limits = limits;
        this.namespace = Manifests.requireName("The namespace", namespace);
        this.route = Manifests.requireName("The route", route);
    }

    /** The keys are in the Secret {@code ROUTE-keys}, each under its tenant's id. Up to 127 tenants may have limits of their own. */
    public static GatewayPolicies of(TenantLimits limits, String namespace, String route) {
        if (limits.byTenant().size() > MAX_TENANTS) {
            throw new BadInputException(
                    "Envoy Gateway's rules can give at most " + MAX_TENANTS + " tenants limits of their own");
        }
        for (String tenant : limits.byTenant().keySet()) {
            if (!tenant.matches("(?!\\.\\.|\\.$)[-.\\w]{1,253}")) {
                throw new BadInputException("The tenant '" + Texts.excerpt(tenant)
                        + "' cannot be a key of a Secret, which has letters, digits, dashes, underscores and dots");
            }
        }
        return new GatewayPolicies(limits, namespace, route);
    }

    /** Returns a SecurityPolicy, and a BackendTrafficPolicy if any requests or tokens are limited. */
    public String toYaml() {

        List<Map<String, Object>> rules = rules();
        Map<String, Object> apiKeyAuth = Map.of(
                "credentialRefs",
                List.of(Map.of("group", "", "kind", "Secret", "name", route + "-keys")),
                "extractFrom",
                List.of(Map.of("headers", List.of("x-api-key", "Authorization"))),
                "forwardClientIDHeader",
                TENANT_HEADER,
                "sanitize",
                true);
        HasMetadata keys = policy("SecurityPolicy", "keys", "apiKeyAuth", apiKeyAuth);
        HasMetadata rates =
                policy("BackendTrafficPolicy", "limits", "rateLimit", Map.of("global", Map.of("rules", rules)));
        return Yaml.printAll(rules.isEmpty() ? List.of(keys) : List.of(keys, rates));
    }

    private HasMetadata policy(String kind, String suffix, String field, Map<String, ?> settings) {
        ObjectMeta metadata = new ObjectMetaBuilder()
                .withName(route + "-" + suffix)
                .withNamespace(namespace)
                .build();
        Map<String, String> target = Map.of("group", "gateway.networking.k8s.io", "kind", "HTTPRoute", "name", route);
        return Manifests.object(API, kind, metadata, Map.of("targetRefs", List.of(target), field, settings));
    }

    /** Envoy applies every rule that matches, so the default rules must exclude the tenants that have their own. */
    private List<Map<String, Object>> rules() {
        List<Map<String, Object>> others = new ArrayList<>(List.of(Map.of("name", TENANT_HEADER, "type", "Distinct")));
        List<Map<String, Object>> own = new ArrayList<>();
        limits.byTenant().forEach((tenant, tenantLimits) -> {
            others.add(Map.of("name", TENANT_HEADER, "type", "Exact", "value", tenant, "invert", true));
            own.addAll(rules(tenantLimits, List.of(Map.of("name", TENANT_HEADER, "type", "Exact", "value", tenant))));
        });
        return Lists.concat(rules(limits.usual(), others), own);
    }

    /** The rules are {@code shared}, or else each rule of the HTTPRoute would get a separate allowance. */
    private static List<Map<String, Object>> rules(Limits limits, List<Map<String, Object>> headers) {
        List<Map<String, Object>> selectors = new ArrayList<>();
        for (int from = 0; from < headers.size(); from += MAX_HEADERS) {
            selectors.add(Map.of("headers", headers.subList(from, Math.min(from + MAX_HEADERS, headers.size()))));
        }
        LongFunction<Map<String, Object>> rule = amount -> new HashMap<>(Map.of(
                "clientSelectors", selectors, "limit", Map.of("requests", amount, "unit", "Minute"), "shared", true));
        List<Map<String, Object>> rules = new ArrayList<>();
        limits.requestsPerMinute().ifPresent(amount -> rules.add(rule.apply(amount)));
        limits.tokensPerMinute().ifPresent(amount -> {
            Map<String, Object> tokens = rule.apply(amount);
            Map<String, String> total = Map.of("namespace", "io.envoy.ai_gateway", "key", "total");
            Map<String, Object> response = Map.of("from", "Metadata", "metadata", total);
            tokens.put("cost", Map.of("request", Map.of("from", "Number", "number", 0), "response", response));
            rules.add(tokens);
        });
        return rules;
    }

    /** The limits that these policies cannot enforce, or that need further setup. */
    public List<Finding> findings() {
        List<Limits> all =
                Lists.concat(List.of(limits.usual()), limits.byTenant().values());
        List<Finding> findings = new ArrayList<>();
        if (all.stream().anyMatch(it -> it.concurrency().isPresent())) {
            findings.add(Finding.of(
                    Finding.Code.NOT_MODELLED,
                    "Envoy Gateway has no limit on one tenant's concurrency, so that is left out.",
                    "Use TenantLimiter for it."));
        }
        if (all.stream().anyMatch(it -> it.tokensPerMinute().isPresent())) {
            findings.add(Finding.of(
                    Finding.Code.NOT_MODELLED,
                    "Token limits bind only if the route reports tokens, and Envoy charges them after the response.",
                    "Give the AIGatewayRoute llmRequestCosts: [{metadataKey: total, type: TotalToken}]."));
        }
        return List.copyOf(findings);
    }

    @Override
    public String toString() {
        return toYaml();
    }
}
