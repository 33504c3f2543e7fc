package io.gpuaas.cost.budget;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.books.Chargeback;
import io.gpuaas.cost.books.Entry;
import io.gpuaas.cost.books.PayerLine;
import io.gpuaas.cost.output.Keys;
import io.gpuaas.cost.policy.CostPolicy;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Window;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** Calculates what payers have spent in a period so far, and forecasts the rest. */
final class Spending {
    private static final Duration RECENT = Duration.ofDays(7);
    private static final BigDecimal DAY = BigDecimal.valueOf(Duration.ofDays(1).toMillis());

    private record Billed(List<Finding> findings, Map<String, PayerLine> byPayer) {}

    private final Ledger ledger;
    private final RateCard rates;
    private final CostPolicy policy;
    private final Window period;
    private final Window soFar;
    private final Window recent;
    private final Map<Window, Billed> billedByWindow = new HashMap<>();

    /** The ledger must start with the period, and end within it. */
    Spending(Ledger ledger, RateCard rates, CostPolicy policy, Window period) {

        this.rates = rates;
        this.policy = policy;
        this.period = period;
        this.soFar = ledger.window();
        this.recent =
                Window.of(soFar.end().minus(RECENT), soFar.end()).overlap(soFar).orElseThrow();
        // With pools, sums are by node too, and those of every day could take more memory than the ledger.
        this.ledger = rates.pools().isEmpty() ? ledger.withSubtotals(cuts(), List.of()) : ledger;
    }

    /** Every time at which a window that is billed here, or a price within it, may begin or end. */
    private List<Instant> cuts() {
        List<Instant> cuts = new ArrayList<>(List.of(recent.start()));
        LocalDate.ofInstant(soFar.start(), period.zone())
                .datesUntil(dayBefore(soFar.end()))
                .forEach(day -> cuts.add(endOf(day)));
        rates.rates()
                .forEach(rate -> rate.start(soFar.zone())
                        .filter(it -> it.isAfter(soFar.start()) && it.isBefore(soFar.end()))
                        .ifPresent(cuts::add));
        return cuts;
    }

    private Billed during(Window window) {
        return billedByWindow.computeIfAbsent(window, it -> {
            Chargeback chargeback = Chargeback.of(ledger.during(it), rates, policy);
            return new Billed(
                    chargeback.findings(),
                    chargeback.lines().stream()
                            .collect(Collectors.toMap(
                                    line -> Keys.of(line.key()).getOrDefault(policy.payer(), ""), line -> line)));
        });
    }

    List<Finding> findings() {
        return during(soFar).findings();
    }

    /** The empty string stands for holders with no payer. */
    Set<String> payers() {
        return during(soFar).byPayer().keySet();
    }

    private BigDecimal used(Budget budget, Window window, Function<PayerLine, Money> cost) {
        return Optional.ofNullable(during(window).byPayer().get(budget.payer()))
                .map(line -> budget.amount().isPresent()
                        ? cost.apply(line).amount()
                        : line.gpuTime().hours())
                .orElse(BigDecimal.ZERO);
    }

    BudgetLine of(Budget budget) {
        BigDecimal spent = used(budget, soFar, PayerLine::cost);
        BigDecimal burnt = used(budget, recent, line -> line.cost().minus(line.cost(Entry.Kind.CREDIT)));
        BigDecimal recentMillis = BigDecimal.valueOf(recent.duration().toMillis());
        BigDecimal restMillis =
                BigDecimal.valueOf(Duration.between(soFar.end(), period.end()).toMillis());
        int decimals = budget.amount()
                .map(it -> it.currency().getDefaultFractionDigits())
                .orElse(9);
        UnaryOperator<BigDecimal> burnIn =
                millis -> burnt.multiply(millis).divide(recentMillis, decimals, RoundingMode.HALF_EVEN);
        UnaryOperator<BigDecimal> shown = it -> budget.amount().isPresent() ? it.setScale(decimals) : Texts.trimmed(it);

        Optional<Instant> end = Optional.empty();
        if (isUsedUp(budget, soFar.end())) {
            end = Optional.of(firstUsedUp(budget));
        } else if (burnt.signum() > 0) {
            end = Optional.of(budget.limit()
                            .subtract(spent)
                            .multiply(recentMillis)
                            .divide(burnt, 0, RoundingMode.CEILING))
                    .filter(millis -> millis.compareTo(restMillis) <= 0)
                    .map(millis -> soFar.end().plusMillis(millis.longValue()));
        }
        return ImmutableBudgetLine.builder()
                .budget(budget)
                .spent(shown.apply(spent))
                .burnPerDay(shown.apply(burnIn.apply(DAY)))
                .forecast(shown.apply(spent.add(burnIn.apply(restMillis))))
                .runsOut(end.map(this::dayBefore))
                .build();
    }

    private boolean isUsedUp(Budget budget, Instant by) {
        BigDecimal spent = used(budget, Window.of(soFar.start(), by), PayerLine::cost);
        return spent.signum() > 0 && spent.compareTo(budget.limit()) >= 0;
    }

    /** Binary search over days. Shared costs do not add up day by day, so each probe bills from the period's start. */
    private Instant firstUsedUp(Budget budget) {
        LocalDate low = LocalDate.ofInstant(soFar.start(), period.zone());
        LocalDate high = dayBefore(soFar.end());
        while (low.isBefore(high)) {
            LocalDate middle = low.plusDays(ChronoUnit.DAYS.between(low, high) / 2);
            if (isUsedUp(budget, endOf(middle))) {
                high = middle;
            } else {
                low = middle.plusDays(1);
            }
        }
        return endOf(low);
    }

    private Instant endOf(LocalDate day) {
        return day.plusDays(1).atStartOfDay(period.zone()).toInstant();
    }

    /** A budget that runs out at midnight does so on the day that ends there. */
    private LocalDate dayBefore(Instant end) {
        return LocalDate.ofInstant(end.minusMillis(1), period.zone());
    }
}
