package io.gpuaas.cost.budget;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuaas.allocation.io.FindingTable;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.invoice.Billing;
import io.gpuaas.cost.output.Rows;
import io.gpuaas.cost.policy.CostPolicy;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Window;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Currency;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Budgets against a period that is under way: what is spent, the burn rate, the forecast and the day each runs out. */
public final class BudgetReport implements JsonResult {
    private final Window period;
    private final Instant asOf;
    private final Currency currency;
    private final String payer;
    private final List<BudgetLine> lines;
    private final List<Finding> findings = new ArrayList<>();

    private BudgetReport(
            Ledger ledger,
            RateCard rates,
            CostPolicy policy,
            Optional<Billing> billing,
            Window period,
            List<Budget> budgets) {
        this.period = period;
        this.asOf = ledger.window().end();
        this.currency = rates.currency();
        this.payer = policy.payer();
        Spending spending = new Spending(ledger, rates, policy, billing, period, budgets);
        this.lines = budgets.stream().map(spending::of).toList();
        findings.addAll(spending.findings());
        budgets.stream()
                .collect(Collectors.groupingBy(
                        it -> it.level().orElse(payer),
                        TreeMap::new,
                        Collectors.mapping(Budget::payer, Collectors.toSet())))
                .forEach((level, budgeted) -> {
                    addFinding(
                            level,
                            budgeted,
                            spending.payers(level),
                            "These have a budget, and nothing is charged to them: ",
                            "Check how they are spelt.");
                    addFinding(
                            level,
                            spending.payers(level),
                            budgeted,
                            "These are charged, and have no budget: ",
                            "Add budgets, or give holders a " + level + ".");
                });
    }

    /**
     * Reports as of the ledger's end, or the period's if that is earlier.
     *
     * @throws BadInputException if the ledger does not reach back to the period's start, or currencies differ
     */
    public static BudgetReport of(
            Ledger ledger, RateCard rates, CostPolicy policy, Window period, List<Budget> budgets) {
        return of(ledger, rates, policy, Optional.empty(), period, budgets);
    }

    /** The same under contracts. What is spent is the total of the payer's invoice so far, before any prepaid money. */
    public static BudgetReport of(Ledger ledger, Billing billing, Window period, List<Budget> budgets) {
        return of(ledger, billing.rates(), billing.policy(), Optional.of(billing), period, budgets);
    }

    private static BudgetReport of(
            Ledger ledger,
            RateCard rates,
            CostPolicy policy,
            Optional<Billing> billing,
            Window period,
            List<Budget> budgets) {
        Window soFar = period.overlap(ledger.window())
                .filter(it -> it.start().equals(period.start()))
                .orElseThrow(() -> new BadInputException(
                        "The ledger covers " + ledger.window() + ", and lacks the start of " + period));
        if (!period.zone().normalized().equals(ledger.window().zone().normalized())) {
            throw new BadInputException("The ledger's days are those of "
                    + ledger.window().zone() + ", and the period's of " + period.zone());
        }
        Set<List<String>> seen = new HashSet<>();
        for (Budget budget : budgets) {
            if (budget.amount()
                    .filter(it -> !it.currency().equals(rates.currency()))
                    .isPresent()) {
                throw new BadInputException("Currencies do not mix: a budget is in " + budget.unit()
                        + ", and the rate card in " + rates.currency());
            }
            if (!seen.add(List.of(budget.level().orElse(policy.payer()), budget.payer(), budget.unit()))) {
                throw new BadInputException(
                        Texts.excerpt(budget.payer()) + " has two budgets in " + budget.unit() + "; keep one");
            }
        }
        return new BudgetReport(ledger.during(soFar), rates, policy, billing, period, budgets);
    }

    private void addFinding(String level, Set<String> these, Set<String> notThose, String message, String advice) {
        List<String> names = these.stream()
                .filter(it -> !notThose.contains(it))
                .sorted()
                .map(it -> it.isEmpty() ? "(no " + level + ")" : Texts.excerpt(it))
                .toList();
        if (!names.isEmpty()) {
            findings.add(Finding.of(Finding.Code.UNMATCHED_RULE, message + Texts.some(names) + ".", advice));
        }
    }

    /** All the time that the budgets are for, with the part that is still to come. */
    public Window period() {
        return period;
    }

    /** One for each budget, in their order. */
    public List<BudgetLine> lines() {
        return lines;
    }

    /** Findings on the spending, and on budgets with no charges or payers with no budget. */
    public List<Finding> findings() {
        return FindingTable.largestFirst(findings);
    }

    private Rows rows() {
        List<String> levels = lines.stream()
                .map(it -> it.budget().level().orElse(payer))
                .distinct()
                .toList();
        Rows rows = new Rows(
                levels.isEmpty() ? List.of(payer) : levels,
                "unit",
                "budget",
                "spent",
                "left",
                "burnPerDay",
                "forecast",
                "runsOut");
        for (BudgetLine line : lines) {
            Budget budget = line.budget();
            Function<BigDecimal, Object> cell = it -> budget.amount().isPresent() ? Money.of(currency, it) : it;
            rows.add(
                    Map.of(budget.level().orElse(payer), budget.payer()),
                    budget.unit(),
                    cell.apply(budget.limit()),
                    cell.apply(line.spent()),
                    cell.apply(line.left()),
                    cell.apply(line.burnPerDay()),
                    cell.apply(line.forecast()),
                    line.runsOut());
        }
        return rows;
    }

    /** Returns the rows aligned for a terminal, followed by the amounts that findings affect. */
    public String toTable() {
        return "Budgets for " + period + ", as of " + asOf.atZone(period.zone()).toOffsetDateTime() + "\n\n"
                + rows().table() + FindingTable.format(findings);
    }

    /** Returns the lines and findings, with the time that they are as of. */
    @Override
    public String toJson() {
        ObjectNode tree = Json.of(period, currency).put("asOf", asOf.toString());
        return Json.print(Json.withFindings(rows().putIn(tree, "lines"), findings()));
    }

    /** Returns a row for each budget. */
    public String toCsv() {
        return rows().csv(currency);
    }

    @Override
    public String toString() {
        return toTable();
    }
}
