package io.gpuaas.cost.invoice;

import io.gpuaas.allocation.ledger.Key;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.allocation.ledger.tokens.ServedModels;
import io.gpuaas.cost.contract.Contracts;
import io.gpuaas.cost.contract.PriceRule;
import io.gpuaas.cost.policy.CostPolicy;
import io.gpuaas.cost.policy.Credit;
import io.gpuaas.cost.statement.HeldPrices;
import io.gpuaas.cost.statement.PricedItem;
import io.gpuaas.metrics.dialect.JobDetails;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import io.gpuaas.model.value.Lists;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sums the ledger's holdings by payer and agreed price, in one pass. */
final class HeldUseReader {
    private static final List<String> POD = List.of("namespace", "pod", JobDetails.JOB);

    private final Ledger ledger;
    private final Contracts contracts;
    private final CostPolicy policy;
    private final Set<String> tokenModels;
    private final HeldPrices prices;
    private final List<String> owners;

    /** Each set of conditions that a rule has is a view of the ledger. The first has none. */
    private final Map<Map<String, String>, Integer> viewIds = new LinkedHashMap<>(Map.of(Map.of(), 0));

    private final Set<Integer> matchedViews = new HashSet<>(Set.of(0));
    private final Map<PriceRule, ExactSteps> ruleTimes = new HashMap<>();
    private final List<HeldUse> uses = new ArrayList<>();
    private final Set<String> modelsOfPlatform = new TreeSet<>();
    private @Nullable Map<HeldUse.Group, Map<String, ExactSteps>> byPod;

    /** The levels are those that have contracts. Time that served one of the models is paid for by tokens. */
    HeldUseReader(Ledger ledger, Billing billing, List<String> levels, Set<String> tokenModels) {
        this.ledger = ledger;
        this.contracts = billing.contracts();
        this.policy = billing.policy();
        this.tokenModels = tokenModels;
        this.prices = new HeldPrices(billing.rates(), ledger);
        this.owners = Lists.concat(List.of(policy.payer()), levels);
        rules().forEach(rule -> viewIds.putIfAbsent(rule.conditions(), viewIds.size()));
        Map<HeldUse.Group, Map<String, ExactSteps>> groups =
                read(List.of(), Map.of(), (key, times) -> Map.of("", List.of(Objects.requireNonNull(times.get(0)))));
        List<PricedItem> items = prices.items();
        groups.forEach(
                (group, all) -> applyRules(group, items.get(group.item()), all.getOrDefault("", ExactSteps.ZERO)));
    }

    private Stream<PriceRule> rules() {
        return contracts.allTerms().flatMap(it -> it.rules().stream());
    }

    /** Sums each group's time under names, which come from more dimensions or from more views. Those views have negative ids. */
    private Map<HeldUse.Group, Map<String, ExactSteps>> read(
            List<String> holders,
            Map<Integer, Ledger> moreViews,
            BiFunction<Key, Map<Integer, Span>, Map<String, List<Span>>> named) {
        List<String> dimensions = Stream.of(
                        owners,
                        holders,
                        tokenModels.isEmpty() ? List.<String>of() : List.of(ServedModels.MODEL_LABEL),
                        policy.platformNamespaces().isEmpty() ? List.<String>of() : List.of("namespace"))
                .flatMap(List::stream)
                .distinct()
                .toList();
        Map<Integer, Ledger> views = new HashMap<>(moreViews);
        viewIds.forEach((conditions, id) -> views.put(id, narrowed(conditions)));
        Map<HeldUse.Group, Map<String, ExactSteps.Sum>> sums = new LinkedHashMap<>();
        Map<CardShare, BiConsumer<Key, Map<Integer, Span>>> visitors = new HashMap<>();
        ledger.visitHeld(
                views,
                dimensions,
                share -> visitors.computeIfAbsent(share, it -> {
                    BiConsumer<Span, HeldPrices.Visitor> priced = prices.of(share);
                    BigDecimal parts = BigDecimal.valueOf(share.parts());
                    BigDecimal units = unitsPerCard(share);
                    return (key, times) -> valuesOf(key).ifPresent(values -> {
                        Set<Integer> ofRules = moreViews.isEmpty()
                                ? times.keySet()
                                : times.keySet().stream().filter(id -> id >= 0).collect(Collectors.toSet());
                        named.apply(key, times)
                                .forEach((name, spans) -> spans.forEach(span -> priced.accept(
                                        span,
                                        (item, from, to) -> sums.computeIfAbsent(
                                                        new HeldUse.Group(values, item, units, ofRules),
                                                        group -> new HashMap<>())
                                                .computeIfAbsent(name, same -> new ExactSteps.Sum())
                                                .add(from, to, parts))));
                    });
                }));
        Map<HeldUse.Group, Map<String, ExactSteps>> built = new LinkedHashMap<>();
        sums.forEach((group, own) -> own.forEach((pod, sum) ->
                built.computeIfAbsent(group, it -> new HashMap<>()).put(pod, sum.build())));
        return built;
    }

    private Ledger narrowed(Map<String, String> conditions) {
        Ledger view = ledger;
        for (Map.Entry<String, String> condition : conditions.entrySet()) {
            view = view.where(condition.getKey(), condition.getValue());
        }
        return view;
    }

    private static BigDecimal unitsPerCard(CardShare share) {
        return share.profile() == null || share.parts() == 0
                ? BigDecimal.ONE
                : Texts.trimmed(BigDecimal.valueOf(share.deviceParts())
                        .divide(BigDecimal.valueOf(share.parts()), ExactSteps.PRECISION));
    }

    /** Empty for the platform's own time. */
    private Optional<List<String>> valuesOf(Key key) {
        String served = tokenModels.isEmpty()
                ? ""
                : key.get(ServedModels.MODEL_LABEL)
                        .filter(tokenModels::contains)
                        .orElse("");
        if (isOfPlatform(key, policy)) {
            Optional.of(served).filter(it -> !it.isEmpty()).ifPresent(modelsOfPlatform::add);
            return Optional.empty();
        }
        List<String> values = new ArrayList<>(owners.size() + 1);
        owners.forEach(name -> values.add(key.get(name).orElse("")));
        values.add(served);
        return Optional.of(values);
    }

    static boolean isOfPlatform(Key key, CostPolicy policy) {
        return !policy.platformNamespaces().isEmpty()
                && policy.platformNamespaces().contains(key.get("namespace").orElse(""));
    }

    /** A holder's pod, or else its job, with any namespace. */
    static String podOf(Key key) {
        return Stream.of(key.get("namespace"), key.get("pod").or(() -> key.get(JobDetails.JOB)))
                .flatMap(Optional::stream)
                .reduce((namespace, name) -> namespace + "/" + name)
                .orElse("(unnamed)");
    }

    private void applyRules(HeldUse.Group group, PricedItem item, ExactSteps all) {
        matchedViews.addAll(group.views());
        String payer = group.values().get(0);
        ExactSteps rest = all;
        for (PriceRule rule : payer.isEmpty()
                ? List.<PriceRule>of()
                : contracts.termsOf(payer).rules()) {
            if (group.views().contains(viewIds.get(rule.conditions()))) {
                ExactSteps own = rest.times(ruleTimes.computeIfAbsent(
                        rule, it -> ExactSteps.during(it.timesIn(ledger.window()), BigDecimal.ONE)));
                uses.add(new HeldUse(group, item, Optional.of(rule), own, all));
                rest = rest.minus(own);
            }
        }
        uses.add(new HeldUse(group, item, Optional.empty(), rest, all));
    }

    List<HeldUse> uses() {
        return uses.stream().filter(it -> !it.parts().isZero()).toList();
    }

    /** The models that the platform's own namespaces served for tenants. */
    Set<String> modelsOfPlatform() {
        return modelsOfPlatform;
    }

    /** The rules whose conditions no payer's holding meets, as with a misspelt value. */
    List<String> unmatchedRules() {
        return rules().filter(it -> !matchedViews.contains(viewIds.get(it.conditions())))
                .map(it -> Texts.excerpt(it.name() + " " + it.conditions()))
                .distinct()
                .toList();
    }

    /** Each group's credited time, by the credit's reason. Time that two credits cover goes to the first. */
    Map<HeldUse.Group, Map<String, ExactSteps>> credited(List<Credit> credits) {
        Window window = ledger.window();
        Map<Integer, Ledger> views = new HashMap<>();
        for (int i = 0; i < credits.size(); i++) {
            views.put(
                    -1 - i,
                    narrowed(credits.get(i).conditions())
                            .during(window.overlap(credits.get(i).window(window.zone()))
                                    .orElseThrow()));
        }
        return read(List.of(), views, (key, times) -> {
            Map<String, List<Span>> byReason = new HashMap<>();
            List<Span> taken = new ArrayList<>();
            new TreeMap<>(times).headMap(0, false).descendingMap().forEach((id, span) -> {
                byReason.computeIfAbsent(credits.get(-1 - id).reason(), it -> new ArrayList<>())
                        .addAll(span.without(taken));
                taken.add(span);
            });
            return byReason;
        });
    }

    /** The first call reads the ledger again, once for all groups. */
    synchronized Map<String, ExactSteps> podsOf(HeldUse.Group group) {
        if (byPod == null) {
            byPod = read(
                    POD, Map.of(), (key, times) -> Map.of(podOf(key), List.of(Objects.requireNonNull(times.get(0)))));
        }
        return byPod.getOrDefault(group, Map.of());
    }
}
