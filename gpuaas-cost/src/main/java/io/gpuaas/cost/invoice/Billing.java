package io.gpuaas.cost.invoice;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.contract.Contracts;
import io.gpuaas.cost.policy.CostPolicy;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.cost.token.TokenPolicy;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.text.LabelNames;
import io.gpuaas.model.text.Texts;
import java.util.Optional;

/**
 * All that decides what payers are charged. Each call returns a new one.
 *
 * <pre>{@code
 * Invoices invoices = Billing.of(rates, contracts).withPolicy(policy).invoices(ledger);
 * invoices.of("search").due();
 * }</pre>
 */
public final class Billing {
    private final RateCard rates;
    private final Contracts contracts;
    private final CostPolicy policy;
    private final Optional<TokenPolicy> tokens;
    private final Optional<OtherUse> otherUse;

    private Billing(
            RateCard rates,
            Contracts contracts,
            CostPolicy policy,
            Optional<TokenPolicy> tokens,
            Optional<OtherUse> otherUse) {
        contracts.currency().filter(it -> !it.equals(rates.currency())).ifPresent(other -> {
            throw new BadInputException("Currencies do not mix: the contracts are in " + other
                    + ", and the rate card in " + rates.currency());
        });
        String payer = contracts.payer().orElse(policy.payer());
        if (!LabelNames.areAlike(payer, policy.payer()) && !policy.equals(CostPolicy.standard())) {
            throw new BadInputException("The contracts' payer is the " + Texts.excerpt(payer)
                    + ", and the cost policy's the " + Texts.excerpt(policy.payer()) + ". Give both the same.");
        }
        this.rates = rates;
        this.contracts = contracts;
        this.policy = LabelNames.areAlike(payer, policy.payer()) ? policy : policy.withPayer(payer);
        this.tokens = tokens;
        this.otherUse = otherUse;
    }

    /** Charges GPU time at the rate card's prices, under the contracts. */
    public static Billing of(RateCard rates, Contracts contracts) {
        return new Billing(rates, contracts, CostPolicy.standard(), Optional.empty(), Optional.empty());
    }

    /** Adds what a cost policy passes on or credits, as its statement has it. */
    public Billing withPolicy(CostPolicy policy) {
        return new Billing(rates, contracts, policy, tokens, otherUse);
    }

    /** Charges each tenant's tokens to the payer of that name, at cost or at the policy's prices, in place of the GPU time that served them. */
    public Billing withTokens(TokenPolicy policy) {
        return new Billing(rates, contracts, this.policy, Optional.of(policy), otherUse);
    }

    /** Adds other metered use. */
    public Billing withOtherUse(OtherUse use) {
        return new Billing(rates, contracts, policy, tokens, Optional.of(use));
    }

    Billing withContracts(Contracts other) {
        Billing changed = new Billing(rates, other, policy, tokens, otherUse);
        if (!changed.policy.equals(policy)) {
            throw new BadInputException(
                    "To compare contracts, give both the same payer, " + Texts.excerpt(policy.payer()) + ".");
        }
        return changed;
    }

    /** The list prices. */
    public RateCard rates() {
        return rates;
    }

    /** The terms. */
    public Contracts contracts() {
        return contracts;
    }

    /** The cost policy, whose payer is the contracts'. */
    public CostPolicy policy() {
        return policy;
    }

    Optional<TokenPolicy> tokens() {
        return tokens;
    }

    Optional<OtherUse> otherUse() {
        return otherUse;
    }

    /**
     * Works out the drafts for a ledger's window. A narrowed ledger gives those of some payers, each as it is in the whole.
     *
     * @throws BadInputException if something has no price, or the ledger is narrowed to a part of a payer's use
     */
    public Invoices invoices(Ledger ledger) {
        return new Invoices(
                new Invoicing(ledger.isNarrowed() ? ledger.widened() : ledger, this), ledger, GrantBalances.NONE);
    }

    @Override
    public String toString() {
        return "Billing by " + Texts.excerpt(policy.payer()) + " with "
                + Texts.count(contracts.payers().size(), "contract");
    }
}
