package io.gpuaas.cost.invoice;

import io.gpuaas.allocation.io.Json;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.contract.Party;
import io.gpuaas.cost.contract.Terms;
import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.time.Window;
import io.gpuaas.model.value.Internal;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.Collections;
import java.util.Currency;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.immutables.value.Value;

/**
 * What one payer is charged for a period. It shows nothing of any other payer, so it can be sent as it is. It is a draft until
 * the {@linkplain InvoiceBook books} give it a number.
 */
@Value.Immutable
public abstract class Invoice implements JsonResult {
    Invoice() {}

    /** Such as {@code INV-000042}. Empty for a draft. */
    public abstract Optional<String> number();

    /** The day on which it got its number. */
    public abstract Optional<LocalDate> issued();

    /** For a further invoice or a credit note, the number of the period's first invoice. */
    public abstract Optional<String> corrects();

    /** Present if a correction issued it. */
    public abstract Optional<String> reason();

    /** The period. */
    public abstract Window window();

    /** The label that names the payer, such as {@code team}, or {@code department} for a parent. */
    public abstract String level();

    /** The payer's name. It is "" for the time that has no payer, which is never issued. */
    public abstract String payer();

    /** Who sends it. */
    public abstract Party issuer();

    /** Who it is made out to. */
    public abstract Party recipient();

    /** A correction has only the lines that changed: each taken back, and then as it now is. */
    public abstract List<InvoiceLine> lines();

    abstract Optional<Terms.Tax> taxTerms();

    /** The tax on the subtotal. */
    public abstract Money tax();

    /** What grants paid of the total: the payer's own, and then its parents'. A correction may give some back. */
    public abstract Money prepaidUsed();

    /** The payer's own grants that overlap the period. */
    public abstract List<GrantUse> grants();

    /** The payer's own commitments. */
    public abstract List<CommitmentUse> commitments();

    abstract List<DayUse> days();

    /** What the payer's GPUs cost while they did no work, at the rate card's prices. It is no extra charge. Empty if not measured. */
    public abstract Optional<Money> idleCost();

    /** What the payer should know about these figures, such as use that is not known and so not charged. */
    public abstract List<String> notes();

    Payer id() {
        return new Payer(level(), payer());
    }

    Currency currency() {
        return tax().currency();
    }

    ImmutableInvoice.Builder copy() {
        return ImmutableInvoice.builder().from(this);
    }

    /** The sum of the lines of one kind. */
    public Money amount(InvoiceLine.Kind kind) {
        return Sums.of(
                currency(), lines().stream().filter(it -> it.kind() == kind).toList(), InvoiceLine::amount);
    }

    /** The sum of the lines. */
    public Money subtotal() {
        return Sums.of(currency(), lines(), InvoiceLine::amount);
    }

    /** The subtotal with tax. */
    public Money total() {
        return subtotal().plus(tax());
    }

    /** What the lines of one kind add to the total, with the markup and the tax on them. */
    @Internal
    public Money partOfTotal(InvoiceLine.Kind kind) {
        BigDecimal markup = Sums.total(
                lines(),
                it -> it.kind() == InvoiceLine.Kind.MARKUP && kind.compareTo(it.kind()) < 0
                        ? it.unitPrice().amount()
                        : BigDecimal.ZERO);
        return amount(kind)
                .times(BigDecimal.ONE.add(markup))
                .times(BigDecimal.ONE.add(taxTerms().map(Terms.Tax::rate).orElse(BigDecimal.ZERO)))
                .rounded();
    }

    /** What carries over of the payer's own grants. */
    public Money prepaidLeft() {
        return Sums.of(currency(), grants(), GrantUse::left);
    }

    /** What the payer has to pay. It is never negative. */
    public Money due() {
        return Collections.max(List.of(total().minus(prepaidUsed()), Money.zero(currency())));
    }

    /** What the payer gets back, where credits or a correction exceed the charges. */
    public Money refund() {
        return due().minus(total().minus(prepaidUsed()));
    }

    /** Whether its total is negative. */
    public boolean isCreditNote() {
        return total().amount().signum() < 0;
    }

    String title() {
        return number().map(it -> (isCreditNote() ? "Credit note " : "Invoice ") + it)
                .orElse(isCreditNote() ? "Draft credit note" : "Draft invoice");
    }

    /** Returns the lines and the sums, aligned for a terminal. */
    public String toTable() {
        return InvoiceTable.of(this);
    }

    /** Returns each line's calculation, down to the pods. */
    public String explain() {
        return SafeText.printable(title() + " for " + id()) + "\n"
                + lines().stream()
                        .map(InvoiceLine::explain)
                        .collect(Collectors.joining())
                        .indent(2);
    }

    /** Returns the parties, the lines, the sums, and the use of commitments and grants. */
    @Override
    public String toJson() {
        return Json.print(InvoiceJson.write(this, Json.object()));
    }

    /** Returns the lines, and rows for tax and prepaid money, so that the amounts sum to what is due. It is safe in a spreadsheet. */
    public String toCsv() {
        return InvoiceTable.csv(List.of(this), currency());
    }

    /** Returns FOCUS 1.2 CSV. Prepaid money is a credit, so {@code BilledCost} and {@code EffectiveCost} each sum to what is due. */
    public String toFocus() {
        return InvoiceFocus.of(List.of(this), window(), issuer());
    }

    /** Returns one page for A4 or Letter, which loads nothing and runs no script. Save it as UTF-8. */
    public String toHtml() {
        return toHtml(List.of());
    }

    /** As {@link #toHtml()}, with sentences on what to change, such as this payer's of {@code Advice.byPayer}. */
    public String toHtml(List<String> advice) {
        return new InvoicePage(this, advice).toHtml();
    }

    @Override
    public String toString() {
        return title() + " for " + id() + ", " + window() + ": " + total() + ", of which " + due() + " is due";
    }
}
