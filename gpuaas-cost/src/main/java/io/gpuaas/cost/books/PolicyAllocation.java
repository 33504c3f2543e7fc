package io.gpuaas.cost.books;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.policy.CostPolicy;
import io.gpuaas.cost.policy.Credit;
import io.gpuaas.cost.policy.SharedCost;
import io.gpuaas.cost.policy.Sharing;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.cost.statement.Charge;
import io.gpuaas.cost.statement.Statement;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Window;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Applies a policy by double entry: every cost is booked once, and sharing and credits only move it. */
final class PolicyAllocation {
    private final Statement statement;
    private final CostPolicy policy;
    private final LineBuilder postings;
    private final Set<Finding> findings;
    private final List<PayerCell> payers;
    private final CostSharing costSharing;

    PolicyAllocation(Ledger ledger, RateCard rates, CostPolicy policy, Statement statement, List<PayerCell> cells) {
        this.statement = statement;
        this.policy = policy;
        this.postings = new LineBuilder(statement.dimensions(), statement.currency());
        this.findings = new LinkedHashSet<>(statement.findings());
        this.payers = cells.stream().filter(cell -> !cell.isPlatform()).toList();
        this.costSharing = new CostSharing(payers, policy.payer(), postings, findings);
        bookHeldTime(cells);
        bookUnheldTime();
        bookSharedCosts();
        bookFixedCredits();
        new TimeCredits(ledger, rates, policy, statement.dimensions()).post(payers, postings, findings);
        checkLabels(cells);
    }

    private void bookHeldTime(List<PayerCell> cells) {
        Map<Charge, Entry> ofPlatform = new LinkedHashMap<>();
        Map<LineBuilder.Account, GpuTime> held = new HashMap<>();
        for (PayerCell cell : cells) {
            LineBuilder.Account account = cell.isPlatform() ? postings.platform : postings.of(cell.key());
            Map<Charge, Entry> entries = cell.entries();
            entries.values().forEach(account::add);
            held.merge(account, cell.line().usage().allocated(), GpuTime::plus);
            if (cell.isPlatform()) {
                ofPlatform.putAll(entries);
            }
        }
        held.forEach((account, time) -> account.addHours(time.hours()));
        costSharing.share(Entry.Kind.PLATFORM, "Platform namespaces", policy.platform(), ofPlatform);
    }

    private void bookUnheldTime() {
        if (statement.assetCost().isEmpty()) {
            if (policy.unallocated().basis() != Sharing.Basis.KEPT) {
                costSharing.noteUnmatched(
                        "The source knows no capacity, so there is no unallocated cost to share.",
                        "Bill from a source that sees free cards, such as Prometheus.");
            }
            return;
        }
        Map<Charge, Entry> free = PayerCell.entries(
                Entry.Kind.UNALLOCATED, statement.unallocatedCost().orElseThrow(), statement.unallocatedCharges());
        free.values().forEach(postings.platform::add);
        costSharing.share(Entry.Kind.UNALLOCATED, "Unallocated time", policy.unallocated(), free);
        PayerCell.entries(
                        Entry.Kind.UNOBSERVED, statement.unobservedCost().orElseThrow(), statement.unobservedCharges())
                .values()
                .forEach(postings.platform::add);
        postings.platform.add(Entry.of(
                Entry.Kind.PRICE_VARIANCE,
                Optional.empty(),
                "MIG prices against shares of cards",
                Sums.negated(statement.priceVariance())));
    }

    private void bookSharedCosts() {
        for (SharedCost cost : policy.sharedCosts()) {
            Entry entry = Entry.named(Entry.Kind.SHARED, cost.name(), cost.costIn(statement.window()));
            postings.platform.add(entry);
            costSharing.share(entry, cost.sharing(), payers);
        }
    }

    private void bookFixedCredits() {
        Window window = statement.window();
        Map<String, List<PayerCell>> byPayer = payers.stream().collect(Collectors.groupingBy(PayerCell::payer));
        for (Credit credit : policy.credits()) {
            if (credit.amount().isPresent()
                    && window.overlap(credit.window(window.zone())).isPresent()) {
                String payer = credit.payer().orElseThrow();
                costSharing.credit(
                        payer,
                        byPayer.getOrDefault(payer, List.of()),
                        Entry.named(
                                Entry.Kind.CREDIT,
                                credit.reason(),
                                Sums.negated(credit.amount().get())));
            }
        }
    }

    private void checkLabels(List<PayerCell> cells) {
        SortedSet<String> unseen = new TreeSet<>(policy.platformNamespaces());
        cells.forEach(cell -> unseen.remove(cell.key().getOrDefault("namespace", "")));
        if (!unseen.isEmpty()) {
            costSharing.noteUnmatched(
                    "These platform namespaces held nothing: " + Texts.some(unseen) + ".",
                    "If they did, check their names against a statement by namespace.");
        }
        // The statement counts the platform's own time as unlabelled, and here it needs no payer.
        findings.removeIf(it -> it.code() == Finding.Code.MISSING_LABEL);
        boolean movesCost = !policy.equals(CostPolicy.standard());
        Stream.concat(statement.dimensions().stream(), Stream.of(policy.payer()).filter(it -> movesCost))
                .forEach(this::checkLabel);
    }

    private void checkLabel(String name) {
        List<PayerCell> without = payers.stream()
                .filter(cell -> !cell.key().containsKey(name) && !name.equalsIgnoreCase("profile"))
                .toList();
        without.stream()
                .map(cell -> cell.line().usage().allocated())
                .reduce(GpuTime::plus)
                .ifPresent(time -> findings.add(Finding.of(
                                Finding.Code.MISSING_LABEL,
                                time + " have no '" + Texts.excerpt(name)
                                        + "', and are billed as one payer without it.",
                                "Add that label at the source, or give an ownership map (Ledger.withOwners).")
                        .withGpuHours(time.hours())
                        .withCost(Sums.of(
                                        statement.currency(),
                                        without,
                                        cell -> cell.line().cost())
                                .amount())));
    }

    PayerLines lines() {
        return postings.lines();
    }

    List<Finding> findings() {
        return List.copyOf(findings);
    }
}
