package io.gpuaas.cost.request;

import io.gpuaas.allocation.limit.Limits;
import io.gpuaas.allocation.limit.TenantLimits;
import io.gpuaas.allocation.mig.MigLayout;
import io.gpuaas.cost.amount.Require;
import io.gpuaas.cost.document.Typed;
import io.gpuaas.metrics.dialect.NvidiaNames;
import io.gpuaas.model.document.Choices;
import io.gpuaas.model.document.Fields;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.text.KubeNames;
import io.gpuaas.model.value.Lists;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** A catalog as YAML or JSON. */
final class CatalogFile {
    static final String WHAT = "a catalog";
    static final List<String> KEYS = List.of("teams", "images", "offers", "prometheus", "limits", "tenants");
    private static final List<String> LIMIT_KEYS = List.of("requestsPerMinute", "tokensPerMinute", "concurrency");

    private CatalogFile() {}

    static Catalog read(Fields top) {
        top.limit(200, "offers");
        top.limit(5000, "teams", "tenants");
        Set<List<String>> seen = new HashSet<>();
        List<Catalog.Team> teams = top.list(
                "teams",
                List.of("name", "namespace", "queues", "users", "maxGpus", "maxHours", "priorityClass", "priority"),
                fields -> team(fields).filter(it -> isNew(fields, "name", List.of("team", it.name()), seen)));
        Optional<String> prometheus = top.optional("prometheus", CatalogFile::address);
        List<Catalog.Offer> offers = top.list(
                "offers",
                List.of(
                        "cluster",
                        "flavor",
                        "model",
                        "gpusPerNode",
                        "isolation",
                        "profiles",
                        "replicas",
                        "resource",
                        "runtimeClass",
                        "pool",
                        "prometheus"),
                fields -> offer(fields, prometheus)
                        .filter(it -> isNew(fields, "flavor", List.of("offer", it.cluster(), it.flavor()), seen)));
        List<String> images = top.values("images", CatalogFile::image);
        if (!teams.isEmpty() && images.isEmpty() && top.isSound()) {
            top.fault(
                    "images",
                    "missing; list those that teams may run, such as registry.example.com/*, or \"*\" for any");
        }

        Optional<TenantLimits> limits = tenantLimits(top, seen);
        return top.finish(() -> new Catalog(teams, offers, images, limits));
    }

    private static String address(String text) {
        if (!text.matches("https?://[-\\w.]+(:\\d+)?(/[-\\w./]*)?")) {
            throw new BadInputException(
                    "write it as http://prometheus.monitoring:9090, with no password, since it goes into Git");
        }
        return text;
    }

    private static boolean isNew(Fields fields, String key, List<String> identity, Set<List<String>> seen) {
        boolean isNew = seen.add(identity);
        if (!isNew) {
            fields.fault(key, "it is listed twice; keep one");
        }
        return isNew;
    }

    /** A star right after a host's name would let in registry.example.com.other.net. */
    private static String image(String text) {
        if (!text.matches("\\*|[^*]+|[^*]+/[^*]*\\*")) {
            throw new BadInputException("a star may only end an entry, after a slash: registry.example.com/*");
        }
        return text;
    }

    private static Optional<Catalog.Team> team(Fields fields) {
        Optional<String> name = fields.required("name", "search", KubeNames::labelValue);
        Optional<String> namespace = fields.required("namespace", "search", KubeNames::dnsLabel);
        List<String> queues = fields.values("queues", KubeNames::objectName);
        if (queues.isEmpty() && fields.isSound()) {
            fields.fault("queues", "missing; list the LocalQueues of its namespace that it may use");
        }
        fields.requireFilled("users", "maxGpus", "maxHours");
        List<String> users = fields.values("users", it -> it);
        Optional<Integer> maxGpus = fields.optional("maxGpus", Typed::count);
        Optional<Duration> maxTime = fields.optional("maxHours", Typed::hours);
        Optional<String> priorityClass = fields.optional("priorityClass", KubeNames::objectName);
        if (fields.has("priorityClass") != fields.has("priority")) {
            fields.fault(
                    "priority",
                    "give both the priorityClass, which is a WorkloadPriorityClass, and its value as priority");
        }
        int priority = fields.optional(
                        "priority", it -> it.startsWith("-") ? -Typed.count(it.substring(1)) : Typed.count(it))
                .orElse(0);
        return fields.build(() -> new Catalog.Team(
                name.orElseThrow(), namespace.orElseThrow(), queues, users, maxGpus, maxTime, priorityClass, priority));
    }

    private static Optional<Catalog.Offer> offer(Fields fields, Optional<String> defaultPrometheus) {
        Optional<String> prometheus =
                fields.optional("prometheus", CatalogFile::address).or(() -> defaultPrometheus);
        Optional<String> cluster = fields.required("cluster", "prod", KubeNames::labelValue);
        Optional<String> flavor = fields.required("flavor", "h100", it -> it);
        Optional<CardModel> model = fields.required("model", "NVIDIA H100 80GB HBM3", CardModel::of);
        Function<String, Integer> positive = text -> (int) Require.within("It", Typed.count(text), 1, 1000);
        int gpusPerNode = fields.optional("gpusPerNode", positive).orElse(8);
        int replicas = fields.optional("replicas", positive).orElse(1);
        List<MigProfile> profiles = fields.values("profiles", text -> {
            MigProfile profile = MigProfile.of(text);
            model.ifPresent(it -> MigLayout.of(it.name(), profile.toString()));
            return profile;
        });
        if (replicas > 1) {
            fields.forbid(
                    "a time slice has no isolation but orchestration, and no profile here", "isolation", "profiles");
        }
        Isolation isolation = fields.optional("isolation", Choices.parser(Isolation.class))
                .orElse(replicas > 1 ? Isolation.ORCHESTRATION : Isolation.PARTITION);
        Optional<String> runtimeClass = fields.optional("runtimeClass", KubeNames::objectName);
        if (isolation == Isolation.VIRTUAL_MACHINE && !fields.has("runtimeClass")) {
            fields.fault("runtimeClass", "missing; a virtual machine needs one, such as kata-qemu-nvidia-gpu");
        }
        Optional<String> resource = fields.optional("resource", text -> {
            if (!text.matches("[a-z0-9][-a-z0-9.]{0,200}/\\w([-\\w.]{0,61}\\w)?") || profiles.size() > 1) {
                throw new BadInputException(
                        "write it as " + NvidiaNames.SHARED_GPU + ", for an offer with at most one profile");
            }
            return text;
        });
        Optional<String> pool = fields.optional("pool", it -> it);
        return fields.build(() -> new Catalog.Offer(
                cluster.orElseThrow(),
                flavor.orElseThrow(),
                model.orElseThrow(),
                gpusPerNode,
                isolation,
                profiles,
                replicas,
                resource,
                runtimeClass,
                pool,
                prometheus));
    }

    /** A tenant's entry changes only the limits that it names. */
    private static Optional<TenantLimits> tenantLimits(Fields top, Set<List<String>> seen) {
        Limits defaults = top.mapping("limits", LIMIT_KEYS, fields -> limits(fields, Limits.none()))
                .orElse(Limits.none());
        Map<String, Limits> byTenant = new HashMap<>();
        for (Map.Entry<String, Limits> own : top.list(
                "tenants",
                Lists.concat(List.of("id"), LIMIT_KEYS),
                fields -> fields.required("id", "ads", it -> it)
                        .filter(id -> isNew(fields, "id", List.of("tenant", id), seen))
                        .flatMap(id -> limits(fields, defaults).map(it -> Map.entry(id, it))))) {
            byTenant.put(own.getKey(), own.getValue());
        }
        return Optional.of(TenantLimits.of(defaults, byTenant)).filter(it -> top.has("limits") || top.has("tenants"));
    }

    private static Optional<Limits> limits(Fields fields, Limits defaults) {
        fields.requireFilled(LIMIT_KEYS.toArray(String[]::new));
        Limits requests = fields.optional("requestsPerMinute", it -> defaults.withRequestsPerMinute(Typed.count(it)))
                .orElse(defaults);
        Limits tokens = fields.optional("tokensPerMinute", it -> requests.withTokensPerMinute(Typed.count(it)))
                .orElse(requests);
        Limits all = fields.optional("concurrency", it -> tokens.withConcurrency(Typed.count(it)))
                .orElse(tokens);
        return fields.build(() -> all);
    }
}
