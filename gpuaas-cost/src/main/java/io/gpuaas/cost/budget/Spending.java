package io.gpuaas.cost.budget;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.invoice.Billing;
import io.gpuaas.cost.policy.CostPolicy;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.model.finding.Finding;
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
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** Calculates what payers have spent in a period so far, and forecasts the rest. */
final class Spending {
    private static final Duration RECENT = Duration.ofDays(7);
    private static final BigDecimal DAY = BigDecimal.valueOf(Duration.ofDays(1).toMillis());

    private final Ledger ledger;
    private final RateCard rates;
    private final CostPolicy policy;
    private final Optional<Billing> billing;
    private final Window period;
    private final Window soFar;
    private final Window recent;
    private final List<Budget> budgets;
    private final Charged chargedSoFar;

    /** Only the sums are kept, since each day's invoices take as much memory as the whole period's. */
    private final Map<Window, Map<Budget, Charged.Sum>> byWindow = new HashMap<>();

    /** The ledger must start with the period, and end within it. */
    Spending(
            Ledger ledger,
            RateCard rates,
            CostPolicy policy,
            Optional<Billing> billing,
            Window period,
            List<Budget> budgets) {
        this.budgets = budgets;
        this.billing = billing;

        this.rates = rates;
        this.policy = policy;
        this.period = period;
        this.soFar = ledger.window();
        this.recent =
                Window.of(soFar.end().minus(RECENT), soFar.end()).overlap(soFar).orElseThrow();
        // With pools, sums are by node too, and those of every day could take more memory than the ledger.
        this.ledger = rates.pools().isEmpty() ? ledger.withSubtotals(cuts(), List.of()) : ledger;
        this.chargedSoFar = new Charged(this.ledger, rates, policy, billing);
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

    private Charged.Sum during(Window window, Budget budget) {
        return Objects.requireNonNull(
                byWindow.computeIfAbsent(window, this::sumsIn).get(budget));
    }

    private Map<Budget, Charged.Sum> sumsIn(Window window) {
        Charged charged =
                window.equals(soFar) ? chargedSoFar : new Charged(ledger.during(window), rates, policy, billing);
        return budgets.stream().distinct().collect(Collectors.toMap(budget -> budget, charged::of));
    }

    List<Finding> findings() {
        return chargedSoFar.findings();
    }

    /** The empty string stands for holders with no payer. */
    Set<String> payers(String level) {
        return chargedSoFar.names(level);
    }

    /** Tiers and minimums count from the period's start, so under contracts the recent time cannot be billed by itself. */
    private BigDecimal burnt(Budget budget) {
        if (billing.isEmpty() || recent.start().equals(soFar.start())) {
            return during(recent, budget).ofUse();
        }
        return during(soFar, budget)
                .ofUse()
                .subtract(
                        during(Window.of(soFar.start(), recent.start()), budget).ofUse());
    }

    BudgetLine of(Budget budget) {
        BigDecimal spent = during(soFar, budget).total();
        BigDecimal topUp = during(soFar, budget).topUp();
        BigDecimal burnt = burnt(budget);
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
                            .add(topUp)
                            .multiply(recentMillis)
                            .divide(burnt, 0, RoundingMode.CEILING))
                    .filter(millis -> millis.compareTo(restMillis) <= 0)
                    .map(millis -> soFar.end().plusMillis(millis.longValue()));
        }
        return ImmutableBudgetLine.builder()
                .budget(budget)
                .spent(shown.apply(spent))
                .burnPerDay(shown.apply(burnIn.apply(DAY)))
                .forecast(shown.apply(
                        spent.add(burnIn.apply(restMillis).subtract(topUp).max(BigDecimal.ZERO))))
                .runsOut(end.map(this::dayBefore))
                .build();
    }

    private boolean isUsedUp(Budget budget, Instant by) {
        BigDecimal spent = during(Window.of(soFar.start(), by), budget).total();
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
