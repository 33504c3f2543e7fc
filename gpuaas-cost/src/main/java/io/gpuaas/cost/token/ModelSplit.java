package io.gpuaas.cost.token;

import io.gpuaas.allocation.serving.ModelTokens;
import io.gpuaas.cost.rate.TokenPrices;
import io.gpuaas.cost.statement.Line;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.quantity.Tokens;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;

/** Splits one model's cost among its tenants. The gateway's count bills, and the engines' count checks it. */
final class ModelSplit {

    final ModelLine model;
    final List<TenantLine> tenants = new ArrayList<>();
    final List<Finding> findings;

    /** The line is the model's in a statement of its cards, if it has any. */
    ModelSplit(String name, Optional<Line> line, ModelTokens counted, TokenPolicy policy) {
        Tokens gateway = counted.tenants().values().stream().reduce(Tokens.NONE, Tokens::plus);
        Tokens all = counted.engine().orElse(gateway);
        Optional<Money> cost = line.map(Line::cost);
        SortedMap<String, Tokens> named = counted.tenants().tailMap("\0");
        Tokens unattributed = counted.tenants().getOrDefault("", Tokens.NONE).plus(unexplained(all, gateway));

        TokenPolicy.Weights weights = cost.isPresent()
                ? policy.weightsOf(name, counted, all)
                : new TokenPolicy.Weights(BigDecimal.ZERO, BigDecimal.ZERO, BigDecimal.ZERO);
        List<BigDecimal> shares =
                new ArrayList<>(named.values().stream().map(weights::of).toList());
        shares.add(shares.stream().anyMatch(share -> share.signum() > 0) ? weights.of(unattributed) : BigDecimal.ONE);
        Iterator<Money> costs =
                cost.map(whole -> whole.split(shares)).orElse(List.of()).iterator();
        named.forEach((tenant, tokens) -> add(
                Optional.of(tenant),
                name,
                tokens,
                cost.map(it -> costs.next()),
                policy.prices()
                        .flatMap(it -> charge(it, name, counted.byName().getOrDefault(tenant, Map.of(name, tokens))))));
        Optional<Money> rest = cost.map(it -> costs.next());
        Optional<Money> nothing = policy.prices().map(it -> Money.zero(it.currency()));
        if (!unattributed.equals(Tokens.NONE)
                || rest.filter(it -> it.amount().signum() != 0).isPresent()) {
            add(Optional.empty(), name, unattributed, rest, nothing);
        }
        this.model = ImmutableModelLine.builder()
                .model(name)
                .gpuTime(line.map(it -> it.usage().allocated()).orElse(GpuTime.ZERO))
                .cost(cost)
                .tokens(all)
                .costPerMillionOutput(line.filter(it -> all.output() > 0).map(it -> perMillion(it, all.output())))
                .charge(nothing.map(zero ->
                        tenants.stream().flatMap(it -> it.charge().stream()).reduce(zero, Money::plus)))
                .build();
        this.findings = Reconciliation.of(model, counted, gateway, policy);
    }

    /** Records that name no model have a finding, and must not stop the other tenants' bills. */
    private static Optional<Money> charge(TokenPrices prices, String model, Map<String, Tokens> byName) {
        return byName.entrySet().stream()
                .filter(it -> !model.isEmpty())
                .map(it -> prices.charge(prices.lists(it.getKey()) ? it.getKey() : model, it.getValue()))
                .reduce(Money::plus);
    }

    private void add(
            Optional<String> tenant, String name, Tokens tokens, Optional<Money> cost, Optional<Money> charge) {
        tenants.add(ImmutableTenantLine.builder()
                .tenant(tenant)
                .model(name)
                .tokens(tokens)
                .cost(cost)
                .charge(charge)
                .build());
    }

    /** A gateway that logs no cached tokens leaves only its missing input unexplained. */
    private static Tokens unexplained(Tokens all, Tokens gateway) {
        long input = Math.max(0, all.input() - gateway.input());
        return Tokens.of(input, Math.max(0, all.output() - gateway.output()))
                .withCached(Math.min(input, Math.max(0, all.cached() - gateway.cached())));
    }

    /** From the cost before it is rounded, which for a short window is a large part of it. */
    private static Money perMillion(Line line, long output) {
        BigDecimal exact =
                line.charges().stream().map(charge -> charge.cost().amount()).reduce(BigDecimal.ZERO, BigDecimal::add);
        return Money.of(
                line.cost().currency(),
                exact.movePointRight(6).divide(BigDecimal.valueOf(output), 6, RoundingMode.HALF_EVEN));
    }
}
