package io.gpuaas.cost.token;

import io.gpuaas.allocation.ledger.tokens.ModelTokens;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.quantity.Tokens;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Splits one model's cost among its tenants. Tenants are billed by the gateway's count, which the engines' count verifies. */
final class ModelSplit {
    final ModelLine model;
    final List<TenantLine> tenants = new ArrayList<>();
    final List<Finding> findings;

    private final String name;
    private final ModelTokens counted;
    private final Optional<PriceLookup> prices;
    private final Tokens gateway;

    /** The cost is empty if the model has no cards. */
    ModelSplit(
            String name,
            Optional<ModelCost> cost,
            ModelTokens counted,
            MissingTokens.Nameless nameless,
            TokenPolicy policy,
            Optional<PriceLookup> prices) {
        this.name = name;
        this.counted = counted;
        this.prices = prices;
        this.gateway = counted.gateway();
        Tokens all = counted.engine().orElse(gateway.plus(Tokens.of(0, counted.unlogged())));
        Tokens unattributed = counted.tenants().getOrDefault("", Tokens.NONE).plus(unexplained(all, gateway));
        TokenPolicy.Weights weights = cost.isPresent()
                ? policy.weightsOf(name, counted, all.plus(Tokens.of(0, Math.max(0, gateway.output() - all.output()))))
                : new TokenPolicy.Weights(BigDecimal.ZERO, BigDecimal.ZERO, BigDecimal.ZERO);

        MissingTokens missing = new MissingTokens(counted, gateway, nameless, weights);
        SortedMap<String, Tokens> named = new TreeMap<>(counted.tenants());
        Stream.concat(missing.withoutCost.stream(), missing.withoutCharge.stream())
                .forEach(tenant -> named.putIfAbsent(tenant, Tokens.NONE));
        named.remove("");
        Predicate<String> hasCost = tenant -> !missing.isMostlyMissing && !missing.withoutCost.contains(tenant);
        Tokens setAside = missing.withoutCost.stream()
                .map(tenant -> named.getOrDefault(tenant, Tokens.NONE))
                .reduce(missing.estimate, Tokens::plus);

        List<BigDecimal> shares = new ArrayList<>();
        named.forEach((tenant, tokens) -> shares.add(hasCost.test(tenant) ? weights.of(tokens) : BigDecimal.ZERO));
        shares.add(
                shares.stream().anyMatch(share -> share.signum() > 0)
                        ? weights.of(unattributed.plus(setAside))
                        : BigDecimal.ONE);
        Iterator<Money> costs =
                cost.map(it -> it.split(shares)).orElse(List.of()).iterator();
        named.forEach((tenant, tokens) -> add(
                Optional.of(tenant),
                tokens,
                cost.map(it -> costs.next()).filter(it -> hasCost.test(tenant)),
                missing.withoutCharge.contains(tenant) ? Optional.empty() : pricedAs(tenant, tokens)));
        Optional<Money> rest = cost.map(it -> costs.next());
        if (!unattributed.equals(Tokens.NONE)
                || rest.filter(it -> it.amount().signum() != 0).isPresent()) {
            add(Optional.empty(), unattributed, rest, prices.map(it -> Map.of()));
        }

        Reconciliation check =
                new Reconciliation(name, cost, counted, gateway, weights, unattributed.plus(missing.estimate));
        this.findings = check.findings(missing, setAside, prices.isPresent());
        this.model = ImmutableModelLine.builder()
                .model(name)
                .gpuTime(cost.map(it -> it.line().usage().allocated()).orElse(GpuTime.ZERO))
                .cost(cost.map(it -> it.line().cost()))
                .tokens(all)
                .costPerMillionOutput(
                        cost.filter(it -> all.output() > 0 && !missing.isMostlyMissing && check.coversItsCards())
                                .map(it -> it.perMillion(all.output() + missing.estimate.output())))
                .charge(prices.filter(it ->
                                tenants.stream().allMatch(line -> line.charge().isPresent()))
                        .map(it -> tenants.stream()
                                .flatMap(line -> line.charge().stream())
                                .reduce(it.nothing(), Money::plus)))
                .build();
    }

    /** Records with no model get no charge. They are reported as a finding, and must not stop other tenants' bills. */
    private Optional<Map<String, Tokens>> pricedAs(String tenant, Tokens tokens) {
        return prices.filter(it -> !name.isEmpty())
                .map(list -> counted
                        .byName()
                        .getOrDefault(tenant, Map.of(new ModelTokens.RequestedName(name, ""), tokens))
                        .entrySet()
                        .stream()
                        .collect(Collectors.toMap(
                                it -> list.listedName(name, it.getKey()),
                                Map.Entry::getValue,
                                Tokens::plus,
                                TreeMap::new)));
    }

    private void add(
            Optional<String> tenant, Tokens tokens, Optional<Money> cost, Optional<Map<String, Tokens>> pricedAs) {
        tenants.add(ImmutableTenantLine.builder()
                .tenant(tenant)
                .model(name)
                .tokens(tokens)
                .cost(cost)
                .charge(prices.flatMap(list -> pricedAs.map(list::charge)))
                .pricedAs(pricedAs.orElse(Map.of()))
                .build());
    }

    /** The tokens that the gateway did not count. Cached tokens are capped at the missing input, as a gateway may not log them. */
    static Tokens unexplained(Tokens all, Tokens gateway) {
        long input = Math.max(0, all.input() - gateway.input());
        return Tokens.of(input, Math.max(0, all.output() - gateway.output()))
                .withCached(Math.min(input, Math.max(0, all.cached() - gateway.cached())));
    }
}
