package io.gpuaas.cost.invoice;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.rate.TokenPrices;
import io.gpuaas.cost.token.TenantLine;
import io.gpuaas.cost.token.TokenStatement;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.quantity.Tokens;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;

/** Charges tenants for their tokens, in place of the GPU time that served them. A tenant is the payer of that name. */
final class TokenLines {
    private static final int MILLION = 1_000_000;
    private static final String UNIT = "million tokens";

    private final TokenStatement statement;

    TokenLines(TokenStatement statement) {
        this.statement = statement;
    }

    /** The models that have a tenant. The GPU time of any other stays with its holder. */
    Set<String> models() {
        return statement.tenants().stream()
                .filter(it -> it.tenant().isPresent() && !it.model().isEmpty())
                .map(TenantLine::model)
                .collect(Collectors.toSet());
    }

    Ledger labelledLedger() {
        return statement.labelledLedger();
    }

    private static Map<String, List<HeldUse>> servingOf(Drafts drafts) {
        return drafts.payers().stream()
                .flatMap(it -> it.serving.stream())
                .collect(Collectors.groupingBy(HeldUse::servedModel));
    }

    /** Shares an amount among those who bear a model's cost. With a price list nobody does. */
    void shareAsCost(String model, Money amount, Drafts drafts, BiConsumer<Draft, Money> give) {
        if (statement.policy().prices().isEmpty()) {
            Sums.split(
                    amount,
                    statement.tenants().stream()
                            .filter(it -> it.model().equals(model) && it.cost().isPresent())
                            .toList(),
                    it -> it.cost().orElseThrow().amount(),
                    (line, part) -> line.tenant()
                            .ifPresentOrElse(
                                    tenant -> give.accept(drafts.of(tenant), part),
                                    () -> share(part, servingOf(drafts).getOrDefault(model, List.of()), drafts, give)));
        }
    }

    void add(Drafts drafts) {
        Map<String, List<HeldUse>> byModel = servingOf(drafts);
        for (TenantLine line : statement.tenants()) {
            line.tenant().map(drafts::of).ifPresent(draft -> charge(line, draft));
            List<HeldUse> holders = byModel.getOrDefault(line.model(), List.of());
            line.cost()
                    .filter(it -> !holders.isEmpty() && line.tenant().isPresent())
                    .ifPresent(
                            cost -> share(cost, holders, drafts, (draft, part) -> draft.cost = draft.cost.minus(part)));
            line.cost()
                    .filter(it -> !holders.isEmpty()
                            && line.tenant().isEmpty()
                            && statement.policy().prices().isEmpty()
                            && it.amount().signum() != 0)
                    .ifPresent(cost -> share(
                            cost,
                            holders,
                            drafts,
                            (draft, part) -> draft.lines.add(InvoiceLine.ofAmount(
                                    InvoiceLine.Kind.TOKENS,
                                    "GPU time of " + line.model() + " that no tenant's tokens account for",
                                    part))));
        }
        byModel.forEach((model, holders) -> holders.forEach(it -> drafts.of(it.payer())
                .notes
                .add("The GPU time that served " + model + " is charged to its tenants as tokens.")));
        statement.findings().forEach(drafts.findings::add);
    }

    private static void share(Money whole, List<HeldUse> holders, Drafts drafts, BiConsumer<Draft, Money> give) {
        Map<String, BigDecimal> costs = new TreeMap<>();
        holders.forEach(it -> costs.merge(
                it.payer(),
                it.parts().integralUntil(drafts.window.end().toEpochMilli()).multiply(it.listPerGpuHour()),
                BigDecimal::add));
        Sums.split(
                whole,
                List.copyOf(costs.entrySet()),
                Map.Entry::getValue,
                (payer, part) -> give.accept(drafts.of(payer.getKey()), part));
    }

    private void charge(TenantLine line, Draft draft) {
        line.cost().ifPresent(it -> draft.cost = draft.cost.plus(it));
        Optional<TokenPrices> prices = statement.policy().prices();
        if ((prices.isPresent() ? line.charge() : line.cost()).isEmpty()) {
            draft.unknown.add("The price of some tokens" + (line.model().isEmpty() ? "" : " of " + line.model()));
        } else if (prices.isPresent()) {
            line.pricedAs().forEach((name, tokens) -> {
                atPrice(
                        draft,
                        name + ", input tokens",
                        tokens.input() - tokens.cached(),
                        prices.get().charge(name, Tokens.of(MILLION, 0)));
                atPrice(
                        draft,
                        name + ", cached input tokens",
                        tokens.cached(),
                        prices.get().charge(name, Tokens.of(MILLION, 0).withCached(MILLION)));
                atPrice(
                        draft,
                        name + ", output tokens",
                        tokens.output(),
                        prices.get().charge(name, Tokens.of(0, MILLION)));
            });
        } else {
            atCost(line, line.cost().orElseThrow(), draft);
        }
    }

    private static void atPrice(Draft draft, String description, long tokens, Money perMillion) {
        if (tokens != 0) {
            draft.lines.add(InvoiceLine.priced(
                            InvoiceLine.Kind.TOKENS, description, BigDecimal.valueOf(tokens, 6), UNIT, perMillion)
                    .build());
        }
    }

    private static void atCost(TenantLine line, Money cost, Draft draft) {
        BigDecimal millions =
                BigDecimal.valueOf(line.tokens().input() + line.tokens().output(), 6);
        if (millions.signum() > 0) {
            draft.lines.add(InvoiceLine.priced(
                            InvoiceLine.Kind.TOKENS,
                            line.model() + ", input and output tokens at cost",
                            millions,
                            UNIT,
                            Sums.divided(cost, millions, 9))
                    .amount(cost)
                    .build());
        }
    }
}
