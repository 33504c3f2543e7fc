package io.gpuaas.cost.token;

import io.gpuaas.allocation.serving.ModelTokens;
import io.gpuaas.cost.statement.Line;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.internal.Texts;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.quantity.Tokens;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;

/** Splits one model's cost among its tenants. The gateway's count bills, and the engines' count checks it. */
final class ModelSplit {
    private static final double TOLERATED_GAP = 0.03;

    final ModelLine model;
    final List<TenantLine> tenants = new ArrayList<>();
    final List<Finding> findings = new ArrayList<>();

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
                policy.prices().map(it -> it.charge(name, tokens))));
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
        reconcile("'" + Texts.excerpt(name) + "'", counted, gateway);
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

    private void reconcile(String name, ModelTokens counted, Tokens gateway) {
        counted.engine()
                .filter(engine -> !counted.tenants().isEmpty()
                        && (isGap(engine.output(), gateway.output()) || isGap(engine.input(), gateway.input())))
                .ifPresent(
                        engine -> findings.add(
                                Finding.of(
                                        Finding.Code.TOKEN_GAP,
                                        "The engines of " + name + " counted " + engine + ", and its gateway " + gateway
                                                + ". What only the engines saw is unattributed.",
                                        "Look for lost records, streams without usage, and traffic around the gateway; or, if the gateway has more, for engines that are not scraped.")));
        if (counted.isFolded()) {
            findings.add(Finding.of(
                    Finding.Code.TENANTS_FOLDED,
                    "The Endpoint Picker counted some tenants of " + name
                            + " as 'other', so any tenant's own line may be short.",
                    "It keeps only 1,000 tenants apart. Bill from the gateway's access logs."));
        }
        if (model.cost().isEmpty() || !counted.cardless().isEmpty()) {
            findings.add(
                    Finding.of(
                            Finding.Code.MODEL_WITHOUT_CARDS,
                            (counted.cardless().isEmpty()
                                            ? "No engine or holder is known for " + name
                                            : "These engines of " + name + " are on no card of the ledger: "
                                                    + Texts.some(counted.cardless().stream()
                                                            .map(pod -> pod.isEmpty() ? "one with no pod label" : pod)
                                                            .toList()))
                                    + ". Its cost is " + (model.cost().isEmpty() ? "unknown." : "too low."),
                            "Scrape vLLM with its pod and namespace labels, or label its holders served_model. If it is an adapter or another name, give --alias."));
        }
    }

    private static boolean isGap(long engine, long gateway) {
        return (double) Math.abs(engine - gateway) > TOLERATED_GAP * (double) engine;
    }
}
