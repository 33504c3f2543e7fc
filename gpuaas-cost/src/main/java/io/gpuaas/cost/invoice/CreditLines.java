package io.gpuaas.cost.invoice;

import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.books.Chargeback;
import io.gpuaas.cost.books.Entry;
import io.gpuaas.cost.books.PayerLine;
import io.gpuaas.cost.policy.CostPolicy;
import io.gpuaas.cost.policy.Credit;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.time.Span;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Adds a cost policy's credits. One for time gives back what that time was charged, to whoever was charged. */
record CreditLines(CostPolicy policy, Drafts drafts, HeldUseReader reader, CommitmentCover cover) {
    void add(Chargeback chargeback, Optional<TokenLines> tokens) {
        Map<Boolean, List<Credit>> byIsForTime = policy.credits().stream()
                .filter(it ->
                        drafts.window.overlap(it.window(drafts.window.zone())).isPresent())
                .collect(Collectors.partitioningBy(it -> it.amount().isEmpty()));
        List<Credit> forTime = byIsForTime.getOrDefault(true, List.of());
        Map<HeldUse.Group, Map<String, ExactSteps>> credited =
                forTime.isEmpty() || drafts.payers().stream().allMatch(this::paysListPrices)
                        ? Map.of()
                        : reader.credited(forTime);
        Function<HeldUse.Group, Map<String, ExactSteps>> timeOf = group -> credited.getOrDefault(group, Map.of());
        for (PayerLine line : chargeback.lines()) {
            Draft draft = drafts.of(line.key().get(policy.payer()).orElse(""));
            if (forTime.isEmpty() || paysListPrices(draft)) {
                line.entries().stream()
                        .filter(it -> it.kind() == Entry.Kind.CREDIT)
                        .forEach(it -> add(draft, it.description(), Sums.negated(it.amount())));
            } else {
                byIsForTime.getOrDefault(false, List.of()).stream()
                        .filter(it -> it.payer().equals(Optional.of(draft.payer.name())))
                        .forEach(it -> add(draft, it.reason(), it.amount().orElseThrow()));
                new TreeMap<>(new GpuLines(draft, cover, drafts.window).chargedFor(timeOf, draft.commitments))
                        .forEach((reason, exact) -> add(draft, reason, Decimals.amount(drafts.currency, exact)));
            }
        }
        tokens.ifPresent(it -> addForServing(it, timeOf));
    }

    private boolean paysListPrices(Draft draft) {
        return draft.serving.isEmpty()
                && draft.terms.rules().isEmpty()
                && draft.terms.tiers().isEmpty()
                && cover.coveredOf(draft.payer.name()).isEmpty();
    }

    private void addForServing(TokenLines tokens, Function<HeldUse.Group, Map<String, ExactSteps>> timeOf) {
        Map<String, Map<String, BigDecimal>> byModel = new TreeMap<>();
        drafts.payers().stream()
                .flatMap(it -> it.serving.stream())
                .forEach(use -> new Portion(use, use.parts(), Optional.empty())
                        .split(timeOf.apply(use.group()), Span.of(drafts.window))
                        .forEach((reason, time) -> byModel.computeIfAbsent(use.servedModel(), it -> new TreeMap<>())
                                .merge(reason, Decimals.hours(time).multiply(use.listPerGpuHour()), BigDecimal::add)));
        byModel.forEach((model, costs) -> costs.forEach((reason, exact) -> tokens.shareAsCost(
                model, Decimals.amount(drafts.currency, exact), drafts, (draft, part) -> add(draft, reason, part))));
    }

    private static void add(Draft draft, String reason, Money amount) {
        if (amount.amount().signum() != 0) {
            draft.lines.add(InvoiceLine.ofAmount(InvoiceLine.Kind.CREDIT, reason, Sums.negated(amount)));
        }
    }
}
