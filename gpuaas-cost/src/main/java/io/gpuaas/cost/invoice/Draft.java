package io.gpuaas.cost.invoice;

import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.contract.Party;
import io.gpuaas.cost.contract.Terms;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Window;
import io.gpuaas.model.value.Lists;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Currency;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;

/** One payer's invoice, as it is being made. */
final class Draft {
    final Payer payer;
    final Terms terms;

    /** The lines that are not for GPU time. */
    final List<InvoiceLine> lines = new ArrayList<>();

    final Set<String> notes = new TreeSet<>();

    /** What is not known, and so not charged. */
    final Set<String> unknown = new TreeSet<>();

    final List<HeldUse> uses = new ArrayList<>();

    /** Its time that tenants pay for as tokens. */
    final List<HeldUse> serving = new ArrayList<>();

    List<CommitmentUse> commitments = List.of();
    Optional<Money> idleCost = Optional.empty();

    /** What its use cost the platform. */
    Money cost;

    Draft(Payer payer, Terms terms, Currency currency) {
        this.payer = payer;
        this.terms = terms;
        this.cost = Money.zero(currency);
    }

    boolean hasUse() {
        return !uses.isEmpty() || !serving.isEmpty() || !lines.isEmpty() || !unknown.isEmpty();
    }

    /** These lines for GPU time and the draft's own, and then the markup and the minimum. */
    List<InvoiceLine> linesWith(List<InvoiceLine> gpuLines) {
        Currency currency = cost.currency();
        List<InvoiceLine> all = new ArrayList<>(Lists.concat(gpuLines, lines));
        all.sort(Comparator.comparing(InvoiceLine::kind));
        Supplier<Money> sum = () -> Sums.of(currency, all, InvoiceLine::amount);
        if (terms.markup().signum() > 0 && sum.get().amount().signum() != 0) {
            all.add(InvoiceLine.priced(
                            InvoiceLine.Kind.MARKUP,
                            "Markup of "
                                    + Texts.trimmed(terms.markup().movePointRight(2))
                                            .toPlainString() + "%",
                            sum.get().amount(),
                            currency.getCurrencyCode(),
                            Money.of(currency, terms.markup()))
                    .build());
        }
        terms.minimum(currency)
                .filter(it -> it.compareTo(sum.get()) > 0)
                .ifPresent(it -> all.add(InvoiceLine.ofAmount(
                        InvoiceLine.Kind.MINIMUM, "Top-up to the minimum of " + it, it.minus(sum.get()))));
        return all;
    }

    /** No grant has paid any of it yet. */
    Invoice invoice(List<InvoiceLine> gpuLines, List<DayUse> days, Window window, Party issuer) {
        List<InvoiceLine> all = linesWith(gpuLines);
        return ImmutableInvoice.builder()
                .window(window)
                .level(payer.level())
                .payer(payer.name())
                .issuer(issuer)
                .recipient(terms.recipient()
                        .orElseGet(() -> Party.of(payer.name().isEmpty() ? payer.toString() : payer.name())))
                .lines(all)
                .taxTerms(terms.tax())
                .tax(Sums.of(cost.currency(), all, InvoiceLine::amount)
                        .times(terms.tax().map(Terms.Tax::rate).orElse(BigDecimal.ZERO))
                        .rounded())
                .prepaidUsed(Money.zero(cost.currency()))
                .commitments(commitments)
                .days(days)
                .idleCost(idleCost)
                .notes(notes)
                .addAllNotes(unknown.stream()
                        .map(it -> it + " is not known, and is not charged.")
                        .toList())
                .build();
    }
}
