package io.gpuaas.cost.invoice;

import io.gpuaas.cost.amount.Sums;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Currency;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** One payer's lines for GPU time: its commitments, what they or a parent's covered, and the rest by tier. */
final class GpuLines {
    private record Priced(
            InvoiceLine.Kind kind,
            String description,
            String sku,
            boolean isMig,
            BigDecimal listPrice,
            BigDecimal agreedPrice,
            Optional<String> commitment) {}

    /** The time of one portion on a line. */
    private record Time(Portion portion, Span span, BigDecimal gpuHours, BigDecimal perGpuHour) {}

    private final Currency currency;
    private final Map<Priced, List<Time>> times = new LinkedHashMap<>();

    GpuLines(Draft draft, CommitmentCover cover, Window period) {
        this.currency = draft.cost.currency();
        Span window = Span.of(period);
        for (CommitmentCover.Covered it :
                draft.uses.isEmpty() ? List.<CommitmentCover.Covered>of() : cover.coveredOf(draft.payer.name())) {
            boolean isOwn = it.holder().equals(draft.payer);
            // A parent is another payer, so its name and terms stay off this invoice.
            add(
                    InvoiceLine.Kind.COVERED,
                    isOwn
                            ? ", covered by the commitment"
                            : ", covered by the " + it.holder().level() + "'s commitment",
                    Optional.of(it.commitment()).filter(name -> isOwn),
                    new Time(
                            it.portion(),
                            window,
                            Decimals.hours(it.portion().until(window.end())),
                            it.portion().use.agreedPerGpuHour()));
        }
        List<Portion> uncovered = draft.uses.stream().map(cover::uncovered).toList();
        for (Tier tier : Tier.of(draft.terms.tiers(), uncovered, window)) {
            uncovered.forEach(it -> add(
                    InvoiceLine.Kind.GPU,
                    tier.name(),
                    Optional.empty(),
                    new Time(
                            it,
                            tier.span(),
                            Decimals.hours(it.until(tier.to()).subtract(it.until(tier.from()))),
                            it.use.agreedPerGpuHour().multiply(tier.factor()))));
        }
    }

    List<InvoiceLine> lines(List<CommitmentUse> commitments, Function<HeldUse.Group, Map<String, ExactSteps>> pods) {
        return Stream.concat(
                        commitments.stream().map(GpuLines::lineOf),
                        times.entrySet().stream()
                                .sorted(Map.Entry.comparingByKey(Comparator.comparing(Priced::kind)
                                        .thenComparing(Priced::sku)
                                        .thenComparing(Priced::listPrice)))
                                .map(it -> lineOf(it.getKey(), it.getValue(), pods)))
                .toList();
    }

    /** What this payer is charged for each named part of its time. Time that its own commitment covers counts at that price. */
    Map<String, BigDecimal> chargedFor(
            Function<HeldUse.Group, Map<String, ExactSteps>> parts, List<CommitmentUse> commitments) {
        Map<String, BigDecimal> charged = new HashMap<>();
        times.forEach((priced, all) -> all.forEach(it -> {
            BigDecimal price = priced.kind == InvoiceLine.Kind.GPU
                    ? it.perGpuHour
                    : Sums.total(
                            commitments,
                            own -> priced.commitment.equals(Optional.of(own.name()))
                                    ? own.perHour().amount()
                                    : BigDecimal.ZERO);
            it.portion
                    .split(parts.apply(it.portion.use.group()), it.span)
                    .forEach((name, time) ->
                            charged.merge(name, Decimals.hours(time).multiply(price), BigDecimal::add));
        }));
        return charged;
    }

    private void add(InvoiceLine.Kind kind, String how, Optional<String> commitment, Time time) {
        HeldUse use = time.portion.use;
        UnaryOperator<BigDecimal> perUnit =
                price -> Decimals.shown(price.divide(use.group().unitsPerCard(), ExactSteps.PRECISION));
        if (Decimals.shown(time.gpuHours).signum() > 0) {
            times.computeIfAbsent(
                            new Priced(
                                    kind,
                                    use.sku()
                                            + use.rule()
                                                    .map(it -> ", " + it.name())
                                                    .orElse("")
                                            + how,
                                    use.sku(),
                                    use.item().profile().isPresent(),
                                    perUnit.apply(use.listPerGpuHour()),
                                    perUnit.apply(time.perGpuHour),
                                    commitment),
                            it -> new ArrayList<>())
                    .add(time);
        }
    }

    private static InvoiceLine lineOf(CommitmentUse commitment) {
        return ImmutableInvoiceLine.builder()
                .kind(InvoiceLine.Kind.COMMITMENT)
                .description("Commitment of " + commitment.name())
                .quantity(commitment.gpuHours())
                .unit("GPU-hours")
                .unitPrice(commitment.perHour())
                .amount(commitment.amount())
                .commitment(commitment.name())
                .build();
    }

    private InvoiceLine lineOf(Priced priced, List<Time> all, Function<HeldUse.Group, Map<String, ExactSteps>> pods) {
        boolean isPaid = priced.kind == InvoiceLine.Kind.GPU;
        return ImmutableInvoiceLine.builder()
                .kind(priced.kind)
                .description(priced.description)
                .quantity(Decimals.shown(Sums.total(
                        all, it -> it.gpuHours.multiply(it.portion.use.group().unitsPerCard()))))
                .unit(priced.isMig ? "instance-hours" : "GPU-hours")
                .unitPrice(Money.of(currency, isPaid ? priced.agreedPrice : BigDecimal.ZERO))
                .amount(Decimals.amount(
                        currency,
                        isPaid ? Sums.total(all, it -> it.gpuHours.multiply(it.perGpuHour)) : BigDecimal.ZERO))
                .gpuUse(ImmutableGpuUse.builder()
                        .sku(priced.sku)
                        .gpuHours(Decimals.shown(Sums.total(all, Time::gpuHours)))
                        .listPrice(Money.of(currency, priced.listPrice))
                        .agreedPrice(Money.of(currency, priced.agreedPrice))
                        .build())
                .commitment(priced.commitment)
                .podWeights(() -> {
                    Map<String, BigDecimal> sums = new HashMap<>();
                    all.forEach(it -> it.portion
                            .split(pods.apply(it.portion.use.group()), it.span)
                            .forEach((pod, time) -> sums.merge(pod, time, BigDecimal::add)));
                    return sums;
                })
                .build();
    }
}
