package io.gpuaas.cost.invoice;

import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.contract.Grant;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Currency;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/** Pays invoices from grants: a payer's own first, then its parents', and of each the one that ends first. */
final class GrantSpending {
    private final Invoicing invoicing;
    private final GrantBalances balances;
    private final Window window;
    private final Map<Payer, Invoice> invoices = new LinkedHashMap<>();
    private final List<String> unknown = new ArrayList<>();

    GrantSpending(Invoicing invoicing, GrantBalances balances) {
        this.invoicing = invoicing;
        this.balances = balances;
        this.window = invoicing.ledger.window();
        invoicing.unpaid.forEach(it -> invoices.put(it.id(), it));
        balances.requireNoneMoved(invoicing.drafts.all(), invoicing.billing);
        invoicing
                .drafts
                .all()
                .forEach(draft -> draft.terms.grants().stream()
                        .filter(it -> it.time(window.zone()).overlaps(Span.of(window)))
                        .sorted(Comparator.comparingLong(
                                it -> it.time(window.zone()).end()))
                        .forEach(it -> spend(draft.payer, it)));
    }

    private List<Payer> servedBy(Payer holder) {
        int level = invoicing.levels.indexOf(holder.level());
        return level < 0
                ? List.of(holder)
                : invoices.keySet().stream()
                        .filter(it -> !it.name().isEmpty()
                                && invoicing.levels.indexOf(it.level()) <= level
                                && invoicing.tree.parentOf(it, holder.level()).equals(holder.name()))
                        .toList();
    }

    private void spend(Payer holder, Grant grant) {
        Currency currency = invoicing.drafts.currency;
        Money none = Money.zero(currency);
        Money opening =
                Collections.max(List.of(none, grant.amount(currency).minus(balances.spent(holder, grant, currency))));
        List<Payer> served = servedBy(holder);
        Function<Payer, Money> due =
                it -> Objects.requireNonNull(invoices.get(it)).due();
        Money used = Collections.min(List.of(opening, Sums.of(currency, served, due)));
        // A parent's grant that does not reach pays the same share of each invoice.
        Sums.split(
                used,
                served,
                due.andThen(Money::amount),
                (payer, part) -> invoices.computeIfPresent(
                        payer,
                        (key, it) -> it.copy()
                                .prepaidUsed(it.prepaidUsed().plus(part))
                                .addAllNotes(
                                        payer.equals(holder) || part.amount().signum() == 0
                                                ? List.of()
                                                : List.of("A grant of the " + holder.level() + " paid " + part + "."))
                                .build()));
        boolean ends = grant.time(window.zone()).end() <= window.end().toEpochMilli();
        ImmutableInvoice.Builder own = Objects.requireNonNull(invoices.get(holder))
                .copy()
                .addGrants(ImmutableGrantUse.builder()
                        .name(grant.name())
                        .used(used)
                        .left(ends ? none : opening.minus(used))
                        .lapsed(ends ? opening.minus(used) : none)
                        .build());
        if (!balances.areKnown(grant, window)) {
            unknown.add(grant + " of " + holder);
            own.addNotes("The balance of " + grant + " leaves out any earlier period that is not in the closed books.");
        }
        invoices.put(holder, own.build());
    }

    List<Invoice> invoices() {
        return List.copyOf(invoices.values());
    }

    List<Finding> findings() {
        return unknown.isEmpty()
                ? List.of()
                : List.of(Finding.of(
                        Finding.Code.UNKNOWN_BALANCE,
                        "These grants also serve earlier periods that no closed books show, so less may be left and more may be due: "
                                + Texts.some(unknown) + ".",
                        "Close those periods, and give the books (Invoices.withBalances)."));
    }
}
