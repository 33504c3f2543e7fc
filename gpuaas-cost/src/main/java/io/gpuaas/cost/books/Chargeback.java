package io.gpuaas.cost.books;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuaas.allocation.io.FindingTable;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.policy.CostPolicy;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.cost.statement.Statement;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.value.Internal;
import io.gpuaas.model.value.Lists;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A ledger's costs under a policy: what each payer owes, and what the platform keeps.
 *
 * <p>To the cent, the payers' lines and the platform's sum to the asset cost plus the policy's shared costs.
 */
public final class Chargeback implements JsonResult {
    private static final int MAX_DIMENSIONS = 10;

    final Ledger ledger;
    final RateCard rates;
    final CostPolicy policy;
    final List<PayerCell> cells;
    final PayerLines sheet;
    private final Statement statement;
    private final List<Finding> findings;
    final ClosingChecks checks;

    private Chargeback(Ledger ledger, RateCard rates, CostPolicy policy, String[] by) {
        this.ledger = ledger;
        this.rates = rates;
        this.policy = policy;
        this.statement = Statement.of(ledger, rates, by);
        String[] finer = PayerCell.dimensions(List.of(by), policy);
        this.cells = PayerCell.of(finer.length == by.length ? statement : Statement.of(ledger, rates, finer), policy);
        PolicyAllocation allocation = new PolicyAllocation(ledger, rates, policy, statement, cells);
        this.sheet = allocation.lines();
        this.findings = allocation.findings();
        this.checks = ClosingChecks.DEFAULT;
    }

    /** A policy shares costs among all payers, so this applies it to the whole ledger and keeps a part of the result. */
    private Chargeback(Ledger narrowed, Chargeback whole, String[] by) {
        this.ledger = narrowed;
        this.rates = whole.rates;
        this.policy = whole.policy;
        this.statement = Statement.of(narrowed, rates, by);
        this.cells = List.of();
        this.sheet = whole.sheet.keeping(narrowed.conditions(), List.of(by));
        List<Finding> ofPolicy = whole.findings.stream()
                .filter(it -> it.code() == Finding.Code.UNMATCHED_RULE)
                .toList();
        this.findings = Lists.concat(statement.findings(), FindingTable.withoutDetails(ofPolicy)).stream()
                .distinct()
                .toList();
        this.checks = ClosingChecks.DEFAULT;
    }

    private Chargeback(Chargeback figures, ClosingChecks checks) {
        this.ledger = figures.ledger;
        this.rates = figures.rates;
        this.policy = figures.policy;
        this.statement = figures.statement;
        this.cells = figures.cells;
        this.sheet = figures.sheet;
        this.findings = figures.findings;
        this.checks = checks;
    }

    /**
     * Applies a policy, with a line for each payer, or for each group of up to ten other dimensions. Holders that a ledger is narrowed to owe what they do on the whole bill.
     *
     * @throws BadInputException if a card has no rate, or the currencies differ
     */
    public static Chargeback of(Ledger ledger, RateCard rates, CostPolicy policy, String... by) {
        if (by.length > MAX_DIMENSIONS) {
            throw new BadInputException("Under a policy, group by at most " + MAX_DIMENSIONS + " dimensions");
        }
        policy.currency().filter(it -> !it.equals(rates.currency())).ifPresent(other -> {
            throw new BadInputException(
                    "Currencies do not mix: the policy is in " + other + ", and the rate card in " + rates.currency());
        });
        Set<String> known = ledger.dimensions();
        UnaryOperator<String> spelt = name ->
                (known.contains(name) ? name : name.replaceFirst("^label:", "")).equalsIgnoreCase(policy.payer())
                        ? policy.payer()
                        : known.contains(name)
                                ? name
                                : known.stream()
                                        .filter(name::equalsIgnoreCase)
                                        .findFirst()
                                        .orElse(name);
        String[] dimensions = by.length == 0
                ? new String[] {policy.payer()}
                : Stream.of(by).map(spelt).toArray(String[]::new);
        if (!isPartOfWhole(ledger, policy)) {
            return new Chargeback(ledger, rates, policy, dimensions);
        }
        String[] finer = Stream.of(
                        List.of(policy.payer()),
                        List.of(dimensions),
                        ledger.conditions().stream().map(Map.Entry::getKey).toList())
                .flatMap(List::stream)
                .distinct()
                .toArray(String[]::new);
        return new Chargeback(ledger, new Chargeback(ledger.widened(), rates, policy, finer), dimensions);
    }

    /** Some cards can bear their own unallocated time, but not a cost or a credit that is for the whole fleet. */
    private static boolean isPartOfWhole(Ledger ledger, CostPolicy policy) {
        return (ledger.isNarrowedToHolders() && movesCost(policy))
                || (ledger.isNarrowed()
                        && (!policy.sharedCosts().isEmpty()
                                || policy.credits().stream()
                                        .anyMatch(it -> it.amount().isPresent())));
    }

    /** Whether both were made from the same ledger, rates and policy. */
    @Internal
    public boolean hasInputsOf(Chargeback other) {
        return ledger.equals(other.ledger) && rates.equals(other.rates) && policy.equals(other.policy);
    }

    /** Whether it may be closed although some use is not known. */
    @Internal
    public boolean allowsUnsized() {
        return checks.overrides().contains(ClosingChecks.Allowed.UNSIZED);
    }

    /** The clock that says whether the period is over. */
    @Internal
    public Clock clock() {
        return checks.clock();
    }

    private static boolean movesCost(CostPolicy policy) {
        return !policy.equals(CostPolicy.standard().withPayer(policy.payer()));
    }

    /** A payer's shared costs and credits can only be shown on lines that are grouped by payer. */
    void requireLinesNamePayers() {
        if (movesCost(policy) && !sheet.dimensions().contains(policy.payer())) {
            throw new BadInputException("This policy charges each " + Texts.excerpt(policy.payer())
                    + ", so to close or to export FOCUS, group by that too");
        }
    }

    /**
     * Returns the same figures, which may be closed although a holder or its share is not known: that is, with a finding
     * {@code NOT_BOOKED} or {@code POD_MAPPING_OFF}. Nobody is billed for that time, and the statement keeps the finding.
     */
    public Chargeback allowUnsized() {
        return new Chargeback(this, checks.with(ClosingChecks.Allowed.UNSIZED));
    }

    /** Returns the same figures, which may be closed although a source's saved ledgers begin or end within the period. */
    public Chargeback allowEnds() {
        return new Chargeback(this, checks.with(ClosingChecks.Allowed.ENDS));
    }

    /**
     * Returns the same figures, which may be closed although a source lacks part of the period or no GPU was used. If the
     * source is complete, this also accepts time that has lost its payer since the last statement.
     */
    public Chargeback allowPartial() {
        return new Chargeback(this, checks.with(ClosingChecks.Allowed.PARTIAL));
    }

    /** Returns the same figures, which may be closed under the standard policy although the period before had another. */
    public Chargeback allowNoPolicy() {
        return new Chargeback(this, checks.with(ClosingChecks.Allowed.NO_POLICY));
    }

    /** Returns the same figures, with the clock that says whether the period is over. The default is the system's. */
    public Chargeback withClock(Clock clock) {
        return new Chargeback(this, new ClosingChecks(checks.overrides(), clock));
    }

    /** The same ledger before the policy: what was held, and the asset cost. */
    public Statement statement() {
        return statement;
    }

    /** The payers' lines, in the order of their keys. */
    public List<PayerLine> lines() {
        return sheet.lines();
    }

    /** Returns the line with these values, one for each dimension. The empty string stands for a missing label. */
    public PayerLine line(String... values) {
        return sheet.line(values);
    }

    /** As {@link #line}, and empty if there is no such line. */
    public Optional<PayerLine> findLine(String... values) {
        return sheet.find(values);
    }

    /** One payer's lines, with nothing of the others or the platform. The lines must be grouped by the policy's payer. */
    public PayerStatement forPayer(String name) {
        return new PayerStatement(Optional.empty(), statement.window(), policy.payer(), name, sheet, findings);
    }

    /** The cost that stays with the platform, since no payer bears it. */
    public PayerLine platform() {
        return sheet.platform();
    }

    /** The payers' lines and the platform's. Where no capacity is known, it holds no unallocated cost. */
    public Money total() {
        return sheet.total();
    }

    /** The statement's findings, and one for each part of the policy that matches nothing. */
    public List<Finding> findings() {
        return findings;
    }

    /** Compares this policy with another, on the same ledger and rates. */
    public PolicyComparison versus(CostPolicy other) {
        return new PolicyComparison(
                this, of(ledger, rates, other, sheet.dimensions().toArray(String[]::new)));
    }

    /** Returns the lines, the platform's and the total, and what the findings put in doubt, aligned for a terminal. */
    public String toTable() {
        return "Chargeback for " + statement.window() + ", in " + statement.currency() + "\n\n" + sheet.table()
                + FindingTable.format(findings);
    }

    /** Returns every line's entries. */
    public String explain() {
        return sheet.explain();
    }

    /** Returns the statement's JSON, with the policy's outcome as the field {@code chargeback}. */
    @Override
    public String toJson() {
        ObjectNode tree = Json.readOwnJson(statement.toJson());
        LinesJson.write(sheet, tree.putObject("chargeback").put("payer", policy.payer()));
        return Json.print(Json.withFindings(tree, findings));
    }

    /** Returns the lines and the platform's, safe to open in a spreadsheet. */
    public String toCsv() {
        return sheet.csv();
    }

    /** Returns FOCUS 1.2 CSV, with {@code gpuaas} as the account and the issuer. */
    public String toFocus() {
        return toFocus(FocusCsv.DEFAULT_NAME, FocusCsv.DEFAULT_NAME);
    }

    /** Returns FOCUS 1.2 CSV with a row for each card, day and price. {@code BilledCost} sums to {@link #total}. */
    public String toFocus(String account, String issuer) {
        requireLinesNamePayers();
        FocusCsv focus = new FocusCsv(statement.window(), policy.payer(), account, issuer);
        return isPartOfWhole(ledger, policy) ? focus.of(sheet, "", false) : focus.of(this);
    }

    /** Returns what OpenCost's {@code /allocation} would, in one step and with idle cost. */
    public String toOpenCost() {
        if (isPartOfWhole(ledger, policy)) {
            throw new BadInputException(
                    "Under this policy, OpenCost's format needs the whole ledger. Group it, and do not narrow it.");
        }
        return OpenCostJson.of(this);
    }

    @Override
    public String toString() {
        return "Chargeback " + statement.window() + ": " + total() + ", of which the platform keeps "
                + platform().cost() + "; " + Texts.count(lines().size(), "line") + ", "
                + Texts.count(findings.size(), "finding");
    }
}
