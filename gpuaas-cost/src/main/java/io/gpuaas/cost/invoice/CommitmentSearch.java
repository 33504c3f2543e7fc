package io.gpuaas.cost.invoice;

import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.contract.Commitment;
import io.gpuaas.cost.contract.Terms;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.value.Lists;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Currency;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;

/** Finds the cheapest commitments, by pricing a payer's use again under each size that it tries. */
final class CommitmentSearch {
    /** Up to this many GPUs every size is tried. Above it the search narrows in, which is exact unless tiers make large use cheaper. */
    private static final int SIZES = 32;

    private final Invoicing invoicing;
    private final Currency currency;
    private final Map<CardModel, Money> highestPrices = new HashMap<>();

    CommitmentSearch(Invoicing invoicing) {
        this.invoicing = invoicing;
        this.currency = invoicing.drafts.currency;
        invoicing
                .billing
                .contracts()
                .allTerms()
                .flatMap(this::commitmentsOf)
                .forEach(it -> highestPrices.merge(
                        it.model(), it.perHour(currency), BinaryOperator.maxBy(Comparator.naturalOrder())));
    }

    /** Those that hold in the period, or later. */
    private Stream<Commitment> commitmentsOf(Terms terms) {
        return terms.commitments().stream()
                .filter(it -> it.timeIn(invoicing.ledger.window()).end()
                        > invoicing.ledger.window().start().toEpochMilli());
    }

    List<CheapestCommitment> of(List<Invoice> invoices) {
        List<CheapestCommitment> all = new ArrayList<>();
        for (Invoice invoice : invoices) {
            Draft draft = invoicing.drafts.get(invoice.id());
            if (!invoice.payer().isEmpty()
                    && !invoicing.levels.contains(invoice.level())
                    && invoice.lines().stream()
                            .noneMatch(it -> it.kind() == InvoiceLine.Kind.COVERED
                                    && it.commitment().isEmpty())) {
                Stream.concat(
                                draft.uses.stream().flatMap(it -> it.item().model().stream()),
                                commitmentsOf(draft.terms).map(Commitment::model))
                        .distinct()
                        .filter(highestPrices::containsKey)
                        .sorted(Comparator.comparing(CardModel::name))
                        .forEach(model -> all.add(search(draft, model, invoice.subtotal())));
            }
        }
        return all;
    }

    private CheapestCommitment search(Draft draft, CardModel model, Money now) {
        Money price = commitmentsOf(draft.terms)
                .filter(it -> it.model().equals(model))
                .findFirst()
                .map(it -> it.perHour(currency))
                .orElseGet(() -> Objects.requireNonNull(highestPrices.get(model)));
        int peak = ExactSteps.sum(draft.uses.stream()
                        .filter(it -> it.item().model().equals(Optional.of(model)))
                        .map(HeldUse::parts)
                        .toList())
                .max()
                .divide(Decimals.CARD, 0, RoundingMode.CEILING)
                .intValueExact();
        NavigableMap<Integer, Money> subtotals = new TreeMap<>();
        int low = 0;
        int high = peak;
        while (true) {
            int step = Math.max(1, (high - low + SIZES - 1) / SIZES);
            for (int gpus = low; gpus < high + step; gpus += step) {
                subtotals.computeIfAbsent(Math.min(gpus, high), it -> subtotal(draft, model, it, price));
            }
            Map.Entry<Integer, Money> best = Collections.min(subtotals.entrySet(), Map.Entry.comparingByValue());
            if (step == 1) {
                return ImmutableCheapestCommitment.builder()
                        .payer(draft.payer.name())
                        .model(model)
                        .gpus(best.getKey())
                        .perHour(price)
                        .saving(now.minus(best.getValue()))
                        .build();
            }
            low = Math.max(0, best.getKey() - step);
            high = Math.min(peak, best.getKey() + step);
        }
    }

    private Money subtotal(Draft draft, CardModel model, int gpus, Money price) {
        List<Commitment> commitments = Lists.concat(
                draft.terms.commitments().stream()
                        .filter(it -> !it.model().equals(model))
                        .toList(),
                gpus == 0 ? List.of() : List.of(Commitment.of(model.name(), gpus, price)));
        CommitmentCover coverage = new CommitmentCover(invoicing.ledger.window(), currency);
        return Sums.of(
                currency,
                draft.linesWith(invoicing.gpuLines(
                        draft,
                        coverage.apply(draft.payer, commitments, Lists.concat(draft.uses, draft.serving)),
                        coverage)),
                InvoiceLine::amount);
    }
}
