package io.gpuaas.cost.invoice;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.books.Chargeback;
import io.gpuaas.cost.books.Entry;
import io.gpuaas.cost.books.PayerLine;
import io.gpuaas.cost.contract.Contracts;
import io.gpuaas.cost.contract.Terms;
import io.gpuaas.cost.statement.Line;
import io.gpuaas.cost.token.TokenStatement;
import io.gpuaas.model.time.Span;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Works out the invoices of a whole ledger, up to their totals. Grants come after, since the books hold their balances. */
final class Invoicing {
    final Ledger ledger;
    final Billing billing;
    final Chargeback chargeback;
    final PayerTree tree;

    /** The levels that have contracts, the nearest first. */
    final List<String> levels;

    /** The payers, and then the parents, the nearest first. */
    final Map<Payer, Draft> byPayer = new LinkedHashMap<>();

    final List<Invoice> unpaid = new ArrayList<>();
    final Drafts drafts;
    private final HeldUseReader reader;

    Invoicing(Ledger ledger, Billing billing) {
        this.ledger = ledger;
        this.billing = billing;
        this.chargeback = Chargeback.of(ledger, billing.rates(), billing.policy());
        this.tree = new PayerTree(ledger);
        this.drafts = new Drafts(billing, ledger.window());
        this.levels = tree.inOrder(billing.contracts().parents().keySet().stream()
                .map(Contracts.Parent::level)
                .distinct()
                .toList());
        drafts.findings.addAll(chargeback.findings());
        Optional<TokenStatement> tokens = billing.tokens().map(it -> TokenStatement.of(ledger, billing.rates(), it));
        Set<String> models = tokens.map(it -> new TokenLines(it).models()).orElse(Set.of());
        this.reader = new HeldUseReader(
                models.isEmpty() ? ledger : tokens.orElseThrow().labelledLedger(), billing, levels, models);
        Map<Boolean, List<HeldUse>> byIsCharged = reader.uses().stream()
                .collect(Collectors.partitioningBy(it -> it.servedModel().isEmpty()));
        List<HeldUse> charged = byIsCharged.getOrDefault(true, List.of());
        charged.forEach(it -> drafts.of(it.payer()).uses.add(it));
        addStatement();
        tokens.ifPresent(it -> new TokenLines(it).add(byIsCharged.getOrDefault(false, List.of()), drafts));
        RequestLines.add(ledger, billing, drafts);
        ContractChecks checks = new ContractChecks(billing, drafts);
        billing.contracts().payers().forEach(drafts::of);
        billing.otherUse().ifPresent(it -> OtherLines.add(it, drafts));
        drafts.all().forEach(it -> byPayer.put(it.payer, it));
        CommitmentCover coverage = cover(charged);
        checks.check(reader, byPayer.values(), tree);
        byPayer.values()
                .forEach(it -> unpaid.add(it.invoice(
                        gpuLines(it, it.commitments, coverage),
                        DayUse.of(it.uses, coverage, ledger.window()),
                        ledger.window(),
                        billing.contracts().issuer())));
    }

    private void addStatement() {
        for (PayerLine line : chargeback.lines()) {
            Draft draft = drafts.of(line.key().get(billing.policy().payer()).orElse(""));
            draft.cost = line.cost().minus(line.cost(Entry.Kind.CREDIT));
            draft.idleCost = chargeback.statement().findLine(draft.payer.name()).flatMap(Line::idleCost);
            line.entries().stream()
                    .filter(it -> it.kind() != Entry.Kind.USAGE)
                    .forEach(it -> draft.lines.add(InvoiceLine.ofAmount(
                            it.kind() == Entry.Kind.CREDIT ? InvoiceLine.Kind.CREDIT : InvoiceLine.Kind.POLICY,
                            it.description(),
                            it.amount())));
            if (ledger.isProvisional()) {
                draft.notes.add("These figures are provisional: metering this time again may change them.");
            }
        }
    }

    /** Applies each payer's commitments, and then its parents'. */
    private CommitmentCover cover(List<HeldUse> uses) {
        CommitmentCover coverage = new CommitmentCover(ledger.window(), drafts.currency);
        drafts.all().forEach(it -> it.commitments = coverage.apply(it.payer, it.terms.commitments(), it.uses));
        Map<Contracts.Parent, Terms> parents = billing.contracts().parents();
        for (int i = 0; i < levels.size(); i++) {
            int level = i;
            Map<String, List<HeldUse>> below = uses.stream()
                    .filter(it -> !it.payer().isEmpty())
                    .collect(Collectors.groupingBy(it -> it.parent(level)));
            parents.forEach((parent, terms) -> {
                if (parent.level().equals(levels.get(level))) {
                    Draft draft = new Draft(Payer.of(parent), terms, drafts.currency);
                    draft.commitments = coverage.apply(
                            draft.payer, terms.commitments(), below.getOrDefault(parent.name(), List.of()));
                    byPayer.put(draft.payer, draft);
                }
            });
        }
        return coverage;
    }

    List<InvoiceLine> gpuLines(Draft draft, List<CommitmentUse> commitments, CommitmentCover coverage) {
        return new GpuLines(draft.payer, drafts.currency, reader::podsOf)
                .of(draft.terms, commitments, draft.uses, coverage, Span.of(ledger.window()));
    }

    /** Whether some use is not known, and so not charged. */
    boolean hasUnknownUse() {
        return byPayer.values().stream().anyMatch(it -> !it.unknown.isEmpty());
    }
}
