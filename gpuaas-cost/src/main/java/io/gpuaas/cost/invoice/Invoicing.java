package io.gpuaas.cost.invoice;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.books.Chargeback;
import io.gpuaas.cost.books.Entry;
import io.gpuaas.cost.books.PayerLine;
import io.gpuaas.cost.contract.Contracts;
import io.gpuaas.cost.statement.Line;
import io.gpuaas.cost.token.TokenStatement;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.value.Lists;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Works out the invoices of a whole ledger, up to their totals. Grants come after, since the books hold their balances. */
final class Invoicing {
    final Ledger ledger;
    final Billing billing;
    final Chargeback chargeback;
    final PayerTree tree;

    /** The levels that have contracts, the nearest first. */
    final List<String> levels;

    final Drafts drafts;
    final List<Invoice> unpaid;

    /** The findings that look like a mistake in the contracts, with which no invoice should be issued. */
    final List<Finding> mistakes;

    private final HeldUseReader reader;

    Invoicing(Ledger ledger, Billing billing) {
        this.ledger = ledger;
        this.billing = billing;
        this.chargeback = Chargeback.of(ledger, billing.rates(), billing.policy());
        this.tree = new PayerTree(ledger);
        this.levels = tree.inOrder(billing.contracts().parents().keySet().stream()
                .map(Contracts.Parent::level)
                .distinct()
                .toList());
        this.drafts = new Drafts(billing, ledger.window(), levels);
        Optional<TokenLines> tokens =
                billing.tokens().map(it -> new TokenLines(TokenStatement.of(ledger, billing.rates(), it)));
        Set<String> models = tokens.map(TokenLines::models).orElse(Set.of());
        this.reader = new HeldUseReader(
                models.isEmpty() ? ledger : tokens.orElseThrow().labelledLedger(), billing, levels, models);
        reader.uses()
                .forEach(it -> (it.servedModel().isEmpty() ? drafts.of(it.payer()).uses : drafts.of(it.payer()).serving)
                        .add(it));

        addStatement();
        tokens.ifPresent(it -> it.add(drafts));
        RequestLines.add(ledger, billing, drafts);
        billing.otherUse().ifPresent(it -> OtherLines.add(it, drafts));
        this.mistakes = new ContractChecks(ledger, billing, drafts, tree).check(reader);
        CommitmentCover cover = cover();
        new CreditLines(billing.policy(), drafts, reader, cover).add(chargeback, tokens);
        this.unpaid = drafts.all().stream()
                .map(it -> it.invoice(
                        gpuLines(it, it.commitments, cover),
                        DayUse.of(it.uses, cover, ledger.window()),
                        ledger.window(),
                        billing.contracts().issuer()))
                .toList();
    }

    private void addStatement() {
        drafts.findings.addAll(chargeback.findings());
        for (PayerLine line : chargeback.lines()) {
            Draft draft = drafts.of(line.key().get(billing.policy().payer()).orElse(""));
            draft.cost = line.cost().minus(line.cost(Entry.Kind.CREDIT));
            draft.idleCost = chargeback.statement().findLine(draft.payer.name()).flatMap(Line::idleCost);
            line.entries().stream()
                    .filter(it -> it.kind() != Entry.Kind.USAGE && it.kind() != Entry.Kind.CREDIT)
                    .forEach(it -> draft.lines.add(
                            InvoiceLine.ofAmount(InvoiceLine.Kind.POLICY, it.description(), it.amount())));
            if (ledger.isProvisional()) {
                draft.notes.add("These figures are provisional: metering this time again may change them.");
            }
        }
    }

    /** Applies each payer's commitments, and then its parents'. */
    private CommitmentCover cover() {
        CommitmentCover cover = new CommitmentCover(ledger.window(), drafts.currency);
        drafts.payers()
                .forEach(it -> it.commitments =
                        cover.apply(it.payer, it.terms.commitments(), Lists.concat(it.uses, it.serving)));
        Map<Payer, List<HeldUse>> below = new HashMap<>();
        for (HeldUse use : reader.uses()) {
            for (int i = 0; i < levels.size() && !use.payer().isEmpty(); i++) {
                below.computeIfAbsent(new Payer(levels.get(i), use.parent(i)), it -> new ArrayList<>())
                        .add(use);
            }
        }
        drafts.parents()
                .forEach(it -> it.commitments =
                        cover.apply(it.payer, it.terms.commitments(), below.getOrDefault(it.payer, List.of())));
        return cover;
    }

    List<InvoiceLine> gpuLines(Draft draft, List<CommitmentUse> commitments, CommitmentCover cover) {
        return new GpuLines(draft, cover, ledger.window()).lines(commitments, reader::podsOf);
    }

    /** Whether some use is not known, and so not charged. */
    boolean hasUnknownUse() {
        return drafts.all().stream().anyMatch(it -> !it.unknown.isEmpty());
    }
}
