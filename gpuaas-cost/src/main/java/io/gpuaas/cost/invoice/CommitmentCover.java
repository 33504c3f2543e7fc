package io.gpuaas.cost.invoice;

import io.gpuaas.cost.contract.Commitment;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Window;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Currency;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Applies commitments to uses, one holder after another. At each moment they cover the dearest time first. */
final class CommitmentCover {
    /** Time that a commitment of the holder paid for. */
    record Covered(Payer holder, String commitment, Portion portion) {}

    /** A commitment, and the cards of it that no dearer time has taken. */
    private static final class Open {
        final Commitment terms;
        final String name;

        /** All that is paid for. */
        ExactSteps whole;

        ExactSteps free;

        Open(Commitment terms, String name, Window window) {
            this.terms = terms;
            this.name = name;
            this.whole = ExactSteps.during(
                    List.of(terms.timeIn(window)), Texts.trimmed(terms.gpus().multiply(Decimals.CARD)));
            this.free = whole;
        }
    }

    private final Window window;
    private final Currency currency;
    private final IdentityHashMap<HeldUse, Portion> uncovered = new IdentityHashMap<>();
    private final Map<String, List<Covered>> covered = new HashMap<>();

    CommitmentCover(Window window, Currency currency) {
        this.window = window;
        this.currency = currency;
    }

    Portion uncovered(HeldUse use) {
        return uncovered.computeIfAbsent(use, it -> new Portion(it, it.parts(), Optional.empty()));
    }

    List<Covered> coveredOf(String payer) {
        return covered.getOrDefault(payer, List.of());
    }

    /** Covers what is still uncovered of the uses, and returns the commitments that hold in the window. */
    List<CommitmentUse> apply(Payer holder, List<Commitment> commitments, List<HeldUse> uses) {
        Map<String, Integer> namesakes = new HashMap<>();
        List<Open> all = new ArrayList<>();
        for (Commitment terms : commitments) {
            int number = namesakes.merge(terms.toString(), 1, Integer::sum);
            all.add(new Open(terms, terms + (number == 1 ? "" : " (" + number + ")"), window));
        }
        all.removeIf(it -> it.whole.isZero());
        all.stream()
                .collect(Collectors.groupingBy(it -> it.terms.model(), LinkedHashMap::new, Collectors.toList()))
                .forEach((model, open) -> uses.stream()
                        .filter(it -> it.servedModel().isEmpty())
                        .filter(it -> it.item().model().equals(Optional.of(model)))
                        .collect(Collectors.groupingBy(
                                it -> Decimals.shown(it.agreedPerGpuHour()), TreeMap::new, Collectors.toList()))
                        .descendingMap()
                        .values()
                        .forEach(equallyDear -> cover(holder, open, equallyDear)));
        uses.stream().filter(it -> !it.servedModel().isEmpty()).forEach(it -> release(all, it));
        return all.stream().map(this::useOf).toList();
    }

    /** Tenants pay for the committed cards that served them, so the holder does not. */
    private void release(List<Open> commitments, HeldUse serving) {
        ExactSteps rest = uncovered(serving).parts();
        for (Open it : commitments) {
            ExactSteps taken =
                    serving.item().model().equals(Optional.of(it.terms.model())) ? rest.min(it.free) : ExactSteps.ZERO;
            it.free = it.free.minus(taken);
            it.whole = it.whole.minus(taken);
            rest = rest.minus(taken);
        }
        uncovered.put(serving, new Portion(serving, rest, Optional.empty()));
    }

    private void cover(Payer holder, List<Open> commitments, List<HeldUse> uses) {
        List<ExactSteps> parts = uses.stream().map(it -> uncovered(it).parts()).toList();
        ExactSteps demand = ExactSteps.sum(parts);
        ExactSteps rest = demand;
        for (Open commitment : commitments) {
            ExactSteps taken = rest.min(commitment.free);
            commitment.free = commitment.free.minus(taken);
            rest = rest.minus(taken);
            share(taken, demand, uses, parts)
                    .forEach(it -> covered.computeIfAbsent(it.use.payer(), payer -> new ArrayList<>())
                            .add(new Covered(holder, commitment.name, it)));
        }
        share(rest, demand, uses, parts).forEach(it -> uncovered.put(it.use, it));
    }

    /** Time of one price shares a commitment by its size. */
    private static List<Portion> share(ExactSteps some, ExactSteps demand, List<HeldUse> uses, List<ExactSteps> parts) {
        if (uses.size() == 1) {
            return List.of(new Portion(uses.get(0), some, Optional.empty()));
        }
        Optional<ExactSteps> share = Optional.of(some.shareOf(demand));
        return IntStream.range(0, uses.size())
                .mapToObj(i -> new Portion(uses.get(i), parts.get(i), share))
                .toList();
    }

    private CommitmentUse useOf(Open commitment) {
        long end = window.end().toEpochMilli();
        BigDecimal hours = Decimals.hours(commitment.whole.integralUntil(end));
        Money price = commitment.terms.perHour(currency);
        return ImmutableCommitmentUse.builder()
                .name(commitment.name)
                .perHour(price)
                .gpuHours(Decimals.shown(hours))
                .unusedGpuHours(Decimals.shown(Decimals.hours(commitment.free.integralUntil(end))))
                .amount(Decimals.amount(currency, hours.multiply(price.amount())))
                .build();
    }
}
