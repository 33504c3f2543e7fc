package io.gpuaas.cost.invoice;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuaas.allocation.io.FindingTable;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.books.Chargeback;
import io.gpuaas.cost.contract.Contracts;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.LabelNames;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Window;
import io.gpuaas.model.value.Internal;
import io.gpuaas.model.value.Lists;
import java.util.Collections;
import java.util.Currency;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The draft invoices of one period, and what they earn the platform. Immutable. */
public final class Invoices implements JsonResult {
    final Invoicing invoicing;
    final Ledger ledger;
    private final Map<Payer, Invoice> invoices = new LinkedHashMap<>();
    private final List<Finding> findings;

    /** The ledger may be narrowed from that of the invoicing. */
    Invoices(Invoicing invoicing, Ledger ledger, GrantBalances balances) {
        this.invoicing = invoicing;
        this.ledger = ledger;
        GrantSpending spending = new GrantSpending(invoicing, balances);
        spending.invoices().stream().filter(it -> isKept(it.id())).forEach(it -> invoices.put(it.id(), it));
        List<Finding> all = Lists.concat(List.copyOf(invoicing.drafts.findings), spending.findings());
        this.findings = !ledger.isNarrowed()
                ? FindingTable.largestFirst(all)
                : Lists.concat(unmatched(), FindingTable.withoutDetails(all));
    }

    /** A payer with a contract has an invoice though it held nothing, so the ledger's own findings do not say what is unmatched. */
    private List<Finding> unmatched() {
        return ledger.conditions().stream()
                .flatMap(condition -> condition.getValue().stream()
                        .filter(Objects::nonNull)
                        .sorted()
                        .filter(value -> invoices.keySet().stream()
                                .noneMatch(it -> invoicing
                                                .tree
                                                .parentOf(it, condition.getKey())
                                                .equals(value)
                                        || invoicing
                                                .tree
                                                .timesOf(it, condition.getKey())
                                                .containsKey(value)))
                        .map(value -> Finding.of(
                                Finding.Code.NO_MATCH,
                                "No invoice for " + window() + " has " + Texts.excerpt(condition.getKey() + "=" + value)
                                        + ".",
                                "Check it against the invoices of all payers.")))
                .toList();
    }

    private boolean isKept(Payer payer) {
        return ledger.conditions().stream().allMatch(condition -> {
            String name = condition.getKey();
            Predicate<String> isNamed = value -> condition.getValue().contains(value.isEmpty() ? null : value);
            if (LabelNames.areAlike(name, payer.level())) {
                return isNamed.test(payer.name());
            }
            if (isBelow(name, payer)) {
                return false;
            }
            if (invoicing.tree.timesOf(payer, name).keySet().stream()
                            .map(isNamed::test)
                            .distinct()
                            .count()
                    > 1) {
                throw new BadInputException("An invoice is for all that a payer used, and " + Texts.excerpt(name)
                        + " keeps only a part of one's. Narrow by " + Texts.excerpt(level()) + " instead.");
            }
            return isNamed.test(invoicing.tree.parentOf(payer, name));
        });
    }

    /** Whether the payer is a parent, and the level lies below it. */
    boolean isBelow(String level, Payer payer) {
        List<String> levels = Lists.concat(List.of(level()), invoicing.levels);
        return levels.subList(0, levels.indexOf(payer.level())).stream().anyMatch(it -> LabelNames.areAlike(it, level));
    }

    /** The period. */
    public Window window() {
        return ledger.window();
    }

    /** The rate card's currency. */
    public Currency currency() {
        return invoicing.drafts.currency;
    }

    /** The label that says who pays. */
    public String level() {
        return invoicing.billing.policy().payer();
    }

    /** One for each payer with use or a contract, by name; then any for time with no payer; then those of parents. */
    public List<Invoice> all() {
        return List.copyOf(invoices.values());
    }

    /** Returns one payer's invoice. It refuses a payer that has neither use nor a contract. */
    public Invoice of(String payer) {
        return find(payer)
                .orElseThrow(() -> new BadInputException("There is no invoice for " + Texts.quoted(payer)
                        + ". For a payer with no use and no contract, find is empty."));
    }

    /** As {@link #of}, and empty if there is no such invoice. */
    public Optional<Invoice> find(String payer) {
        return find(level(), payer);
    }

    /** The invoice of a parent that has a contract, such as the {@code department} called {@code research}. */
    public Optional<Invoice> find(String level, String name) {
        return Optional.ofNullable(invoices.get(new Payer(level, name)));
    }

    /** The invoices under each name at a level, such as {@code department}. Those under none have the name "". */
    public SortedMap<String, List<Invoice>> by(String level) {
        SortedMap<String, List<Invoice>> groups = invoices.values().stream()
                .collect(Collectors.groupingBy(
                        it -> isBelow(level, it.id()) ? "" : invoicing.tree.parentOf(it.id(), level),
                        TreeMap::new,
                        Collectors.toUnmodifiableList()));
        return Collections.unmodifiableSortedMap(groups);
    }

    /** Tells a parent from a payer of the same name, in a list of both. */
    @Internal
    public String nameOf(Invoice invoice) {
        return invoice.level().equals(level()) ? invoice.payer() : invoice.level() + " " + invoice.payer();
    }

    Money costOf(Invoice invoice) {
        return invoicing.drafts.get(invoice.id()).cost;
    }

    /** The sum of the totals, before any prepaid money. */
    public Money total() {
        return Sums.of(currency(), invoices.values(), Invoice::total);
    }

    /** The sum of what is due. */
    public Money due() {
        return Sums.of(currency(), invoices.values(), Invoice::due);
    }

    /** The statement's findings, and those on the contracts. Read them before you send an invoice. */
    public List<Finding> findings() {
        return findings;
    }

    /** What the same time cost, which no term changes. */
    public Chargeback chargeback() {
        return ledger.isNarrowed()
                ? Chargeback.of(ledger, invoicing.billing.rates(), invoicing.billing.policy())
                : invoicing.chargeback;
    }

    /** Returns the same drafts, with each grant less what the books' other periods have spent of it. */
    public Invoices withBalances(InvoiceBook book) {
        return new Invoices(invoicing, ledger, book.balancesFor(window()));
    }

    /** Revenue against cost, by payer. */
    public Margins margins() {
        return new Margins(this, Optional.empty());
    }

    /** Revenue against cost at a level above the payers, such as {@code department}. */
    public Margins margins(String level) {
        return new Margins(this, Optional.of(level).filter(it -> !LabelNames.areAlike(it, level())));
    }

    /** Prices the same use under other contracts. */
    public TermsComparison versus(Contracts other) {
        return new TermsComparison(
                this,
                new Invoices(
                        new Invoicing(invoicing.ledger, invoicing.billing.withContracts(other)),
                        ledger,
                        GrantBalances.NONE));
    }

    /**
     * For each payer and model, the whole number of committed GPUs that would have been cheapest. The price is that of the payer's
     * own commitment, or else the highest at which any contract commits that model. It leaves out a model that no contract commits,
     * and a payer that a parent's commitment serves.
     */
    public List<CheapestCommitment> cheapestCommitments() {
        return new CommitmentSearch(invoicing).of(all());
    }

    /** Returns each invoice and, unless the ledger is narrowed, the margins. */
    public String toTable() {
        return "Invoices for " + window() + "\n\n"
                + invoices.values().stream().map(Invoice::toTable).collect(Collectors.joining("\n"))
                + (ledger.isNarrowed() ? "" : "\n" + margins().toTable()) + FindingTable.format(findings);
    }

    /** Returns every line's calculation, down to the pods. */
    public String explain() {
        return invoices.values().stream().map(Invoice::explain).collect(Collectors.joining("\n"));
    }

    /** Returns the invoices, the findings and, unless the ledger is narrowed, the margins. */
    @Override
    public String toJson() {
        ObjectNode tree = InvoiceJson.put(
                Json.of(window(), currency()).put("total", total().amount()).put("due", due().amount()),
                "invoices",
                all(),
                InvoiceJson::write);
        if (!ledger.isNarrowed()) {
            margins().putIn(tree.putObject("margins"));
        }
        return Json.print(Json.withFindings(tree, findings));
    }

    /** As {@link Invoice#toCsv}, for all in one file. */
    public String toCsv() {
        return InvoiceTable.csv(all(), currency());
    }

    /** As {@link Invoice#toFocus}, for all in one file. */
    public String toFocus() {
        return InvoiceFocus.of(all(), window(), invoicing.billing.contracts().issuer());
    }

    @Override
    public String toString() {
        return Texts.count(invoices.size(), "invoice") + " for " + window() + ": " + total() + ", "
                + Texts.count(findings.size(), "finding");
    }
}
