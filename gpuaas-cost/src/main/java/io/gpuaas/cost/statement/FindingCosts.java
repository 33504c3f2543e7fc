package io.gpuaas.cost.statement;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.table.AffectedTime;
import io.gpuaas.allocation.ledger.table.ExactSum;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.rate.Rate;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Money;
import java.time.Instant;
import java.util.Currency;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Attaches to each finding the cost of the time that it affects. */
final class FindingCosts {
    private FindingCosts() {}

    /** Prices a ledger's findings at whole-card rates. A finding on a card with no rate gets no cost. */
    static List<Finding> ofLedger(Ledger ledger, RateCard rates) {
        // A separate instance, so that rates missing for time that may be on no bill are not reported.
        EffectiveRates effective = new EffectiveRates(rates, ledger);
        return ledger.findings().stream()
                .map(finding -> ledger.timeAffectedBy(finding)
                        .flatMap(time -> price(time, effective, ledger.window().start()))
                        .map(cost ->
                                finding.withCost(cost.rounded(rates.currency()).amount()))
                        .orElse(finding))
                .toList();
    }

    private static Optional<ExactAmount> price(AffectedTime time, EffectiveRates effective, Instant start) {
        record Priced(Card card, Instant since) {}
        Map<Priced, ExactSum> sums = new HashMap<>();
        time.stream()
                .forEach(it -> effective
                        .periodsOf(it.span().toWindow())
                        .forEach(period -> sums.computeIfAbsent(
                                        new Priced(it.card(), effective.lastChange(period.start())),
                                        key -> new ExactSum())
                                .addProduct(it.parts(), period.duration().toMillis())));
        ExactAmount cost = ExactAmount.ZERO;
        for (Map.Entry<Priced, ExactSum> sum : sums.entrySet()) {
            Card card = sum.getKey().card();
            Optional<Rate> rate = effective.ofCard(
                    card.model(),
                    effective.poolOf(
                            card.cluster().orElse(""),
                            card.node().orElse(""),
                            sum.getKey().since().isBefore(start)
                                    ? start
                                    : sum.getKey().since()),
                    sum.getKey().since());
            if (rate.isEmpty()) {
                return Optional.empty();
            }
            cost = cost.plus(ExactAmount.of(
                    rate.get(), GpuTime.ofPartMillis(sum.getValue().value())));
        }
        return Optional.of(cost);
    }

    /** Gives a finding the hours and cost of these charges. */
    static Finding ofCharges(Finding finding, Stream<Charge> charges, Currency currency) {
        List<Charge> all = charges.toList();
        return finding.withGpuHours(Sums.time(all, Charge::gpuTime).hours())
                .withCost(Charge.total(all, currency).amount());
    }

    /** Gives a finding the hours and cost of these lines. There must be at least one. */
    static Finding ofLines(Finding finding, List<Line> lines) {
        return finding.withGpuHours(Sums.time(lines, Line::gpuTime).hours())
                .withCost(lines.stream()
                        .map(Line::cost)
                        .reduce(Money::plus)
                        .orElseThrow()
                        .amount());
    }
}
